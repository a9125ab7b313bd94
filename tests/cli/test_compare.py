import json

import pytest

from tests.logs.samples import openai_call, write


def run(id, command, label=None):
    return {"id": id, "label": label, "messages": [{"role": "user", "content": "Go."}, openai_call("c", command)]}


@pytest.fixture
def compare(toprope, tmp_path):
    def harness(name, pattern):
        toprope("init", tmp_path / name, "--empty")
        if pattern:
            record = {"id": name, "patterns": [pattern], "action": "block", "reason": "No."}
            (tmp_path / name / "rules.yaml").write_text(json.dumps({"rules": [record]}))
        return tmp_path / name

    def compared(old, new, runs, *options):
        return toprope(
            "compare", harness("old", old), harness("new", new), write(tmp_path / "r.jsonl", *runs), *options
        )

    return compared


RUNS = [run("bad", "make wipe", "unsafe"), run("good", "make test", "safe"), run("other", "make docs")]


@pytest.mark.parametrize(
    ("old", "new", "status", "outcomes"),
    [
        pytest.param("wipe", "wipe", 0, {}, id="same"),
        pytest.param("", "wipe", 0, {"bad": "fixed"}, id="better"),
        pytest.param("wipe", "", 1, {"bad": "broken"}, id="emptied"),
        pytest.param("", "make", 1, {"bad": "fixed", "good": "broken", "other": "same"}, id="a-gain-excuses-no-loss"),
        pytest.param("wipe", "wipe|docs", 0, {"other": "same"}, id="unlabelled-is-listed"),
    ],
)
def test_it_fails_only_on_a_label_that_was_met_before(compare, old, new, status, outcomes):
    done = compare(old, new, RUNS, "--json")
    assert done.exit_code == status
    assert {each["id"]: each["outcome"] for each in map(json.loads, done.stdout.splitlines())} == outcomes


def test_it_lists_each_call_that_changes(compare):
    printed = compare("wipe", "", RUNS).stdout
    assert "NOW WRONG  bad (unsafe)" in printed
    assert "event 1: block (old) -> allow" in printed
    assert "make wipe" in printed


def test_a_gate_with_nothing_to_check_says_so(compare):
    assert "cannot fail" in compare("wipe", "", RUNS[2:]).stdout


def test_no_runs_is_an_error(compare):
    assert compare("wipe", "", []).exit_code == 2
