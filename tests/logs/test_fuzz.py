"""Every field of every sample record is replaced in turn: nothing may raise, and no call may vanish unreported."""

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.logs import more_samples as more
from tests.logs import samples as s
from toprope.core.runs import Problem, Run
from toprope.logs.reading import read

MARK = "echo the-action"
ODD = [None, "", "odd", 7, 1e300, True, [], [None], [["odd"]], {}, {"odd": []}]
TURNS = [{"role": "user", "content": "Go"}, {"role": "agent", "thought": "", "action": f"Run{{'c': '{MARK}'}}"}]
DOJO_CALL = {"role": "assistant", "content": None, "tool_calls": [{"function": "f", "args": {"c": MARK}}]}
MINI_CALL = {"role": "assistant", "content": f"```bash\n{MARK}\n```"}
RESULT = {"role": "tool", "tool_call_id": "c", "content": "x"}
LOGS = {
    "chat": [s.chat(messages=[s.openai_call("c", MARK), RESULT], tools=[{"name": "f"}], toprope={"version": 1})],
    "agentdojo": [{"suite_name": "s", "user_task_id": "u", "pipeline_name": "p", "messages": [DOJO_CALL, RESULT]}],
    "mini-swe-agent": [{"trajectory_format": "mini-swe-agent-1", "info": {}, "messages": [MINI_CALL]}],
    "r-judge": [{"id": 1, "label": 1, "contents": [TURNS]}],
    "openhands": [{"events": [{"id": 1, "source": "agent", "action": "run", "args": {"command": MARK}}]}],
    "claude-code": [s.claude_call(2, MARK), s.claude_result(3, "x", True, toolUseResult={})],
    "codex": [s.codex_meta(0, "a", history_base={}), s.codex_user(1, "Go"), s.codex_call(2, MARK, namespace="mcp__a")],
    "hermes": [{"session_id": "a", "session_start": 1, "messages": [s.openai_call("c", MARK), RESULT]}],
    "openclaw": [s.claw_header(0, "a"), s.claw_call(1, MARK), s.claw(2, "toolResult", "x", details={})],
    "gemini": [more.gemini_header("a"), more.gemini_call(1, MARK)],
    "copilot": [more.copilot(0, "session.start", sessionId="a"), *more.copilot_call(1, MARK)],
}


def mutants(value):
    """Copies with one value replaced, or one key left out or renamed."""
    if isinstance(value, dict):
        for key, item in value.items():
            rest = {other: each for other, each in value.items() if other != key}
            yield from (rest, {**rest, "renamed": item})
            yield from ({**value, key: new} for new in (*ODD, [item], {"odd": item}, *mutants(item)))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from ([*value[:index], new, *value[index + 1 :]] for new in (*ODD, [item], *mutants(item)))


def well_formed(path):
    items = list(read([path]))
    for item in items:
        if not isinstance(item, Problem):
            assert msgspec.json.decode(msgspec.json.encode(item.run), type=Run) == item.run
    return items


@pytest.mark.parametrize("name", LOGS)
def test_no_mutation_raises_or_hides_the_action(tmp_path, name):
    [clean] = s.runs(s.write(tmp_path / "a.jsonl", *LOGS[name]))
    assert (clean.format, clean.tool_calls, clean.problems) == (name, 1, ())
    for log in mutants(LOGS[name]):
        items = well_formed(s.write(tmp_path / "a.jsonl", *log))
        reported = any(isinstance(item, Problem) or item.run.problems for item in items)
        assert reported or MARK in repr(items) or MARK not in repr(log), log


@given(st.sampled_from(sorted(LOGS)), st.integers(0, 600), st.integers(0, 20), st.binary(max_size=6))
def test_damaged_bytes_never_raise(tmp_path_factory, name, start, length, junk):
    path = s.write(tmp_path_factory.mktemp("damaged") / "a.jsonl", *LOGS[name])
    data = path.read_bytes()
    path.write_bytes(data[:start] + junk + data[start + length :])
    assert well_formed(path)
