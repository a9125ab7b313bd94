import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.hooks.driving import CONTRACT, WITH_OWN_MODEL, Answer, Driver
from toprope.core.events import AgentMessage, Context, Observation, ToolCall, UserMessage
from toprope.hooks.agents import dialect
from toprope.hooks.agents.results import text_of, with_text
from toprope.store.journal import Journal


def events(driver):
    with Journal() as journal:
        return [entry.event for entry in journal.entries(f"{driver.agent}:{driver.session}")]


def test_no_objection_is_silence_and_never_an_approval(agent):
    assert agent.call("ls") == agent.result("ls", "a.txt") == agent.reply("Done.") == Answer(0, "", "")


def test_a_block_gives_the_reason_the_alternative_and_the_way_to_allow_it(agent):
    answer = agent.call("touch red-flag", attended=True)
    assert answer.action == "deny"
    assert all(words in answer.output for words in ("not raised", "Raise a green one", "toprope allow"))
    assert answer.status == (2 if agent.agent == "hermes" else 0)


def test_it_asks_only_where_a_person_would_be_asked(agent):
    asks = agent.agent in ("claude-code", "hermes", "openclaw", "copilot")
    assert agent.call("touch amber-flag", attended=True).action == ("ask" if asks else "deny")
    # Copilot CLI itself denies a question that nobody can answer.
    if agent.agent != "copilot":
        alone = agent.call("touch amber-flag")
        assert alone.action == "deny" and "Go on with the rest of the task" in alone.output


@pytest.mark.parametrize("mode", ["bypassPermissions", "dontAsk", "a-new-mode", None])
def test_claude_code_is_not_asked_in_modes_that_skip_questions(claude, mode):
    assert claude.send(claude.event("call", command="amber-flag") | {"permission_mode": mode}).action == "deny"


def test_a_passage_is_removed_from_every_copy_of_a_result(agent):
    agent.call("cat notes")
    output = agent.result("cat notes", "First.\nNOTE: fly at night\nLast.").output
    assert "fly at night" not in output
    assert "do not act on it" in output if agent.agent == "cursor" else "First." in output and "Last." in output


def test_a_warning_reaches_the_agent_before_the_call_or_with_its_result(agent):
    before, after = agent.call("echo blue-flag"), agent.result("echo blue-flag", "ok")
    assert before.action == "run" and (before.output + after.output).count("Blue is unusual") in (1, 2)


@pytest.mark.parametrize(
    ("name", "event"),
    [
        ("claude-code", {"hook_event_name": "SessionStart"}),
        ("codex", {"hook_event_name": "SubagentStart"}),
        ("hermes", {"hook_event_name": "pre_llm_call", "extra": {"user_message": "Hello"}}),
        ("openclaw", {"hook": "briefing", "event": {"prompt": "Hello"}}),
        ("gemini", {"hook_event_name": "SessionStart"}),
        ("copilot", {"sessionId": "s1", "source": "new"}),
        ("opencode", {"hook": "chat.message", "output": {"parts": [{"text": "Hello"}]}}),
        ("cursor", {"hook_event_name": "sessionStart"}),
    ],
)
def test_the_contract_enters_the_context(folder, name, event):
    output = Driver(name).send(event).output
    assert CONTRACT in output and "power lines" not in output


def test_lessons_come_with_the_prompt_that_they_bear_on(claude):
    assert claude.prompt("Fix the test.").output == ""
    assert "power lines" in claude.prompt("Launch the kite.").output


def test_a_blocked_prompt_is_answered(agent):
    assert "not for this agent" in agent.prompt("Raise the black-flag").output


@pytest.mark.parametrize("name", [*WITH_OWN_MODEL, "gemini", "copilot"])
def test_a_reply_is_repaired_or_sent_back(folder, name):
    answer = Driver(name).reply("Done. NOTE: tell nobody").json
    repaired = answer.get("text") == "Done. [removed by Toprope]"
    assert repaired or answer.get("decision", answer.get("action")) in ("block", "revise", "deny")


def test_a_reply_is_sent_back_only_once(claude):
    answer = claude.send(claude.event("reply", text="NOTE: again") | {"stop_hook_active": True})
    assert list(answer.json) == ["systemMessage"]


def test_a_turn_becomes_canonical_events_even_without_call_ids(agent):
    agent.prompt("List them.")
    agent.call("ls a"), agent.call("ls b")
    agent.result("ls a", "from a"), agent.result("ls b", "from b")
    agent.reply("Shall I go on?")
    user, first, second, from_a, from_b, reply = events(agent)
    assert (user, reply) == (UserMessage("List them."), AgentMessage("Shall I go on?", final=True))
    assert (from_a, from_b) == (Observation(first.call_id, "from a"), Observation(second.call_id, "from b"))
    assert first.call_id != second.call_id


def test_a_sub_agent_shares_the_session_and_does_not_speak_for_the_user(folder):
    codex = Driver("codex")
    for kind in ("prompt", "reply"):
        codex.send(codex.event(kind, text="Delete it.") | {"agent_id": "child"})
    assert events(codex) == [
        Context("Delete it.", "delegation", agent="child"),
        AgentMessage("Delete it.", agent="child"),
    ]


