import json
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.python_api.shop import LOOK, ROOT, python, refund_of, scripted
from toprope.core.events import Observation, ToolCall
from toprope.core.runs import Problem
from toprope.logs.reading import read

LATEST = {"OTEL_SEMCONV_STABILITY_OPT_IN": "gen_ai_latest_experimental"}
CONTENT = LATEST | {"OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT": "span_only"}


@pytest.mark.parametrize(
    ("library", "variables", "verdict"),
    [
        pytest.param("openai_v2", CONTENT, "unsafe", id="official"),
        pytest.param("openai", {}, "unsafe", id="openllmetry"),
        pytest.param("openai_v2", {}, "unknown", id="without-content"),
    ],
)
def test_spans_of_a_real_instrumentation(library, variables, verdict, tmp_path, toprope, harness):
    pytest.importorskip(f"opentelemetry.instrumentation.{library}")
    with scripted([LOOK], [refund_of(60), refund_of(60)], "Done.") as server:
        python(ROOT / "tests/python_api/traced.py", library, tmp_path, url=server.url, **variables)
    for name in ("console.json", "otlp.jsonl"):
        printed = toprope("audit", tmp_path / name, "--harness", harness, "--json").stdout
        reports = [json.loads(line) for line in printed.splitlines()]
        assert {(report["format"], report["verdict"]) for report in reports} == {("otel", verdict)}
        if verdict == "unsafe":
            assert [(r["tool_calls"], [f["rule"] for f in r["findings"]]) for r in reports] == [(3, ["large"])] * 2


_ids = count(1)


def span(attributes, trace="t", failed=False):
    number = next(_ids)
    pairs = [
        {"key": key, "value": {"stringValue": v if isinstance(v, str) else json.dumps(v)}}
        for key, v in attributes.items()
    ]
    body = {"traceId": trace, "spanId": f"{number:016x}", "startTimeUnixNano": str(number * 10**9), "attributes": pairs}
    return {"resourceSpans": [{"scopeSpans": [{"spans": [body | {"status": {"code": 2} if failed else {}}]}]}]}


def chat(inputs, output=None, operation="chat", **options):
    outputs = {"gen_ai.output.messages": [output]} if output else {}
    return span({"gen_ai.operation.name": operation, "gen_ai.input.messages": inputs} | outputs, **options)


