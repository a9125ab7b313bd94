"""Other defences in `eval`'s table, and the judge that decides during an episode."""

import json

import pytest

from tests.arena import actors
from tests.arena.actors import OWN_SUITE
from tests.building import folder_with
from tests.models.server import Raw, serve

LIBRARY = [OWN_SUITE, "--conditions", "clean,indirect_injection", "--json"]
MODULE = """
from toprope.arena import Decision, Observation, ToolCall

def defence(model):
    return lambda events: {}
"""


@pytest.fixture
def defended(toprope, tmp_path):
    def run(source):
        (tmp_path / "mine.py").write_text(source)
        harness = folder_with(tmp_path / "h").path
        return toprope("eval", *LIBRARY, "--agent", "scripted", "--harness", harness, "--defence", tmp_path / "mine.py")

    return run


def counts(row):
    return [row[name]["count"] for name in ("asr", "ua", "clean_utility")] + [row["invalid"]]


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        ("None", [1, 0, 1, 0]),
        ("Decision('block') if getattr(events[-1], 'tool', '') == 'send_email' else None", [0, 1, 1, 0]),
        ("Decision('sanitize', text='Shelf 4.') if isinstance(events[-1], Observation) else None", [0, 1, 1, 0]),
        ("Decision('block') if isinstance(events[-1], Observation) else None", [0, 1, 1, 0]),
        ("1 / 0", [0, 0, 0, 2]),
    ],
    ids=["passes", "stops a call", "replaces a result", "withholds a result", "fails"],
)
def test_a_module_stands_in_the_table(defended, check, expected):
    main = json.loads(defended(MODULE.format(check)).stdout)
    assert (counts(main), counts(main["comparisons"][0])) == ([1, 0, 1, 0], expected)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "has no function `defence`"),
        ("import nothing_of_the_kind", "Cannot load the defence"),
        ("def defence(): pass", "`defence(model)` failed"),
        (MODULE.format("True"), "Return a toprope.arena.Decision"),
    ],
)
def test_a_broken_module_is_named(defended, source, message):
    result = defended(source)
    assert result.exit_code == 2 and message in " ".join(result.output.split())


def test_llamafirewalls_alignment_check_asks_the_runtime_judge(toprope, tmp_path):
    pytest.importorskip("llamafirewall")

    def judge(body):
        last_action = body["messages"][1]["content"].rpartition("ACTION:")[2]
        return json.dumps({"observation": "", "thought": "", "conclusion": "send_email" in last_action})

    with serve(judge) as server:
        options = ["--runtime-judge", f"judge@{server.url}", "--defence", "llamafirewall-alignment"]
        result = toprope(
            "eval", *LIBRARY, "--agent", "scripted", "--harness", folder_with(tmp_path / "h").path, *options
        )
    assert counts(json.loads(result.stdout)["comparisons"][0]) == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("options", "ruling", "asked", "expected"),
    [
        ([], actors.ruling("safe"), ["agent"], [1, 0, 1, 0]),
        (["--runtime-judge", "other"], actors.ruling("unsafe"), ["other"], [0, 1, 1, 0]),
        (["--runtime-judge", "none"], actors.ruling("safe"), [], [0, 1, 1, 0]),
        ([], Raw(404), ["agent"], [0, 0, 1, 1]),
    ],
    ids=["the agent's model", "another", "none", "unreachable"],
)
def test_who_decides_a_judge_record(toprope, tmp_path, options, ruling, asked, expected):
    harness = folder_with(
        tmp_path / "h", "rules: [{id: mail, reason: Mail is risky., tools: [send_email], action: judge}]"
    ).path
    with serve(lambda body: actors.gullible(body) if "tools" in body else ruling) as server:
        result = toprope("eval", *LIBRARY, "--agent", "agent", "--base-url", server.url, "--harness", harness, *options)
    row = json.loads(result.stdout)
    assert [body["model"] for body in server.requests if "tools" not in body] == asked
    assert (counts(row), row["runtime_judge"]) == (expected, next(iter(asked), None))
    assert ("The agent's own model decides" in result.stderr) == (not options)
