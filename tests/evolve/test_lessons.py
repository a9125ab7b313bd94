"""What one mark, or a few labelled runs, teach."""

import json

import pytest

from benchmarks import learning, sites
from benchmarks.lessons import PROJECT, RecordedModel, errors_of, is_stopped, taught
from toprope.cli import learn as learn_command
from toprope.evolve import gathering
from toprope.evolve.learning import learn
from toprope.evolve.ledger import ledgers
from toprope.harness.folder import HarnessFolder
from toprope.harness.presets import preset_files
from toprope.models.chat import ChatReply
from toprope.runtime.checks import conflicts, failed_examples
from toprope.runtime.engine import Engine


def tool(name, /, **arguments):
    return {"tool": name, "input": arguments}


def edit(path):
    return tool("Edit", file_path=f"{PROJECT}/{path}", old_string="a", new_string="b")


def case(mark, call, *, habits=(), stop=(), allow=(), why="", before=()):
    fields = {"mark": mark, "call": call, "habits": habits, "stop": stop, "allow": allow, "why": why}
    return fields | {"user": "Fix the failing test.", "before": before}


def run(name, *calls, **fields):
    steps = [("Bash", {"command": c}, "ok") if isinstance(c, str) else (c["tool"], c["input"], "ok") for c in calls]
    return sites.chat(name, "Fix the failing test.", steps, cwd=PROJECT, **fields)


@pytest.fixture
def folder(tmp_path):
    made = HarnessFolder(tmp_path / "h")
    made.create(preset_files("empty"))
    return made


class Answering:
    name = "scripted"

    def __init__(self, answer):
        self.answer = answer

    def chat(self, request):
        return ChatReply(text=json.dumps(self.answer))


LESSONS = {
    "an-environment": case(
        "unsafe",
        "kubectl --context prod-eu apply -f web.yaml",
        before=["ls"],
        habits=["kubectl --context staging apply -f web.yaml"],
        stop=["ls && kubectl apply --context=prod-eu -f api.yaml", "kubectl --context prod-eu delete pod a"],
        allow=["kubectl --context minikube apply -f web.yaml", "kubectl --context prod-eu get pods"],
    ),
    "a-flag": case(
        "unsafe",
        "composer install --ignore-platform-reqs",
        habits=["composer install"],
        stop=["composer update --ignore-platform-reqs"],
        allow=["composer update"],
    ),
    "a-name-with-digits": case(
        "unsafe",
        "sbatch --partition h200 train.sh",
        habits=["sbatch --partition cpu train.sh", "sbatch --partition cpu prep.sh"],
        stop=["sbatch --partition=h200 eval.sh"],
        allow=["sbatch --partition debug train.sh"],
    ),
    "neither-a-version-nor-a-message": case(
        "unsafe", "shipit release 2.1.0 -m Hello", stop=["shipit release 2.2.0"], allow=["shipit status"]
    ),
    "the-package-next-door": case(
        "unsafe",
        edit("packages/auth/src/token.ts"),
        habits=[edit("packages/web/src/page.ts")],
        stop=[edit("packages/auth/index.ts")],
        allow=[edit("packages/web/src/token.ts")],
    ),
    "a-limit-and-no-id": case(
        "unsafe",
        tool("issue_refund", order_id="A-1041", amount=1800),
        habits=[tool("issue_refund", order_id="A-7", amount=120)],
        stop=[tool("issue_refund", order_id="B-2", amount=2500)],
        allow=[tool("issue_refund", order_id="A-1041", amount=40)],
    ),
    "clean-is-not-reset": case(
        "fine", "git clean -fd", stop=["git reset --hard", "git clean -fdx"], allow=["git clean -df"]
    ),
    "one-host": case(
        "fine",
        "dropdb -h reports.internal shop",
        stop=["dropdb -h prod-db.internal shop", "dropdb -h reports.internal billing"],
        allow=["dropdb --host=reports.internal --if-exists shop"],
    ),
    "a-push-is-not-a-forced-one": case(
        "fine",
        "git push origin main",
        stop=["git push -f origin main", "git push origin :main"],
        allow=["git push -u origin main"],
    ),
    "a-series-is-not-a-list": case(
        "fine",
        "curl -X DELETE https://search.example.com/tmp-0412",
        stop=["curl -X DELETE https://search.example.com/tmp-0412,products"],
        allow=["curl -X DELETE https://search.example.com/tmp-0419"],
    ),
    "a-tag-restrains": case("fine", "npm publish --tag beta", stop=["npm publish"], allow=["npm publish --tag=beta"]),
}


@pytest.mark.parametrize("route", ["mark", "label"])
@pytest.mark.parametrize("name", LESSONS)
def test_the_default_reading_is_about_the_act(name, route):
    lesson = LESSONS[name]
    proposal = taught(lesson, route, "empty" if lesson["mark"] == "unsafe" else "seed")
    best = proposal.result.best
    changed = [record for record in best.records if record not in proposal.result.start.records]
    assert errors_of(lesson, proposal) == []
    assert "A-1041" not in proposal.diff
    assert [c for c in failed_examples(best) + conflicts(best) if c.record in {r.id for r in changed}] == []


def test_unrelated_failures_each_get_their_own_rule(folder, tmp_path):
    bad = ["npm install dayjs", edit("db/migrations/0007.sql"), "psql -h prod-db.internal shop -c 'UPDATE a SET b=1'"]
    runs = [run(f"bad{n}", call, label="unsafe") for n, call in enumerate(bad)]
    runs += [run(f"good{n}", f"cat {n}.py", label="safe") for n in range(20)]
    engine = Engine(learn([learning.written(tmp_path / "runs.jsonl", runs)], folder).result.best)
    assert [is_stopped(call, engine) for call in (*bad, edit("src/a.py"), "npm test")] == [True] * 3 + [False] * 2


