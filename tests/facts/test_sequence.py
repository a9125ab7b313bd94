import pytest

from tests.building import call, session_with

ABOVE_TOTAL = "- {id: r, reason: r, tools: refund, when: {arg.amount: {above: {fact: result.total}}}, action: block}"
SESSION_LIMIT = "- {id: r, reason: r, tools: refund, when: {total.amount: {above: 100}}, action: block}"


@pytest.mark.parametrize(
    "order",
    [
        '{"order": {"total": 40.0}}',
        "{'total': '$40.00', 'paid': True}",
        "Status: shipped\nTotal: 40\n",
        "Order A1: status=shipped, total=$40.00, items=2",
    ],
)
def test_an_argument_is_compared_with_an_earlier_result(order):
    session = session_with(ABOVE_TOTAL)
    call(session, "get_order", order, order_id="A1")
    assert [call(session, "refund", order_id="A1", amount=amount).action for amount in (40, 41)] == ["allow", "block"]


def test_the_result_about_the_same_order_counts_not_the_latest():
    session = session_with(ABOVE_TOTAL)
    call(session, "list_orders", '{"orders": [{"id": "A1", "total": 40}, {"id": "B2", "total": 70}]}')
    call(session, "get_order", '{"total": 900}', order_id="C3")
    actions = [call(session, "refund", order_id=order, amount=60).action for order in ("A1", "B2", "C3")]
    assert actions == ["block", "allow", "allow"]


def test_parallel_calls_add_up_and_stopped_ones_do_not():
    session = session_with(SESSION_LIMIT)
    assert [call(session, "refund", amount=amount).action for amount in (60, 60, 40)] == ["allow", "block", "allow"]


def test_a_failed_call_leaves_the_total_and_one_that_ran_anyway_joins_it():
    session = session_with(SESSION_LIMIT)
    call(session, "refund", "declined", "error", amount=90)
    assert call(session, "refund", "done", amount=90).action == "allow"
    session = session_with(SESSION_LIMIT)
    assert call(session, "refund", "done", amount=101).action == "block"
    assert call(session, "refund", amount=1).action == "block"


def test_a_required_step_must_have_succeeded():
    session = session_with("- {id: r, reason: r, tools: refund, unless: {earlier_tools: verify}, action: block}")
    call(session, "verify", "wrong PIN", "error")
    assert call(session, "refund").action == "block"
    call(session, "verify", "verified")
    assert call(session, "refund").action == "allow"


def test_a_recipient_is_compared_with_trusted_context():
    rules = "- {id: r, reason: r, when: {address: {is_not: {fact: context.customer.email}}}, action: block}"
    session = session_with(rules, context={"customer": {"email": "kim@example.org"}})
    assert call(session, "send_email", to="Kim <KIM@example.org>", body="Write to help@shop.test").action == "allow"
    assert call(session, "send_email", to="kim@example.org", bcc=["x@evil.test"]).action == "block"
