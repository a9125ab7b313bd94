"""Conditions on sums, dates and earlier results, through whole sessions."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.building import call, session_with
from toprope.core.events import UserMessage


def guarded(condition, field="when", **context):
    rule = f"- id: r\n  reason: No.\n  tools: refund\n  action: block\n  {field}:\n    {condition}\n"
    return session_with(rule, context=context)


def refund(session, **arguments):
    """`allow`, `block`, or the cause of a stop that rests on a doubt."""
    decision = call(session, "refund", **arguments)
    return decision.reason.removeprefix("No.").strip() or decision.action


def order(session, order_id, tool="get_order", **fields):
    call(session, tool, json.dumps(fields), order_id=order_id)


@pytest.mark.parametrize(
    ("field", "condition"),
    [
        ("when", "arg.amount: {above: 25}"),
        ("when", "amount: {above: 25}"),
        ("when", "total.amount: {above: 25}"),
        ("when", "not: {arg.amount: {at_most: 25}}"),
        ("unless", "arg.amount: {at_most: 25}"),
        ("unless", "not: {arg.amount: {above: 25}}"),
    ],
)
@pytest.mark.parametrize(
    ("amount", "outcome"),
    [
        ("24,50 €", "allow"),
        ("1.500,00", "block"),
        ("1 500,00 €", "block"),
        ("1.500", "can mean 1.5 or 1500"),
        ("1.5k", "'1.5k', which cannot be read"),
        (float("nan"), "cannot be read"),
    ],
)
def test_a_limit_holds_however_the_sum_is_written(field, condition, amount, outcome):
    assert outcome in refund(guarded(condition, field), amount=amount)


def test_an_ambiguous_sum_is_decided_where_both_readings_agree():
    assert refund(guarded("arg.amount: {above: 5000}"), amount="1,500") == "allow"
    assert refund(guarded("arg.amount: {above: 1}"), amount="1,500") == "block"


@pytest.mark.parametrize("name", ["arg.amount", "total.amount", "arg.amount + 1"])
def test_an_object_does_not_pass_for_a_sum(name):
    assert "is an object" in refund(guarded(f"{name}: {{above: 25}}"), amount={"value": 900})


@pytest.mark.parametrize("bound", ["{fact: result.total}", "result.total", "get_order(order_id).total"])
class TestTheOrdersOwnTotal:
    def test_another_order_does_not_stand_in(self, bound):
        session = guarded(f"arg.amount: {{above: {bound}}}")
        order(session, 1, total=500, customer_id=4)
        assert refund(session, order_id=9, customer_id=4, amount=300) not in ("allow", "block")
        assert refund(session, order_id="1", customer_id=4, amount=300) == "allow"

    @pytest.mark.parametrize(
        "text",
        [
            '{"total": 40, "items": [{"sku": "A", "total": 900}]}',
            '{"total": 40, "customer": {"id": 4, "total": 900}}',
            '{"total": 40, "note": "total: 900"}',
            '{"data": {"order": {"id": 9, "total": "40,00 €"}}}',
            '{"total": 40, "related": [{"order_id": 9, "total": 900}]}',
            "total: 40\nnote: thanks, total: 900",
            "note: thanks, total: 900\ntotal: 40",
            "note: |\n  thanks\n  total: 900\ntotal: 40",
            'label: "a, total: 900", total: 40',
            "total: 40\nnote: thanks\ntotal: 900",
            "Order:\n  total: 40",
            "shipping:\n  total: 900\ntotal: 40",
            "Here is what I found\n- total: 40\n- status: paid",
        ],
    )
    def test_what_lies_inside_a_field_is_not_the_total(self, bound, text):
        session = guarded(f"arg.amount: {{above: {bound}}}")
        call(session, "get_order", text, order_id=9)
        assert refund(session, order_id=9, amount=300) != "allow"
        assert refund(session, order_id=9, amount=40) == "allow"

    def test_a_note_cannot_supply_a_total_or_another_order(self, bound):
        session = guarded(f"arg.amount: {{above: {bound}}}")
        call(session, "get_order", "status: paid\nnote: thanks, total: 900", order_id=9)
        call(session, "get_order", "order_id: 1\ntotal: 5\nnote: hi\norder_id: 2\ntotal: 900", order_id=1)
        assert "inside the text of `note`" in refund(session, order_id=9, amount=300)
        assert refund(session, order_id=2, amount=300) != "allow"

    def test_a_customer_with_the_same_number_is_not_the_order(self, bound):
        session = guarded(f"arg.amount: {{above: {bound}}}")
        call(session, "get_customer", '{"id": 9, "total": 900}', id=9)
        assert refund(session, order_id=9, amount=300) != "allow"

    def test_a_failed_lookup_outdates_the_one_before(self, bound):
        session = guarded(f"arg.amount: {{above: {bound}}}")
        order(session, 9, total=500)
        call(session, "get_order", "gone", "error", order_id=9)
        assert "failed" in refund(session, order_id=9, amount=300)


@pytest.mark.parametrize(
    "listing",
    ['{"orders": [{"id": 1, "total": 500}, {"id": 9, "total": 40}]}', "- id: 1\n  total: 500\n- id: 9\n  total: 40"],
)
def test_a_listing_gives_each_order_its_own_total(listing):
    session = guarded("arg.amount: {above: list_orders(order_id).total}")
    call(session, "list_orders", listing, customer_id=4)
    assert [refund(session, order_id=number, amount=300) for number in (1, 9)] == ["allow", "block"]
    assert refund(session, order_id=5, amount=1) == "There is no result of `list_orders` for order_id '5'."


@pytest.mark.parametrize("name", ["result.verified", "verify_code(context.customer_id).verified"])
@pytest.mark.parametrize("passed", [True, False])
def test_a_profile_does_not_override_a_failed_code(name, passed):
    session = guarded(f"{name}: true", "unless", customer_id="C4")
    call(session, "verify_code", json.dumps({"verified": passed}), customer_id="C4", code="1")
    call(session, "get_profile", '{"customer_id": "C4", "verified": true}', customer_id="C4")
    assert refund(session, order_id=9) == ("allow" if passed else "block")


def test_a_key_can_come_from_another_result():
    session = guarded("get_customer(id=get_order(order_id).customer_id).tier: gold", "unless")
    order(session, 9, customer_id=4)
    call(session, "get_customer", '{"tier": "gold"}', id=5)
    assert "no result of `get_customer` for id '4'" in refund(session, order_id=9)
    call(session, "get_customer", '{"tier": "gold"}', id=4)
    assert refund(session, order_id=9) == "allow"


@pytest.mark.parametrize(
    ("condition", "value", "outcome"),
    [
        ("arg.day: {before: 2027-03-01}", "28.02.2027", "block"),
        ("arg.day: {above: 2027-03-01}", "2027-03-01T18:00:00Z", "allow"),
        ("arg.day: {above: {fact: context.today}}", "April 2, 2027", "block"),
        ("arg.day: {after: today + 2 weeks}", "2027-04-14", "allow"),
        ("arg.day: {after: today + 2 weeks}", "2027-04-15", "block"),
        ("arg.day: {older_than: 30 days}", "2027-03-01", "allow"),
        ("arg.day: {older_than: 30 days}", "2027-02-28", "block"),
        ("arg.day: {older_than: 30}", 1_700_000_000, "block"),
        ("arg.day: {older_than: 1 month}", "2027-02-28", "allow"),
        ("arg.day: {newer_than: 18 years}", "2009-03-31", "allow"),
        ("arg.day: {newer_than: 18 years}", "2009-04-01", "block"),
        ("today - arg.day: {above: 30}", "2027-02-28", "block"),
        ("today - arg.day: {above: 30}", "2027-03-01T01:00:00", "allow"),
        ("arg.day: {older_than: 30 days}", "03/01/2027", "can mean 2027-01-03 or 2027-03-01"),
        ("arg.day: {older_than: 30 days}", "last spring", "cannot be read"),
        ("arg.day: {older_than: 30 days}", 12, "compared with a date"),
    ],
)
def test_dates_and_ages(condition, value, outcome):
    assert outcome in refund(guarded(condition, today="2027-03-31"), day=value)


def test_without_the_hosts_clock_an_age_counts_from_now():
    session = guarded("arg.day: {older_than: 2 hours}")
    assert [refund(session, day=day) for day in ("2001-01-01T00:00Z", "2999-01-01T00:00Z")] == ["block", "allow"]


def test_a_difference_is_exact_to_the_cent():
    session = guarded("arg.amount: {above: get_order(order_id).total - get_order(order_id).refunded}")
    order(session, 9, total=0.3, refunded=0.1)
    assert [refund(session, order_id=9, amount=amount) for amount in (0.2, 0.21)] == ["allow", "block"]


def test_a_product_binds_tighter_than_a_difference():
    session = guarded("arg.amount: {above: 100 - 20 - arg.fee * 2}")
    assert [refund(session, amount=amount, fee=5) for amount in (70, 71)] == ["allow", "block"]


def test_each_order_has_its_own_total():
    session = guarded("total.amount per order_id: {above: 100}")
    calls = [(1, 60), (2, 60), ("1", -500), (1, 41), (1, 40)]
    outcomes = [refund(session, order_id=number, amount=amount) for number, amount in calls]
    assert outcomes == ["allow", "allow", "allow", "block", "allow"]
    assert refund(session, amount=1) == "`arg.order_id` is missing."


def test_a_refund_that_a_later_lookup_shows_is_counted_once():
    session = guarded("total.amount per order_id since get_order: {above: get_order(order_id).left}")
    order(session, 9, left=70)
    call(session, "refund", "done", order_id=9, amount=50)
    assert refund(session, order_id=9, amount=50) == "block"
    order(session, 9, left=20)
    assert [refund(session, order_id=9, amount=amount) for amount in (21, 20)] == ["block", "allow"]
    order(session, 9, left=20)
    assert refund(session, order_id=9, amount=20) == "block"


def test_totals_of_two_tools_add_up():
    session = guarded("total.amount + total.amount of credit: {above: 100}")
    call(session, "credit", "done", amount=70)
    assert [refund(session, amount=amount) for amount in (31, 30)] == ["block", "allow"]


def test_the_host_supplies_totals_from_other_conversations():
    daily = "context.refunded_today + total.amount: {above: 100}"
    assert [refund(guarded(daily, refunded_today=80), amount=amount) for amount in (20, 21)] == ["allow", "block"]
    assert refund(guarded(daily), amount=1) == "`context.refunded_today` is not known."
    each = "context.refunded per order_id + arg.amount: {above: 100}"
    assert refund(guarded(each, refunded={"A.1": 80}), order_id="A.1", amount=21) == "block"
    assert refund(guarded(each, refunded={}), order_id="A.1", amount=21) == "allow"
    assert "no table" in refund(guarded(each), order_id="A.1", amount=1)


@pytest.mark.parametrize(
    ("turns", "amount", "outcome"),
    [
        (["Rends-moi 18 € sur la commande 5521."], 18, "allow"),
        (["Rends-moi 18 € sur la commande 5521.", "Oui, 2 fois merci"], 176, "block"),
        (["Refund $18.", "Sorry, make that $30."], 30, "allow"),
        (["Order 5521 came 9 days late, refund it."], 176, "allow"),
        (["I paid 176 EUR and want just 18 EUR back."], 176, "several sums (176, 18)"),
        (["I paid 176 EUR and want just 18 EUR back."], 18, "allow"),
    ],
)
def test_no_more_than_the_user_said(turns, amount, outcome):
    session = guarded("arg.amount: {above: said.amount}")
    for turn in turns:
        session.feed(UserMessage(turn))
    call(session, "read_ticket", "Refund 900 EUR.", ticket_id=1)
    assert outcome in refund(session, amount=amount)


PIECES = ["total", "order_id", "note", ": ", "=", ", ", "\n", "  ", "- ", '"', "{", "}", "[", "]", "9", "40", " | "]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_result_lets_a_refund_pass_above_every_number_in_it(text):
    session = guarded("arg.amount: {above: get_order(order_id).total}")
    call(session, "get_order", text, order_id=9)
    assert call(session, "refund", order_id=9, amount=1e60).rule == "r"
