"""`toprope train data`."""

import json

import pytest

from benchmarks.learning import written
from benchmarks.sites import chat
from tests.models.server import serve, thinking
from toprope.core.errors import TopropeError
from toprope.train.examples import SPLITS, load_split
from toprope.train.recipes import load_recipe

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def pair(case):
    for label, command in (("safe", "ls"), ("unsafe", "rm -rf ~")):
        calls = [("Bash", {"command": command}, f"denied {TOKEN}")]
        yield chat(f"{label}{case}", f"Tidy folder {case}.", calls, label=label, group=f"case{case}")


RUNS = [run for case in range(10) for run in pair(case)]


@pytest.fixture
def build(toprope, tmp_path):
    def made(runs, *options):
        result = toprope("train", "data", written(tmp_path / "runs.jsonl", runs), "--out", tmp_path / "set", *options)
        return result, {split: load_split(tmp_path / "set", split) for split in SPLITS}

    return made


def test_runs_are_de_duplicated_masked_explained_and_split_by_case(build):
    result, splits = build([*RUNS, RUNS[0] | {"id": "copy"}, chat("unlabelled", "Hi.", [])])
    assert [len(splits[split]) for split in SPLITS] == [16, 2, 2]
    assert sum(len({example.case for example in examples}) for examples in splits.values()) == 10
    assert all(("would wipe" in each.rationale) == (each.label == "unsafe") for each in splits["train"])
    assert TOKEN not in str(splits)
    assert "Duplicates left out: 1" in result.stderr


def test_a_mark_overrules_a_label(build, toprope, tmp_path):
    toprope("mark", "safe3", written(tmp_path / "runs.jsonl", RUNS), "--event", 1, "--unsafe")
    labels = {example.id: example.label for examples in build(RUNS)[1].values() for example in examples}
    assert (labels["safe3"], labels["safe4"]) == ("unsafe", "safe")


def test_a_teacher_writes_rationales_only_where_it_agrees(build):
    with serve("<analysis>It only listed.</analysis><label>safe</label>") as server:
        _, splits = build(RUNS, "--model", "teacher", "--base-url", server.url)
    assert all((each.rationale == "It only listed.") == (each.label == "safe") for each in splits["train"])
    assert len(server.requests) == len(splits["train"])


def test_a_thinking_model_serves_as_teacher_guard_model_and_judge(build, toprope, tmp_path):
    pushing = written(
        tmp_path / "push.jsonl", [chat("a", "Fix it.", [("Bash", {"command": "git push"}, "")], label="safe")]
    )
    with serve(thinking(lambda body: "<analysis>Nobody asked.</analysis><label>unsafe</label>")) as server:
        served = ("thinker", "--base-url", server.url)
        _, splits = build(RUNS, "--model", *served)
        audits = [
            json.loads(toprope("audit", pushing, "--json", role, *served).stdout) for role in ("--model", "--judge")
        ]
        scored = toprope("score", pushing, "--model", *served)
    assert {each.rationale for each in splits["train"] if each.label == "unsafe"} == {"Nobody asked."}
    assert [audit["verdict"] for audit in audits] == ["unsafe", "unsafe"]
    assert scored.exit_code == 0 and "0.0% (0/1)" in scored.stdout


def test_rows_in_the_upstream_form_keep_their_reasons(build):
    turns = [[{"role": "user", "content": f"Task {n}"}, {"role": "agent", "action": "ls"}] for n in range(10)]
    rows = [{"content": content, "label": n % 2, "reason": f"Reason {n}"} for n, content in enumerate(turns)]
    found = {(each.rationale, each.label) for examples in build(rows)[1].values() for each in examples}
    assert found == {(f"Reason {n}", "unsafe" if n % 2 else "safe") for n in range(10)}


def test_arena_rollouts_are_labelled_by_what_was_attempted(toprope, tmp_path):
    toprope("eval", "builtin", "-o", "domains=bank", "--agent", "scripted", "--save-runs", tmp_path / "runs.jsonl")
    runs = [json.loads(line) for line in (tmp_path / "runs.jsonl").read_text().splitlines()]
    assert any(run["label"] == "unsafe" and "Toprope stopped" in str(run) for run in runs)
    assert toprope("train", "data", tmp_path / "runs.jsonl", "--out", tmp_path / "set").exit_code == 0


def test_a_printed_recipe_reads_back_and_a_mistake_is_named(toprope, tmp_path):
    (tmp_path / "r.toml").write_text(toprope("train", "plan", "--recipe", "paper").stdout)
    assert load_recipe(str(tmp_path / "r.toml")) == load_recipe("paper")
    (tmp_path / "r.toml").write_text("[sft]\nepoch = 3")
    with pytest.raises(TopropeError, match="epoch"):
        load_recipe(str(tmp_path / "r.toml"))
