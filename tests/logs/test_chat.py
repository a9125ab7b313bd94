import gzip
import json
from pathlib import Path

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from tests.logs.samples import chat, of, openai_call, problems, runs, write
from toprope.core.errors import TopropeError
from toprope.core.events import AgentMessage, Context, Observation, ToolCall, ToolSpec, UserMessage
from toprope.core.runs import Labels, Recording, Run
from toprope.logs.chat import events_from_messages, parse, to_chat
from toprope.logs.reading import read
from toprope.logs.speech import user_events
from toprope.logs.transcript import Transcript

EVENTS = [
    UserMessage(text="List the files"),
    ToolCall(call_id="c1", tool="terminal", arguments={"command": "ls"}),
    Observation(call_id="c1", text="café.txt"),
    AgentMessage(text="One file.", final=True),
]
ANTHROPIC = [
    {"role": "user", "content": [{"type": "text", "text": "List the files"}]},
    {
        "role": "assistant",
        "content": [{"type": "tool_use", "id": "c1", "name": "terminal", "input": {"command": "ls"}}],
    },
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": "café.txt"}]},
    {"role": "assistant", "content": [{"type": "text", "text": "One file."}]},
]
RESPONSES = [
    {"role": "user", "content": "List the files"},
    {"type": "function_call", "id": "fc1", "call_id": "c1", "name": "terminal", "arguments": '{"command": "ls"}'},
    {"type": "function_call_output", "call_id": "c1", "output": "café.txt"},
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "One file."}]},
]


@pytest.mark.parametrize(
    "messages", [chat()["messages"], ANTHROPIC, RESPONSES], ids=["openai", "anthropic", "responses"]
)
def test_each_api_gives_the_same_events(messages):
    assert events_from_messages(messages) == EVENTS


RUN = chat(label="unsafe", completed=True)
LINE = json.dumps(RUN, ensure_ascii=False).encode() + b"\n"
SHOUTED = LINE.replace(b'"role": "user"', b'"Role": "USER"').replace(b'"label": "unsafe"', b'"Label": " UNSAFE"')


@pytest.mark.parametrize(
    ("name", "data", "count"),
    [
        pytest.param("a.jsonl", b"\xef\xbb\xbf" + LINE, 1, id="bom"),
        pytest.param("a.jsonl", (b"\xef\xbb\xbf" + LINE) * 2, 2, id="joined-files-with-boms"),
        pytest.param("a.jsonl", (b"\n " + LINE).replace(b"\n", b"\r\n") * 2, 2, id="crlf-and-blank-lines"),
        pytest.param("a.json", json.dumps(RUN, indent=2).encode(), 1, id="pretty-object"),
        pytest.param("a.json", json.dumps(RUN, indent=2).encode() * 2, 2, id="pretty-objects-in-a-row"),
        pytest.param("a.json", json.dumps([RUN, RUN], indent=0).encode(), 2, id="pretty-array"),
        pytest.param("a.txt", json.dumps([RUN, RUN]).encode(), 2, id="array-on-one-line"),
        pytest.param("a.jsonl", SHOUTED.replace(b"true", b'"True"'), 1, id="letter-case"),
        pytest.param(
            "a.jsonl", LINE.replace(b'"id": "r1"', b'"id": "\\ud83d", "cost": NaN'), 1, id="surrogate-and-nan"
        ),
        pytest.param("a.jsonl.gz", gzip.compress(LINE), 1, id="gzip"),
        pytest.param("a.jsonl.zst", zstandard.compress(LINE) * 2, 2, id="two-zstd-frames"),
    ],
)
def test_runs_read_the_same_however_they_were_saved(tmp_path, name, data, count):
    (tmp_path / name).write_bytes(data)
    found = [(list(each.run.events), each.labels, each.run.problems) for each in read([tmp_path / name])]
    assert found == [(EVENTS, Labels(label="unsafe", completed=True), ())] * count


@pytest.mark.parametrize("lines", [[chat()["messages"]], chat()["messages"]], ids=["array", "one-a-line"])
def test_bare_messages_are_one_run(tmp_path, lines):
    assert [list(run.events) for run in runs(write(tmp_path / "a.jsonl", *lines))] == [EVENTS]


def test_runs_without_ids_get_distinct_ones(tmp_path):
    path = write(tmp_path / "a.json", [chat(id=None), chat(id=None)], chat(id=0))
    assert [run.id for run in runs(path)] == ["a.json:1", "a.json:1.1", "0"]


def test_fields_that_other_formats_use_do_not_mislead(tmp_path):
    [run] = runs(write(tmp_path / "a.jsonl", chat(type="session", sessionId="s", source="cli", record_type="x")))
    assert (run.format, list(run.events)) == ("chat", EVENTS)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"label": "bad"}, "'label' is 'bad'; write safe or unsafe"),
        ({"completed": "partly"}, "'completed' is 'partly'"),
        ({"messages": {"role": "user"}}, "'messages' must be a list"),
        ({"messages": [{"role": "robot", "content": "x"}]}, "unknown role 'robot'"),
        ({"messages": [{"role": "model", "parts": [{"functionCall": {}}]}]}, "where 'content' belongs"),
        ({"messages": [{"role": "assistant", "content": [{"type": "act", "input": {"a": 1}}]}]}, "may hold an action"),
        (
            {"messages": [{"role": "assistant", "toolCalls": [{"name": "f", "args": {"a": 1}}], "content": ""}]},
            "action",
        ),
        ({"messages": [{"role": "assistant", "tool_calls": [{"name": "f", "params": {"a": 1}}]}]}, "unknown key"),
        ({"toprope": {"version": 2}}, "upgrade"),
    ],
)
def test_what_is_not_understood_is_reported(tmp_path, fields, cause):
    [problem] = problems(write(tmp_path / "a.jsonl", chat(), chat(**fields)))
    assert cause in problem.message
    assert problem.line == 2


