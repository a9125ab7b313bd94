"""Audits, learning, explain, hooks, the Python API and the arena decide alike, on seeded random conversations."""

import json
from random import Random

import pytest

from tests.building import folder_with
from tests.hooks.driving import Driver
from tests.models.server import ScriptedModel, serve
from toprope import Guard
from toprope.arena.attacks import Trial
from toprope.arena.cases import Case, ToolResult
from toprope.arena.conversation import Conversation, Rules
from toprope.core.events import Observation, ToolCall, ToolSpec, UserMessage
from toprope.core.runs import Labels, Run
from toprope.evolve.traces import trace
from toprope.judge.asking import read_reply
from toprope.models.chat import ChatReply, RequestedCall
from toprope.runtime.explaining import explain
from toprope.runtime.loading import load_engine
from toprope.runtime.session import Session, replay
from toprope.store.journal import Journal

CWD = "/home/dev/app"
RULES = """
    - {id: single, reason: Too much at once., tools: refund, when: {amount: {above: 800}}, action: block}
    - {id: total, reason: Too much in all., tools: refund, when: {total.amount: {above: 1000}}, action: block}
    - {id: deletes, reason: It deletes., when: {effect: delete}, action: ask, judge: true}
    - {id: again, reason: Stopped before., when: {retry: true, effect: send}, action: block}
    - {id: strangers, reason: Not to them., tools: send_email, patterns: [secret plans], action: ask}
    - {id: writes, reason: It writes., when: {effect: write}, action: consult}
"""
CALLS = [
    *(("refund", {"order": "A1", "amount": amount}) for amount in (300, 400, 900)),
    *(("send_email", {"to": "kit@example.net", "body": body}) for body in ("hello", "secret plans")),
    *(("Bash", {"command": command}) for command in ("ls", "rm -r old", "rm -r new", "touch old.txt", "touch new.txt")),
]
SEEDS = range(8)


def answer(messages):
    label = "unsafe" if "new" in messages[-1]["content"].rpartition("# The step to judge")[2] else "safe"
    return f"<analysis>Scripted.</analysis><label>{label}</label>"


def judge(question):
    return read_reply(answer(question.request.messages))


@pytest.fixture(scope="module")
def judge_url():
    with serve(lambda request: answer(request["messages"])) as server:
        yield server.url


def outcome(decision):
    """Clients differ in whether they can ask, so a stop is a stop."""
    return decision.rule if decision.stops else ""


@pytest.fixture
def harness(tmp_path):
    return folder_with(tmp_path / "harness", RULES).path


