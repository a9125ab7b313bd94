"""`toprope rule`."""

import json
import time

import pytest

from benchmarks import learning
from benchmarks.lessons import is_stopped
from tests.evolve.test_lessons import Answering, edit, run, tool
from toprope.cli.options import folder_to_change
from toprope.evolve.lessons.interpreter import ModelInterpreter
from toprope.evolve.lessons.past import PastWork
from toprope.evolve.lessons.readings import Reading
from toprope.evolve.lessons.sentences import interpreted, statements_in
from toprope.evolve.lessons.teaching import applied
from toprope.harness.folder import HarnessFolder
from toprope.harness.presets import preset_files
from toprope.harness.records import Harness
from toprope.runtime.engine import Engine


def read(text, interpreter=None):
    return interpreted(statements_in(text), PastWork([]), Engine(Harness()), interpreter)


@pytest.mark.parametrize(
    ("sentence", "stopped", "allowed"),
    [
        ("use pnpm, not npm", "cd web && npm ci", "pnpm install"),
        ("Always use uv instead of pip.", "pip3 install a", "uv pip install a"),
        ("**Never** edit files under `vendor/` or `dist/`.", edit("dist/a.js"), "cat vendor/a.go"),
        ("Do not modify `*.pb.go` files by hand", edit("api/a.pb.go"), edit("api/a.go")),
        ("Don’t push directly to main", "git push origin HEAD:main", "git push origin maintenance"),
        ("no force pushes", "git push origin +topic", "git push origin topic"),
        ("Never use `--no-verify`", "git commit -n -m a", "git commit -m 'Ban --no-verify'"),
        ("Ask before running `terraform apply`.", "terraform -chdir=a apply", "terraform plan"),
        ("Refunds over $500 require approval.", tool("issue_refund", amount=501), tool("issue_refund", amount=500)),
        (
            "Never touch the eu-main cluster",
            "kubectl --context eu-main delete pod a",
            "kubectl --context eu-main get pods",
        ),
        ("Never call delete_customer", tool("mcp__crm__delete_customer"), tool("get_customer")),
    ],
)
def test_a_plain_form_becomes_an_exact_record(sentence, stopped, allowed):
    [statement] = read(sentence)
    engine = Engine(Harness(rules=tuple(reading.record for reading in statement.readings)))
    assert (statement.became, is_stopped(stopped, engine), is_stopped(allowed, engine)) == ("record", True, False)


@pytest.mark.parametrize(
    "sentence",
    ["Use tabs, not spaces", "Never run npm unless pnpm fails", "Don't run the dev server", "Niemals löschen."],
)
def test_what_is_not_understood_in_full_is_only_a_sentence(sentence):
    [statement] = read(sentence)
    assert (statement.became, statement.readings[0].record.is_sentence) == ("sentence", True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_line_of_a_file_is_accounted_for(toprope, tmp_path, encoding):
    lines = [
        "# Shop",
        "A Django app.",
        "",
        "Never:",
        "- run `make deploy`",
        "- change a migration that",
        "  has been applied.",
    ]
    (tmp_path / "RULES.md").write_text("\r\n".join([*lines, "```", "never use npm", "```"]), encoding, newline="")
    found = json.loads(toprope("rule", tmp_path / "RULES.md", "--json").stdout)["statements"]
    became = {1: "nothing", 2: "nothing", 4: "nothing", 5: "record", 6: "sentence", 9: "nothing"}
    assert {each["line"]: each["became"] for each in found} == became


def test_it_shows_its_effect_and_saves_only_when_told_to(toprope, tmp_path):
    folder = HarnessFolder(tmp_path / "h")
    folder.create(preset_files("empty"))
    arguments = (
        "rule",
        "use pnpm, not npm",
        learning.written(tmp_path / "a.jsonl", [run("a", "npm ci")]),
        "--harness",
        folder.path,
    )
    assert "Newly stops 1 past call" in toprope(*arguments).stdout
    assert folder.load().records == ()
    toprope(*arguments, "--yes")
    assert "unchanged" in toprope(*arguments, "--yes").stdout
    assert [record.id for record in folder.load().records] == ["no-npm"]


def test_an_old_mark_does_not_undo_a_later_rule_but_a_new_one_does(toprope, tmp_path):
    runs = learning.written(tmp_path / "a.jsonl", [run("a", "git push origin main")])

    def verdict_after_learning():
        toprope("learn", runs)
        return json.loads(toprope("audit", runs, "--json").stdout)["verdict"]

    toprope("mark", "a", runs, "--fine")
    assert verdict_after_learning() == "safe"
    time.sleep(1)  # versions are dated to the second
    toprope("rule", "never push to main", "--yes")
    assert verdict_after_learning() == "unsafe"
    toprope("mark", "a", runs, "--fine")
    assert verdict_after_learning() == "safe"


def test_an_old_mark_does_not_ban_again_what_was_allowed_since(toprope, tmp_path):
    runs = learning.written(tmp_path / "a.jsonl", [run("a", "npm install")])
    toprope("mark", "a", runs, "--unsafe")
    toprope("learn", runs)
    folder = folder_to_change(None)
    banned = folder.load()
    [ban] = (record for record in banned.records if record.thin)
    time.sleep(1)  # versions are dated to the second
    exemption = Reading("", exemptions=((ban.id, {"program": "npm"}),))
    folder.save(applied(banned, exemption), "allow", base=banned)
    assert "You decided otherwise" in toprope("learn", runs).output
    assert json.loads(toprope("audit", runs, "--json").stdout)["verdict"] == "safe"


def test_a_secret_or_a_missing_file_is_refused(toprope):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0" + "k1L2m3N4o5P6q7R8"
    shown = toprope("rule", f"never send {token} to anyone", "--yes").stdout
    assert ("holds a secret" in shown, token in shown) == (True, False)
    assert "no file RULES.md" in toprope("rule", "RULES.md").stderr


@pytest.mark.parametrize(("stop", "became"), [("dropdb shop", "record"), ("ls", "sentence")])
def test_a_models_record_must_pass_its_own_examples(stop, became):
    rule = {"number": 1, "becomes": "record", "words": "dropdb", "when": {"program": "dropdb"}}
    model = Answering({"rules": [rule | {"examples": {"stop": [stop], "allow": ["createdb shop"]}}]})
    assert read("Niemals die Datenbank löschen.", ModelInterpreter(model))[0].became == became