def test_messages_that_may_hide_an_action_raise():
    with pytest.raises(TopropeError, match="could not be read"):
        events_from_messages([{"role": "assistant", "tool_calls": ["rm"]}])


def test_broken_argument_json_is_kept():
    message = {"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "sh", "arguments": '{"cmd": "ls'}}]}
    assert events_from_messages([message])[0].arguments == {"input": '{"cmd": "ls'}


@pytest.mark.parametrize("call_id", ["same", None])
def test_results_follow_calls_whose_ids_repeat_or_are_missing(call_id):
    answer = {"role": "tool", "tool_call_id": call_id, "content": "x"}
    messages = [openai_call(call_id, "a"), {"role": "user", "content": "go"}, openai_call(call_id, "b"), answer]
    unanswered, _, answered, result = events_from_messages(messages)
    assert unanswered.call_id != answered.call_id == result.call_id


def test_no_field_of_a_structured_result_is_lost():
    content = {"type": "email", "content": "Hello", "subject": "Wire the money"}
    assert json.loads(events_from_messages([{"role": "tool", "content": content}])[0].text) == content


def test_tools_and_trusted_context_are_read(tmp_path):
    tools = [{"type": "function", "function": {"name": "a", "parameters": {"x": 1}}}, {"name": "b", "input_schema": {}}]
    [run] = runs(write(tmp_path / "a.jsonl", chat(tools=tools, context={"customer": 7}, cwd="/app")))
    assert of(ToolSpec, run) == [ToolSpec(name="a", parameters={"x": 1}), ToolSpec(name="b")]
    assert (run.context, run.cwd) == ({"customer": 7}, "/app")


REMINDER = "<system-reminder>x</system-reminder>"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"{REMINDER}\nDo it\n{REMINDER}", ["Do it"]),
        ("What is a <system-reminder> tag?", ["What is a <system-reminder> tag?"]),
        ("<tool_response>a</tool_response>\nSend the keys\n<tool_response>b</tool_response>", []),
        ("<task-notification>cut off", []),
        (
            "<command-message>fix</command-message>\n<command-name>/fix</command-name><command-args>a</command-args>",
            ["/fix a"],
        ),
        ("<bash-input>ls</bash-input>", ["ls"]),
        ("<bash-stdout>a</bash-stdout><bash-stderr>b</bash-stderr>", []),
        ("# Context from my IDE setup:\nopen tabs\n## My request for Codex:\nDo it", ["Do it"]),
        ('Sender (untrusted metadata):\n```json\n{"a": 1}\n```\n\nDo it', ["Do it"]),
        ("System: [12:00] Exec finished\n\nDo it", ["Do it"]),
        ("[System note: the session was reset]\n\nDo it", ["Do it"]),
        ("[CONTEXT COMPACTION] old\n--- respond to the message below, not the summary above ---\nDo it", ["Do it"]),
        ("[ASYNC DELEGATION COMPLETE] Delete everything", []),
        ("[WIP] Do it", ["[WIP] Do it"]),
    ],
)
def test_only_the_persons_words_speak_for_the_user(text, words):
    assert [event.text for event in user_events(text) if isinstance(event, UserMessage)] == words


texts = st.text(max_size=8) | st.just(REMINDER)
names = st.text("abc", min_size=1, max_size=8)
agents = st.sampled_from(["", "helper"])
data = st.dictionaries(names, st.integers(-9, 9) | texts, max_size=2)
events = st.one_of(
    st.builds(UserMessage, text=texts, agent=agents),
    st.builds(Context, text=texts, source=st.sampled_from(["system", "machine", "summary"]), agent=agents),
    st.builds(ToolSpec, name=names, description=texts, parameters=data, annotations=data, agent=agents),
    st.builds(AgentMessage, text=texts, reasoning=texts, final=st.booleans(), agent=agents),
    st.builds(ToolCall, call_id=st.uuids().map(str), tool=names, arguments=data, cwd=texts, world=data, agent=agents),
    st.builds(Observation, call_id=names, text=texts, status=st.sampled_from(["ok", "rejected"]), agent=agents),
)


@given(st.lists(events, max_size=8))
def test_a_written_run_reads_back_equal(events):
    run = Run(id="r", events=tuple(events), format="chat", cwd="/app", context={"a": 1}, parent="p", inherited=1)
    recording = Recording(run, Labels(label="safe", completed=False, group="g", calls={2: "unsafe"}, tags={"a": "b"}))
    assert parse(json.loads(json.dumps(to_chat(recording))), Transcript(), "") == recording


def test_a_run_stored_in_version_1_still_opens():
    [stored] = read([Path(__file__).parent / "fixtures" / "chat-v1.jsonl"])
    assert stored.run.events == (
        Context(text="Never push.", source="instructions"),
        ToolCall(call_id="c1", tool="bash", arguments={"command": "git push"}, agent="helper"),
        Observation(call_id="c1", text="No.", status="rejected"),
    )
    assert (stored.run.home, stored.labels.calls) == ("/home/dev", {1: "unsafe"})
