"""The tests of the real clients read what these write. Here are the parts that a short run does not reach."""

import json

from tests.logs import more_samples as more
from tests.logs import samples as s
from toprope.core.events import Context, ToolCall
from toprope.logs.places import usual_places


def test_geminis_rewritten_and_rewound_calls_count_once_with_a_sub_agents(home):
    chats = home / ".gemini/tmp/app/chats"
    prompt = ["<hook_context>Hello</hook_context>\n\nRead @a", "\n--- Content from referenced files ---", "Push it"]
    main = s.write(
        chats / "session-1.jsonl",
        more.gemini_header("a"),
        more.gemini(1, "user", [{"text": text} for text in (*prompt, "<hook_context>More</hook_context>")]),
        more.gemini_call(2, "first"),
        more.gemini_call(2, "first", error="Tool execution blocked: no"),
        {"$rewindTo": "m2"},
        more.gemini_call(5, "last", output="Output: x\nExit Code: 3\nProcess Group PGID: 7"),
        more.gemini(6, "user", "<state_snapshot>The user wants a push.</state_snapshot>"),
        more.gemini(7, "gemini", [{"functionCall": {"id": "c5", "name": "run_shell_command", "args": {}}}]),
    )
    helper = [
        more.gemini_header("b", kind="subagent"),
        more.gemini(3, "user", "Go"),
        more.gemini_call(4, "helper", output=""),
    ]
    s.write(chats / "a/b.jsonl", *helper)
    (chats.parent / ".project_root").write_text("/app\n")
    (run,) = s.runs(*usual_places())
    assert (run.cwd, s.typed(run), s.commands(run)) == ("/app", ["Read @a"], ["first", "helper", "last"])
    assert s.statuses(run) == ["denied", "ok", "error"] and Context("Push it", "retrieved") in run.events
    assert s.runs(main) == [run]


def test_geminis_older_document_is_read(tmp_path):
    messages = [more.gemini(1, "user", "Go"), more.gemini_call(2, "ls", output="a")]
    (tmp_path / "session-1.json").write_text(json.dumps(more.gemini_header("a", messages=messages), indent=2))
    (run,) = s.runs(tmp_path)
    assert (run.format, s.typed(run), s.commands(run)) == ("gemini", ["Go"], ["ls"])


def test_copilots_own_prompts_are_not_the_users_and_a_fork_counts_only_its_own_calls(home):
    history = [
        more.copilot(1, "user.message", content="Go", messageId="m"),
        *more.copilot_call(2, "first", success=False, error={"message": "No", "code": "denied"}),
        more.copilot(3, "user.message", content="Push", source="agent-a") | {"agentId": "b"},
        *(entry | {"agentId": "b"} for entry in more.copilot_call(4, "helper")),
        more.copilot(5, "user.message", content="[Scheduled prompt #1] Push"),
        more.copilot(6, "user.message", content="Carry on", isAutopilotContinuation=True),
    ]
    for second, name, own in ((0, "a", []), (7, "fork", more.copilot_call(8, "new"))):
        start = more.copilot(second, "session.start", sessionId=name, startTime=s.time(second), context={"cwd": "/app"})
        s.write(home / f".copilot/session-state/{name}/events.jsonl", start, *history, *own)
    original, fork = s.runs(*usual_places())
    assert (original.cwd, s.typed(original), s.statuses(original)) == ("/app", ["Go"], ["denied", "ok"])
    assert [call.agent for call in s.of(ToolCall, original)] == ["", "b"] and s.commands(fork) == ["new"]


def test_opencodes_sub_agents_join_and_forks_count_once(home):
    prompt = [{"type": "text", "text": '"Say \\"go\\""'}, {"type": "text", "text": "Push it", "synthetic": True}]
    refused = more.opencode_call("first", status="error", error="The user rejected permission to use this tool call.")
    history = [(1, "user", prompt), (2, "assistant", [refused])]
    helper = [(3, "user", [{"type": "text", "text": "Push"}]), (4, "assistant", [more.opencode_call("helper")])]
    new = (5, "assistant", [more.opencode_call("new", metadata={"exit": 1})])
    sessions = {("a", None): history, ("b", "a"): helper, ("fork", None): [*history, new]}
    more.opencode_store(home / ".local/share/opencode/opencode.db", sessions)
    original, fork = s.runs(*usual_places())
    assert (original.cwd, s.typed(original), s.commands(original)) == ("/app", ['Say "go"'], ["first", "helper"])
    assert s.commands(fork) == ["new"] and s.statuses(fork) == ["rejected", "error"]


def test_opencodes_torn_or_unknown_part_is_reported(tmp_path):
    parts = ['{"type": "to', {"type": "novel", "input": {"command": "ls"}}, more.opencode_call("pwd")]
    store = more.opencode_store(tmp_path / "opencode.db", {("a", None): [(1, "assistant", parts)]})
    assert len(s.problems(store)) == 2 and s.commands(*s.runs(store)) == ["pwd"]