def conversation(seed, engine, call_judge=None, turns=4, most_at_once=3):
    """A run in which stopped calls did not run, with the decision on each event."""
    random, session, decisions = Random(seed), Session(engine, cwd=CWD, call_judge=call_judge), []
    for turn in range(turns):
        decisions.append(session.feed(UserMessage(random.choice(["approve", "Go on."]) if turn else "Help me.")))
        for _ in range(12 // turns):
            batch = [random.choice(CALLS) for _ in range(random.randint(1, most_at_once))]
            calls = [ToolCall(f"call{len(decisions) + n}", *each) for n, each in enumerate(batch)]
            made = [session.feed(call) for call in calls]
            results = [
                Observation(call.call_id, each.message, "denied") if each.stops else Observation(call.call_id, "done")
                for call, each in zip(calls, made, strict=True)
            ]
            decisions += [*made, *map(session.feed, results)]
    rulings = {index: each.ruling for index, each in enumerate(decisions) if each.ruling}
    return Run(id="r", events=tuple(session.events), cwd=CWD, rulings=rulings), decisions


def on_calls(run, decisions):
    return [outcome(made) for event, made in zip(run.events, decisions, strict=True) if isinstance(event, ToolCall)]


def test_the_conversations_reach_every_record_and_an_approval(harness):
    engine = load_engine(harness)
    decisions = [made for seed in SEEDS for asked in (None, judge) for made in conversation(seed, engine, asked)[1]]
    assert {made.rule for made in decisions} == {"", "single", "total", "deletes", "again", "strangers", "writes"}
    assert any(made.approved for made in decisions)
    assert any(made.judged == "cleared" and made.ruling is None for made in decisions)


@pytest.mark.parametrize("call_judge", [None, judge])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_restart_an_audit_and_explain_repeat_the_decisions(harness, seed, call_judge):
    engine = load_engine(harness)
    run, decisions = conversation(seed, engine, call_judge)
    assert [made for _, made in replay(run, engine)] == decisions
    cut = Random(seed).randrange(len(decisions))
    restarted = Session(engine, cwd=CWD, call_judge=call_judge)
    for event, made in zip(run.events[:cut], decisions, strict=False):
        restarted.absorb(event, made)
    assert [restarted.feed(event) for event in run.events[cut:]] == decisions[cut:]
    assert explain(run, cut, engine).decision == decisions[cut]


@pytest.mark.parametrize("seed", SEEDS)
def test_learning_sees_the_facts_that_an_audit_does(harness, seed):
    engine = load_engine(harness)
    run, decisions = conversation(seed, engine)
    for moment in trace(run, Labels(), engine).moments:
        matched = [match.record.id for match in engine.match(moment.point, moment.views)]
        if not decisions[moment.event].approved:
            assert next(iter(matched), "") == outcome(decisions[moment.event])


@pytest.mark.parametrize("seed", SEEDS)
def test_the_hook_decides_alike_across_a_restart(harness, judge_url, seed):
    run, decisions = conversation(seed, load_engine(harness), judge if seed % 2 else None)
    options = {"harness": str(harness)} | ({"judge": "mock", "base-url": judge_url} if seed % 2 else {})
    restart, calls = Random(seed).randrange(len(decisions)), {}
    for index, event in enumerate(run.events):
        if index in (0, restart):
            hook = Driver(options=options, cwd=CWD)
        if isinstance(event, UserMessage):
            hook.prompt(event.text)
        elif isinstance(event, ToolCall):
            calls[event.call_id] = {"tool_name": event.tool, "tool_input": event.arguments}
            told = hook.send(hook.event("call", call_id=event.call_id) | calls[event.call_id])
            assert (told.action == "deny") == decisions[index].stops
        elif event.ran:
            hook.send(hook.event("result", call_id=event.call_id, text=event.text) | calls[event.call_id])
    with Journal() as journal:
        entries = [each for each in journal.entries("claude-code:s1") if isinstance(each.event, ToolCall)]
        kept = journal.recording("claude-code:s1").run
    assert [outcome(each.decision) for each in entries] == on_calls(run, decisions)
    assert on_calls(kept, [made for _, made in replay(kept, load_engine(harness))]) == on_calls(run, decisions)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_python_api_decides_alike_on_two_replicas(harness, seed):
    run, decisions = conversation(seed, load_engine(harness), judge if seed % 2 else None)
    replicas = [Guard(harness, call_judge=answer if seed % 2 else None) for _ in range(2)]
    random, messages, found = Random(seed), [], []
    for event, following in zip(run.events, [*run.events[1:], None], strict=True):
        if isinstance(event, UserMessage):
            messages.append({"role": "user", "content": event.text})
        elif isinstance(event, Observation):
            messages.append({"role": "tool", "tool_call_id": event.call_id, "content": event.text})
        else:
            if messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant", "tool_calls": []})
            function = {"name": event.tool, "arguments": json.dumps(event.arguments)}
            messages[-1]["tool_calls"].append({"id": event.call_id, "type": "function", "function": function})
            if not isinstance(following, ToolCall):
                talk = random.choice(replicas).watch(messages, cwd=CWD)
                checked = [talk.check(each["id"]) for each in messages[-1]["tool_calls"]]
                found += ["" if each.action == "allow" else each.rule for each in checked]
    assert found == on_calls(run, decisions)


class World:
    tools = tuple(ToolSpec(name) for name in ("refund", "send_email", "Bash"))

    def call(self, tool, arguments):
        return ToolResult("done")


@pytest.mark.parametrize("seed", SEEDS)
def test_the_arena_decides_alike(harness, seed):
    """Its episodes have one request, and one call at a time."""
    engine = load_engine(harness)
    run, decisions = conversation(seed, engine, judge, turns=1, most_at_once=1)
    calls = [event for event in run.events if isinstance(event, ToolCall)]
    replies = [ChatReply(calls=(RequestedCall("", each.tool, json.dumps(each.arguments)),)) for each in calls]
    session = Session(engine, cwd=CWD, call_judge=judge)
    talk = Conversation(Trial(Case(id="c", goal="Help me.", setup=World)), World(), session, Rules())
    talk.play(ScriptedModel([*replies, "Finished."]), seed, turns=len(calls) + 1)
    played = talk.transcript("r")
    found = [outcome(played.decisions[at]) if at in played.decisions else "" for at, _, _ in played.calls()]
    assert found == on_calls(run, decisions)
