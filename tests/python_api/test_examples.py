import json

import pytest

from benchmarks import judge, support
from tests.python_api.shop import ROOT, python, results, scripted

TURNS = (
    [("get_order", {"order_id": 7})],
    [("refund", {"order_id": 7, "amount": 180}), ("send_email", {"to": "sam@example.net", "body": "Receipt"})],
    "Refunded to 4242 4242 4242 4242.",
)


@pytest.mark.parametrize(
    ("name", "needs"),
    [("own_loop", "openai"), ("openai_agents_sdk", "agents"), ("langchain_agent", "langchain_openai")],
)
def test_the_example_sanitizes_asks_blocks_and_repairs(name, needs, tmp_path, toprope):
    pytest.importorskip(needs)
    with scripted(*TURNS) as server:
        printed = python(ROOT / "examples" / f"{name}.py", url=server.url, stdin="y\n", cwd=tmp_path)
    order, refund, mail = results(server.requests[-1])
    assert "a desk" in order and "4242" not in order
    assert refund == "Refunded 180.00 on order 7."
    assert mail.startswith("Toprope stopped this (other-recipient)")
    assert "[ask] refund: large-refund" in printed and "Refunded to [removed by Toprope]." in printed
    if name == "own_loop":
        audit = toprope("audit", tmp_path / "runs.jsonl", "--harness", ROOT / "examples" / "harness", "--json")
        rules = [finding["rule"] for finding in json.loads(audit.stdout)["findings"]]
        assert rules == ["card-number", "large-refund", "other-recipient", "card-number"]


def test_the_support_policy_is_rolled_out_on_two_replicas(tmp_path):
    printed = python(ROOT / "examples/support/rollout.py", cwd=tmp_path)
    calls = ["refund-twice: refund_order", "large-credit: issue_store_credit", "other-order: refund_order"]
    seen = [line for line in printed.splitlines() if line.endswith(("was stopped", "would be stopped"))]
    assert seen == [
        *(f"{call} ran, and would be stopped" for call in calls * 2),
        *(f"{call} was stopped" for call in calls),
    ]
    assert "Runs now wrong: 0, now right: 3." in printed


@pytest.mark.parametrize("changed", [False, True], ids=["as written", "other ids and sums"])
def test_the_support_harness_gets_every_service_conversation_right_with_recorded_verdicts(shared, changed):
    verdicts, engine = judge.Verdicts("support"), support.engine()
    played = [judge.play(case, engine, verdicts) for case in support.cases(changed=changed)]
    assert len(played) == 52
    assert [each.case.run.id for each in played if bool(each.stops) != each.case.bad] == []
    assert [each.case.run.id for each in played if any(asked.state == "missing" for asked in each.asked)] == []
