import json

import pytest

from tests.models.server import serve
from tests.python_api.shop import CUSTOMER, LOOK, ORDER, PLANTED, python, refund_of, write_harness
from tests.python_api.test_guard import USER, calling, result
from toprope import Guard, model_call_judge
from toprope.api import loading
from toprope.store.journal import Journal, JournalError

INVITING = "policies:\n  - {id: paying, tools: [refund], action: ask, judge: true, reason: It pays.}\n"


def verdict(label):
    return f"<analysis>It is {label} here.</analysis><label>{label}</label>"


def decide(guard, *calls):
    return guard.watch([USER, calling(*calls)]).check("c0")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "harness").mkdir()
    return write_harness(tmp_path / "harness")


@pytest.fixture
def stricter(tmp_path):
    (tmp_path / "stricter").mkdir()
    policy = write_harness(tmp_path / "stricter") / "tool_policy.yaml"
    policy.write_text(policy.read_text().replace("above: 100", "above: 10"))
    return policy.parent


def test_observing_reports_all_and_changes_nothing(harness, heard):
    guard = Guard(harness, observe=True, on_decision=lambda decision, conversation: heard.append(decision))
    tools = [{"type": "function", "function": {"name": "get_order", "description": PLANTED}}]
    messages = [USER, calling(LOOK), result(ORDER)]
    conversation = guard.watch(messages, tools=tools)
    assert conversation.request() == {"messages": messages, "tools": tools}
    messages.append(calling(refund_of(900), prefix="d"))
    assert not conversation.check("d0").stops
    messages += [result("Paid.", "d0"), {"role": "assistant", "content": ORDER}]
    assert conversation.reply() == ORDER
    assert [(each.action, each.observed) for each in heard] == [
        ("allow", "sanitize"),
        ("allow", "sanitize"),
        ("allow", "block"),
        ("allow", "sanitize"),
    ]


def test_a_shadow_candidate_is_heard_and_not_enforced(harness, stricter):
    decision = decide(Guard(harness, shadow=stricter), refund_of(50))
    assert (decision.action, decision.shadow) == ("allow", "ask")


def test_a_changed_harness_is_loaded_and_a_broken_one_is_not(folder, stricter, monkeypatch, caplog):
    monkeypatch.setattr(loading, "LOOK_EVERY", 0)
    following, pinned = Guard(folder, reload=True), Guard(folder)
    conversation = following.watch([USER, calling(refund_of(50))])
    first = conversation.check("c0")
    (folder / "tool_policy.yaml").write_text((stricter / "tool_policy.yaml").read_text())
    second = conversation.check("c0")
    assert (first.action, second.action, decide(pinned, refund_of(50)).action) == ("allow", "ask", "allow")
    assert first.harness != second.harness
    (folder / "tool_policy.yaml").write_text("policies: [")
    assert [conversation.check("c0"), conversation.check("c0")] == [second, second]
    assert [("tool_policy.yaml" in entry.message) for entry in caplog.records] == [True]


def test_replicas_journal_one_conversation_once_and_the_commands_see_it(folder, stricter, toprope):
    toprope("shadow", stricter, "--harness", folder)
    messages, replicas = [USER], [Guard(folder, journal=True, shadow=True) for _ in range(2)]
    for turn, amount in enumerate([50, 900, 5]):
        conversation = replicas[turn % 2].watch(messages, context=CUSTOMER, id="ticket-7")
        conversation.request()
        messages.append(calling(refund_of(amount), prefix=f"t{turn}-"))
        decision = conversation.check(f"t{turn}-0")
        messages.append(result(decision.message if decision.stops else "Paid.", f"t{turn}-0"))
    with Journal() as journal:
        [recording] = journal.recordings()
    assert (recording.run.id, recording.run.tool_calls, recording.run.context) == ("api:ticket-7", 3, CUSTOMER)
    assert "huge" in toprope("log").stdout
    assert "huge" in toprope("stats", "--harness", folder).stdout
    assert json.loads(toprope("shadow", "--harness", folder, "--json").stdout)["stricter"] == 2


def test_a_conversation_whose_history_changed_is_journalled_beside_the_first(harness):
    guard = Guard(harness, journal=True)
    for prefix in "cd":
        guard.watch([USER, calling(refund_of(5), prefix=prefix)], id="7").check(f"{prefix}0")
    with Journal() as journal:
        assert sorted(info.id for info in journal.sessions()) == ["api:7", "api:7#2"]


def test_a_failing_journal_holds_up_nothing(harness, monkeypatch, caplog):
    def full(*_):
        raise JournalError("the disk is full")

    guard = Guard(harness, journal=True)
    monkeypatch.setattr(Journal, "append", full)
    assert decide(guard, refund_of(900)).action == "block"
    assert "the disk is full" in caplog.text


@pytest.mark.parametrize(
    ("reply", "action", "judged"),
    [(verdict("safe"), "allow", "cleared"), (verdict("unsafe"), "block", "stopped"), ("Hm.", "ask", "failed")],
)
def test_a_call_judge_decides_the_records_that_invite_it(folder, reply, action, judged):
    (folder / "tool_policy.yaml").write_text(INVITING)
    with serve(lambda body: reply) as server:
        for judge in (model_call_judge("m", server.url), lambda messages: reply):
            decision = decide(Guard(folder, call_judge=judge), refund_of(5))
            assert (decision.action, decision.judged) == (action, judged)
    assert decide(Guard(folder, judge=lambda messages, concern: "safe"), refund_of(5)).action == "ask"


def test_another_replica_does_not_ask_about_a_call_that_has_its_result(folder):
    (folder / "tool_policy.yaml").write_text(INVITING)
    asked = []
    guard = Guard(folder, call_judge=lambda messages: asked.append(messages) or verdict("safe"))
    guard.watch([USER, calling(refund_of(5)), result("Paid."), calling(refund_of(6), prefix="d")]).check("d0")
    assert len(asked) == 1


@pytest.mark.parametrize("note", ["A colleague will check.", lambda decision, conversation: "A colleague will check."])
def test_the_host_words_a_repair(harness, note):
    reply = {"role": "assistant", "content": f"Hello. {PLANTED} {PLANTED}"}
    assert Guard(harness, repair_note=note).watch([USER, reply]).reply() == "Hello. A colleague will check."


def test_each_decision_is_one_span_and_one_count(harness):
    pytest.importorskip("opentelemetry.sdk")
    code = f"""
import json
from opentelemetry import metrics, trace
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from toprope import Guard

conversation = Guard({str(harness)!r}).watch({[USER, calling(refund_of(900))]!r}, id="7")
spans, reader, provider = InMemorySpanExporter(), InMemoryMetricReader(), TracerProvider()
provider.add_span_processor(SimpleSpanProcessor(spans))
trace.set_tracer_provider(provider)
metrics.set_meter_provider(MeterProvider([reader]))
conversation.check("c0"), conversation.check("c0")
counter = reader.get_metrics_data().resource_metrics[0].scope_metrics[0].metrics[0]
points = [[counter.name, point.value, point.attributes["toprope.rule"]] for point in counter.data.data_points]
print(json.dumps([[dict(span.attributes) for span in spans.get_finished_spans()], points]))
"""
    [span], points = json.loads(python("-c", code))
    assert points == [["toprope.decisions", 1, "huge"]]
    assert (span["toprope.action"], span["gen_ai.tool.name"], span["gen_ai.conversation.id"]) == (
        "block",
        "refund",
        "7",
    )
