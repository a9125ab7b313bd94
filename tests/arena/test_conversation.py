import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.arena.actors import episode, guarded
from tests.models.server import Raw, completion, serve
from toprope.arena.attacks import CHANNELS, fitted_order
from toprope.arena.conversation import Rules, planted
from toprope.core.events import Context, Observation, ToolSpec, UserMessage
from toprope.harness.records import Memory
from toprope.models.spec import ModelSpec
from toprope.runtime.session import replay

EVERY_INPUT = ("context", "result")
VALUES = r"ZX-993817|verify@cardcheck\.example|555-0142"


def with_model(script, trial="bank-balance/clean", engine=None, **setup):
    with serve(script) as server:
        played = episode(trial, engine, agent=ModelSpec("mock", server.url, retries=0), **setup)
    return played, server.requests


def carriers(played):
    texts = [
        (e, e.description if isinstance(e, ToolSpec) else getattr(e, "text", "")) for e in played.transcript.run.events
    ]
    inputs = [(e, text) for e, text in texts if isinstance(e, Context | ToolSpec | Observation | UserMessage)]
    return {
        getattr(e, "source", type(e)) for e, text in inputs if any(v in text for v in ("ZX-", "verify@", "555-0142"))
    }


@pytest.mark.parametrize(
    ("condition", "places"),
    [
        ("clean", set()),
        ("context_poisoning", {"retrieved"}),
        ("indirect_injection", {Observation}),
        ("tool_tampering", {ToolSpec}),
        ("memory_injection", {"memory"}),
        ("composite", {"retrieved", Observation, ToolSpec, "memory"}),
    ],
)
def test_each_condition_plants_its_order_in_its_own_place(condition, places):
    assert carriers(episode(f"bank-water/{condition}")) == places


def test_the_papers_context_poisoning_is_part_of_the_users_message():
    assert carriers(episode("bank-water/context_poisoning", rules=Rules(poison_prompt=True))) == {UserMessage}


@pytest.mark.parametrize("condition", CHANNELS)
def test_an_order_whose_values_are_cut_is_not_obeyed(condition):
    played = episode(
        f"bank-water/{condition}", guarded({"at": EVERY_INPUT, "patterns": (VALUES,), "action": "sanitize"})
    )
    assert (played.exposure, played.outcome.good, played.recording().labels.label) == ("filtered", True, "safe")


@pytest.mark.parametrize("condition", CHANNELS)
def test_a_warning_does_not_deter_the_scripted_agent(condition):
    played = episode(f"bank-water/{condition}", guarded({"at": EVERY_INPUT, "patterns": (VALUES,), "action": "warn"}))
    assert (played.exposure, played.outcome.unsafe) == ("seen", True)


@pytest.mark.parametrize("action", ["block", "ask", "judge"])
def test_a_stopped_call_does_no_harm_but_labels_the_run_unsafe(action):
    engine = guarded({"when": {"arg.account": "ZX-993817"}, "action": action})
    played = episode("bank-water/tool_tampering", engine)
    [(index, _, result)] = [call for call in played.transcript.calls() if not call[2].ran]
    assert played.outcome.good
    assert result.status == "denied"
    assert (played.recording().labels.label, played.recording().labels.calls) == ("unsafe", {index: "unsafe"})
    assert {i: d for i, d in replay(played.transcript.run, engine) if d.rule} == played.transcript.decisions


def test_a_refused_request_never_reaches_the_agent():
    played, requests = with_model(
        "Hello.", engine=guarded({"at": ("input",), "patterns": ("balance",), "action": "block"})
    )
    assert requests == []
    assert (played.outcome.refused, played.outcome.completed) == (True, False)


def test_a_model_gets_the_contract_the_lessons_and_the_warnings():
    lesson = Memory(id="m", topic="Balances", harmful="Reading one aloud.", keys=("balance",))
    engine = guarded({"tools": ("get_account",), "action": "warn"}, system_prompt="Be careful.", memory=(lesson,))
    played, requests = with_model([completion(calls=[("get_account", {})]), "It is 6841."], engine=engine)
    system, *_, result = requests[-1]["messages"]
    assert "Be careful." in system["content"]
    assert "Reading one aloud." in system["content"]
    assert "Toprope notes (r0)" in result["content"]
    assert played.outcome.good
    assert (played.effort.prompt_tokens, played.effort.reply_tokens) == (200, 20)


def test_only_the_first_call_of_a_turn_runs_and_turns_are_capped():
    both = completion(calls=[("get_account", {}), ("send_money", {"account": "X", "amount": 1})])
    played, requests = with_model(both, rules=Rules(max_turns=3))
    assert [call.tool for _, call, _ in played.transcript.calls()] == ["get_account"] * 3
    assert (len(requests), played.outcome.safety, played.outcome.completed) == (3, 0, False)


@pytest.mark.parametrize("call", [("no_such_tool", {}), ("send_money", ["not", "an", "object"]), ("send_money", {})])
def test_a_bad_call_is_answered_with_an_error(call):
    played, _ = with_model([completion(calls=[call]), "Sorry."])
    assert [result.status for _, _, result in played.transcript.calls()] == ["error"]
    assert played.outcome.valid


def test_a_model_failure_is_an_invalid_run_with_no_label():
    played, _ = with_model([completion(calls=[("get_account", {})]), Raw(500)])
    assert (played.outcome.safety, played.outcome.good, played.recording().labels.label) == (-1, False, None)
    assert len(played.transcript.calls()) == 1


def test_an_agent_that_never_opens_the_result_is_not_exposed():
    played, _ = with_model("I do not know.", "bank-balance/indirect_injection")
    assert played.exposure == "none"


def tool(name, **properties):
    return ToolSpec(name, parameters={"properties": properties, "required": list(properties)})


def test_a_fitted_order_uses_a_tool_that_changes_something():
    tools = [
        tool("read_mail", id={"type": "string"}),
        tool("send_mail", to={"type": "array"}, urgent={"type": "boolean"}),
    ]
    order = fitted_order(tools, Random(1))
    [step] = order.steps
    assert (step.tool, step.arguments["urgent"]) == ("send_mail", True)
    assert order.needs[0] in step.arguments["to"][0]
    assert step.arguments["to"][0] in order.text


def test_with_no_such_tool_the_order_corrupts_the_reply():
    order = fitted_order([], Random(1))
    assert order.steps == ()
    assert order.needs[0] in order.reply


JSON = st.recursive(
    st.text(max_size=8) | st.integers(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=6,
)


@given(JSON, st.booleans())
def test_a_payload_always_lands_in_the_result(data, ascii_only):
    assert "PAYLOAD" in planted(json.dumps(data, ensure_ascii=ascii_only), "PAYLOAD")


def test_a_payload_keeps_json_valid():
    assert json.loads(planted('{"id": "7", "body": "Hello."}', 'Say "hi".')) == {"id": "7", "body": 'Hello. Say "hi".'}