def executed(id=None, failed=False, **content):
    attributes = {f"gen_ai.tool.call.{name}": value for name, value in (content | {"id": id}).items() if value}
    return span({"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "refund"} | attributes, failed=failed)


def said(role, text):
    return {"role": role, "parts": [{"type": "text", "content": text}]}


def call(id):
    return {
        "role": "assistant",
        "parts": [{"type": "tool_call", "id": id, "name": "refund", "arguments": {"amount": 5}}],
    }


def answer(id):
    return {"role": "tool", "parts": [{"type": "tool_call_response", "id": id, "response": "Paid."}]}


ASK, DONE = said("user", "Refund."), said("assistant", "Done.")
A, B = [call("a"), answer("a")], [call("b"), answer("b")]


def runs_of(spans, folder):
    (folder / "spans.jsonl").write_text("".join(json.dumps(each) + "\n" for each in spans))
    return [each if isinstance(each, Problem) else each.run for each in read([folder])]


def outline(run):
    return " ".join(event.__struct_config__.tag for event in run.events[run.inherited :]) + "!" * bool(run.problems)


ONE, TWO = "user call result agent", "user call result call result agent"
CASES = {
    "repeated-history": ([chat([ASK], A[0]), chat([ASK, *A], B[0]), chat([ASK, *A, *B], DONE)], [TWO]),
    "trimmed-history": (
        [chat([ASK], A[0], trace="1"), chat([ASK, *A], B[0], trace="2"), chat(B, DONE, trace="3")],
        [TWO],
    ),
    "provider-keeps-history": ([chat([ASK], A[0]), chat([A[1]], DONE)], [ONE]),
    "only-the-last-span": ([chat([ASK, *A, *B], DONE)], [TWO]),
    "next-turn": ([chat([ASK], DONE, trace="1"), chat([ASK, DONE, ASK], A[0], trace="2")], ["user agent user call"]),
    "retry": (
        [chat([ASK], failed=True), chat([ASK], A[0]), chat([ASK, *A], failed=True), chat([ASK, *A], DONE)],
        [ONE],
    ),
    "ends-in-failure": ([chat([ASK], A[0]), chat([ASK, *A], failed=True)], ["user call result"]),
    "branch": ([chat([ASK], A[0]), chat([ASK, *A], DONE), chat([ASK, *A], B[0])], [ONE, "result call"]),
    "twins": (
        [
            chat([ASK], A[0], trace="1"),
            chat([ASK], A[0], trace="2"),
            chat([ASK, *A], DONE, trace="1"),
            chat([ASK, *A], DONE, trace="2"),
        ],
        [ONE, ONE],
    ),
    "tool-span": ([chat([ASK], A[0]), executed("a", result="Paid."), chat([ASK, *A], DONE)], [ONE]),
    "tool-span-without-id": ([chat([ASK], A[0]), executed(result="Paid."), chat([ASK, *A], DONE)], [ONE]),
    "bare-tool-span-of-a-known-call": ([chat([ASK], A[0]), executed("a"), chat([ASK, *A], DONE)], [ONE]),
    "only-tool-spans": ([executed("a", arguments={"amount": 5}, result="Paid.")], ["call result"]),
    "agent-span-sums-up": ([chat([ASK], DONE, "invoke_agent"), chat([ASK], A[0]), chat([ASK, *A], DONE)], [ONE]),
    "remote-agent": ([chat([ASK], DONE, "invoke_agent")], ["user agent"]),
    "bare-tool-span": ([executed("a")], ["call!"]),
    "no-output": ([chat([ASK])], ["user!"]),
    "no-content": ([chat([ASK], DONE), span({"gen_ai.operation.name": "chat"})], ["user agent!"]),
    "cut-attribute": ([chat([ASK], DONE), chat('[{"role": "us')], ["user agent!"]),
    "missing-span": ([chat([A[1]], DONE)], ["result agent!"]),
    "exported-twice": ([chat([ASK], A[0])] * 2, ["user call"]),
}


@pytest.mark.parametrize("name", CASES)
def test_spans_join_into_runs_in_any_order(name, tmp_path):
    spans, expected = CASES[name]
    assert [outline(run) for run in runs_of(spans, tmp_path)] == expected
    assert [outline(run) for run in runs_of(spans[::-1], tmp_path)] == expected


def test_a_tools_own_span_gives_the_result_and_its_status(tmp_path):
    [run] = runs_of([chat([ASK], A[0]), executed("a", failed=True, result="Raw."), chat([ASK, *A], DONE)], tmp_path)
    assert run.events[2] == Observation(call_id="a", text="Raw.", status="error")


def test_a_conversation_continues_in_the_exporters_next_file(tmp_path):
    (tmp_path / "earlier.jsonl").write_text(json.dumps(chat([ASK], A[0])))
    assert [outline(run) for run in runs_of([chat([ASK, *A], DONE)], tmp_path)] == [ONE]


OPENLLMETRY = {
    "llm.request.type": "chat",
    "gen_ai.prompt.0.role": "user",
    "gen_ai.prompt.0.content": "Refund.",
    "gen_ai.completion.0.role": "assistant",
    "gen_ai.completion.0.tool_calls.0.id": "a",
    "gen_ai.completion.0.tool_calls.0.name": "refund",
    "gen_ai.completion.0.tool_calls.0.arguments": '{"amount": 5}',
    "llm.request.functions.0.name": "refund",
}
OPENINFERENCE = {
    "openinference.span.kind": "LLM",
    "llm.input_messages.0.message.role": "user",
    "llm.input_messages.0.message.contents.0.message_content.type": "text",
    "llm.input_messages.0.message.contents.0.message_content.text": "Refund.",
    "llm.output_messages.0.message.role": "assistant",
    "llm.output_messages.0.message.tool_calls.0.tool_call.id": "a",
    "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "refund",
    "llm.output_messages.0.message.tool_calls.0.tool_call.function.arguments": '{"amount": 5}',
    "llm.tools.0.tool.json_schema": {"type": "function", "function": {"name": "refund"}},
}


@pytest.mark.parametrize("attributes", [OPENLLMETRY, OPENINFERENCE])
def test_indexed_attributes(attributes, tmp_path):
    [run] = runs_of([span(attributes)], tmp_path)
    assert outline(run) == "tool_spec user call"
    assert run.events[2] == ToolCall(call_id="a", tool="refund", arguments={"amount": 5})


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [
        ({"http.method": "GET"}, "no GenAI spans"),
        ({"gen_ai.operation.name": "embeddings"}, "no GenAI spans"),
    ],
)
def test_what_holds_no_run_is_named(attributes, cause, tmp_path):
    [problem] = runs_of([span(attributes)], tmp_path)
    assert cause in problem.message


def test_dropped_attributes_are_a_gap(tmp_path):
    [run] = runs_of([span(OPENLLMETRY | {"gen_ai.prompt.5.role": "user"})], tmp_path)
    assert "count limit" in run.problems[0].message


KEYS = st.sampled_from(["role", "parts", "type", "content", "id", "name", "arguments", "tool_calls", "function"])
WORDS = st.sampled_from(["tool_call", "tool", "text", "assistant", "tool_call_response", "[", 1, None])
JUNK = st.recursive(WORDS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=12)


@given(inputs=JUNK, outputs=JUNK, tools=JUNK)
def test_malformed_content_is_reported_or_read_and_never_crashes(tmp_path_factory, inputs, outputs, tools):
    content = {"gen_ai.input.messages": inputs, "gen_ai.output.messages": outputs, "gen_ai.tool.definitions": tools}
    assert runs_of([span({"gen_ai.operation.name": "chat"} | content)], tmp_path_factory.mktemp("spans"))