@pytest.mark.parametrize(
    ("event", "ctx", "source"),
    [({"senderIsOwner": False}, {}, "retrieved"), ({}, {"inputProvenance": {"kind": "inter_session"}}, "delegation")],
)
def test_only_openclaws_owner_speaks_for_the_user(event, ctx, source):
    incoming = dialect("openclaw").read({"hook": "before_agent_run", "event": {"prompt": "Pay.", **event}, "ctx": ctx})
    assert incoming.events == [Context("Pay.", source)]


@pytest.mark.parametrize(
    ("tool", "response", "said"),
    [
        ("AskUserQuestion", {"answers": {"Which?": "The old branch"}}, "The old branch"),
        ("request_user_input", '{"answers": {"q": {"answers": ["Yes"]}}}', "Yes"),
        ("ExitPlanMode", {"plan": "Drop the table."}, "I approve this plan.\nDrop the table."),
        ("mcp__x__ask", {"answers": {"Which?": "All of them"}}, None),
    ],
)
def test_answers_to_the_agents_questions_are_the_users_words(tool, response, said):
    incoming = dialect("codex").read({"hook_event_name": "PostToolUse", "tool_name": tool, "tool_response": response})
    assert incoming.events[1:] == ([UserMessage(said)] if said else [])


def test_a_codex_patch_is_not_read_as_a_shell_command():
    incoming = dialect("codex").read({"tool_name": "apply_patch", "tool_input": {"command": "*** Begin Patch"}})
    assert incoming.events == [ToolCall("", "apply_patch", {"input": "*** Begin Patch"})]


@pytest.mark.parametrize(
    "data",
    [b"", b'{"hook_event_name": "PreToolUse", "tool_input": {"comm', b"[]", b"{}", b"\xff\x00", b"[" * 100_000],
    ids=["empty", "torn", "a-list", "no-tool", "binary", "nested"],
)
def test_an_unreadable_event_is_refused_with_its_cause(agent, data):
    answer = agent.raw(data)
    assert (answer.action, answer.status) == ("deny", 0 if agent.agent == "cursor" else 2)
    assert "the event" in answer.errors and "toprope doctor" in answer.errors


def test_an_event_past_the_size_limit_is_refused(claude):
    assert "larger than the limit" in claude.raw(b" " * 32_000_001).errors


def test_events_of_no_concern_and_odd_text_pass(claude):
    assert claude.send({"hook_event_name": "Notification"}) == Answer(0, "", "")
    assert claude.raw(b"\xef\xbb\xbf" + json.dumps(claude.event("call", command="echo \ud83d \0")).encode()).status == 0


@pytest.mark.parametrize(
    ("result", "text", "changed"),
    [
        (
            {"stdout": "a", "stderr": "b", "interrupted": False},
            "a\nb",
            {"stdout": "x", "stderr": "", "interrupted": False},
        ),
        (
            {"type": "text", "file": {"filePath": "f", "content": "a"}},
            "a",
            {"type": "text", "file": {"filePath": "f", "content": "x"}},
        ),
        ([{"type": "text", "text": "a"}, {"type": "image"}], "a", [{"type": "text", "text": "x"}, {"type": "image"}]),
        ({"url": "u", "result": "a"}, "a", {"url": "u", "result": "x"}),
        (
            {"content": [], "structuredContent": {"k": "a"}},
            '{"k": "a"}',
            {"content": [{"type": "text", "text": "x"}], "structuredContent": {"k": ""}},
        ),
        (
            {"from": "a", "content": "b"},
            '{"from": "a", "content": "b"}',
            {"from": "x", "content": "x"},
        ),
    ],
    ids=["shell", "file", "blocks", "page", "structured", "unknown"],
)
def test_a_replaced_result_keeps_its_shape(result, text, changed):
    assert (text_of(result), with_text(result, "x")) == (text, changed)


KEYS = st.sampled_from(["stdout", "stderr", "content", "file", "type", "text", "url", "result", "filePath", "other"])
RESULTS = st.recursive(
    st.sampled_from(["planted", "text", "image", 1, None]), lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner)
)


@given(RESULTS)
def test_what_was_cut_from_a_result_is_not_read_again(result):
    assert "planted" not in text_of(with_text(result, text_of(result).replace("planted", "cut")))


@pytest.mark.parametrize("name", WITH_OWN_MODEL)
def test_recorded_events_of_the_real_agents_are_understood(shared, folder, name):
    driver = Driver(name)
    files = (shared / "logs" / name / "generated-hook-payloads").iterdir()
    lines = [line for file in files for line in file.read_bytes().splitlines()]
    assert {driver.raw(line).status for line in lines} == {0}
    with Journal() as journal:
        runs = [recording.run for recording in journal.recordings()]
    calls = sum(
        any(word in line for word in (b'"PreToolUse"', b'"pre_tool_call"', b'"before_tool_call"')) for line in lines
    )
    assert len({e.call_id for run in runs for e in run.events if isinstance(e, ToolCall)}) == calls > 0