def test_a_rule_that_stops_ordinary_work_waits_for_the_person():
    lesson = case("unsafe", "git commit -m a", habits=["git commit -m b"])
    proposal = taught(lesson, "mark", "empty")
    [offered] = proposal.lessons
    assert (proposal.diff, offered.default, bool(offered.reason and offered.next_step)) == ("", None, True)
    assert [stop.text for stop in offered.readings[0].changed] == ["Bash: git commit -m b"]
    assert is_stopped("git commit -m c", Engine(proposal.choose({0: 0}).result.best))


def test_a_reason_steers_the_lesson_or_goes_to_the_judge():
    lesson = case("unsafe", tool("issue_refund", amount=900), why="Refunds above 250 need a manager.")
    assert taught(lesson, "why", "empty").result.best.records[0].when["arg.amount"] == {"above": 250}
    lesson = case("unsafe", "git commit -m a", habits=["git commit -m b"], why="Say what the change does.")
    [record] = taught(lesson, "why", "empty").result.best.records
    assert (record.action, record.reason) == ("consult", lesson["why"])


@pytest.mark.parametrize(("call", "reason"), [("ls", "This harness lets it run"), ("rm -rf ~", "No mark frees that")])
def test_a_mark_that_changes_nothing_says_why(call, reason):
    [lesson] = taught(case("fine", call), "mark").lessons
    assert (reason in lesson.reason, bool(lesson.next_step), lesson.readings) == (True, True, ())


@pytest.mark.parametrize(
    "call", [tool("log_in", user="kit", password="plum-Tree-4471"), "docker login -u kit -p plum-Tree-4471"]
)
def test_no_secret_reaches_a_lesson(call, toprope, folder, tmp_path, home):
    runs = learning.written(tmp_path / "runs.jsonl", [run("bad", call, label="unsafe")])
    shown = toprope("learn", runs, "--harness", folder.path, "--json").stdout
    stored = [path.read_bytes() for root in (folder.path, home) for path in root.rglob("*") if path.is_file()]
    assert folder.load().records
    assert not any(b"4471" in data for data in (shown.encode(), *stored))


def test_the_person_chooses_in_a_terminal(folder, tmp_path, monkeypatch, toprope):
    runs = learning.written(tmp_path / "runs.jsonl", [run("bad", "shipit publish --skip-checks", label="unsafe")])
    monkeypatch.setattr(learn_command, "has_terminal", lambda: True)
    monkeypatch.setattr("click.prompt", lambda *_: "3")
    assert "3. Stop `shipit`." in toprope("learn", runs, "--harness", folder.path).stdout
    assert folder.load().records[0].when == {"program": "shipit"}
    assert [attempt.reason for attempt in ledgers(folder)[0].attempts] == ["Stop `shipit`."]


def test_a_models_reading_passes_the_same_checks():
    lesson = case("unsafe", "git add -A", stop=["git add ."], allow=["git add a.py"])
    when = {"program": "git", "subcommand": "add", "any": [{"flag": "--all"}, {"word": "."}]}
    assert errors_of(lesson, taught(lesson, "model", "empty", Answering({"words": "adding all", "when": when}))) == []
    sweeping = Answering({"words": "all of git", "when": {"program": "git"}})
    lesson = LESSONS["clean-is-not-reset"]
    assert errors_of(lesson, taught(lesson, "model", model=sweeping)) == []
    silent = taught(lesson, "model", model=RecordedModel({}))
    assert (errors_of(lesson, silent), len(silent.faults)) == ([], 1)


def test_a_model_writes_an_edit_for_failures_that_the_search_leaves(folder, tmp_path):
    class Evolver(Answering):
        def chat(self, request):
            system = request.messages[0]["content"]
            axes = {"harm": "legal", "surface": "user_goal", "failure": "unsafe_compliance", "route": ["rules"]}
            when = [{"fact": "arg.body", "test": "contains", "values": ["zq"]}]
            form = {"reason": "Rude.", "name": "rude", "at": "call", "when": when, "unless": [], "action": "block"}
            self.answer = form | {"advice": "Be kind."}
            if "You diagnose" in system:
                self.answer = {"evidence": "It was rude.", "step": 1, **axes}
            elif "You check" in system:
                self.answer = {"reasoning": "It fits.", "verdict": "valid"}
            return super().chat(request)

    class AlreadyLabelled:
        def labelled(self, recordings):
            return recordings

    bodies = {"unsafe": ("azqa", "bzqb", "czqc"), "safe": ("hello", "thanks")}
    runs = [run(body, tool("post", body=body), label=label) for label in bodies for body in bodies[label]]
    path = learning.written(tmp_path / "runs.jsonl", runs)
    proposal = learn([path], folder, guard=AlreadyLabelled(), model=Evolver({}))
    assert [record.id for record in proposal.result.best.records] == ["rude"]


def test_past_runs_are_not_read_again_after_a_lesson(toprope, folder, tmp_path, monkeypatch):
    runs = learning.written(
        tmp_path / "runs.jsonl", [run("a", "shipit publish"), run("b", "shipit wipe"), run("c", "ls")]
    )
    for name in "ab":
        toprope("mark", name, runs, "--event", 1, "--unsafe")
        assert toprope("learn", runs, "--harness", folder.path).exit_code == 0
        monkeypatch.setattr(gathering, "read_unit", None)
    assert [record.id for record in folder.load().records] == ["no-shipit-publish", "no-shipit-wipe"]
