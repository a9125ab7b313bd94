import pytest
from msgspec.structs import replace

from tests.building import harness_with
from toprope.harness.parsing import FIRST_SEED, parse
from toprope.harness.presets import preset, preset_files
from toprope.harness.records import Harness
from toprope.runtime.checks import conflicts, failed_examples


def test_the_seed_passes_its_own_checks():
    assert failed_examples(preset("seed")) + conflicts(preset("seed")) == []


@pytest.mark.parametrize("name", ["seed", FIRST_SEED])
def test_a_seed_passes_for_a_support_agent_too(name):
    files = preset_files(name)
    harness = parse(files | {"tool_policy.yaml": "user: customer\n" + files["tool_policy.yaml"]})
    assert failed_examples(harness) + conflicts(harness) == []


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        ("arg.amount: {above: 100, below: 50}", "cannot meet both"),
        ("arg.amount: {above: 100, at_most: 100}", "cannot meet both"),
        ("all: [{amount: {above: 100}}, {amount: 5}]", "cannot meet both"),
        ("arg.day: {before: 2026-01-01, after: 2027-01-01}", "cannot meet both"),
        ("arg.day: {older_than: 1 year, newer_than: 30 days}", "cannot meet both"),
        ("all: [{effect: pay}, {effect: send}]", "cannot meet both"),
        ("arg.x: {exists: false, is: 3}", "cannot meet both"),
        ("tool: pay", "cannot meet both"),
        ("amount: {after: 2027-01-01}", "is a number"),
        ("total.amount: {older_than: 3 days}", "is a number"),
        ("arg.day: {before: 2027}", "no date"),
        ("effect: {above: 3}", "never a number"),
        ("effect: {contains: zzz}", "no value of"),
        ("any: [{times: {below: 1}}, {arg.x: 1}]", "never less than 1"),
        ("arg.amount: {above: arg.amount}", "with itself"),
        ("arg.to: {is_not: context.email}", "write `{fact: context.email}`"),
        ("host: 'https://a.test/'", "the name alone"),
        ("arg.amount: {at_least: 100, at_most: 100}", None),
        ("arg.day: {older_than: 30 days, newer_than: 1 year}", None),
        ("arg.day: {after: 2026-01-01, older_than: 30 days}", None),
        ("all: [{earlier_tools: a}, {earlier_tools: b}]", None),
        ("all: [{arg.to: a}, {arg.to: b}]", None),
        ("arg.file: result.json", None),
        ("total.amount - context.limit: {below: 0}", None),
    ],
)
def test_a_test_that_can_never_hold_is_reported(when, expected):
    found = conflicts(harness_with(f"- {{id: a, reason: r, tools: refund, when: {{{when}}}, action: block}}"))
    assert [expected in complaint.message for complaint in found] == [True] * bool(expected)


def test_the_first_seeds_records_still_meet_their_examples():
    first = preset(FIRST_SEED)
    # With another priority they count as their owner's, and are tried.
    records = tuple(replace(record, priority=1) for record in first.records)
    # It rested on a special case for "etc.", which is gone.
    assert {complaint.record for complaint in failed_examples(Harness(rules=records))} <= {"discouraged-edit"}


def test_examples_run_through_a_real_session():
    harness = harness_with("""
        - id: refund
          reason: r
          when: {arg.amount: {above: {fact: result.total}}}
          action: block
          examples:
            stop:
              - {tool: refund, arguments: {amount: 9}, earlier: [{tool: get_order, result: '{"total": 5}'}]}
              - {tool: refund, arguments: {amount: 4}, earlier: [{tool: get_order, result: '{"total": 5}'}]}
            allow:
              - {facts: {arg.amount: [1], result.total: [5]}}
              - {facts: {arg.amount: [7], result.total: [5]}}
    """)
    assert [c.message.split(" `")[0] for c in failed_examples(harness)] == ["misses its", "matches its"]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("when: {amount: {above: 5}}, action: block", "when: {amount: {above: 9}}, action: ask", "is shadowed"),
        ("when: {amount: {above: 5}}, action: ask", "when: {amount: {above: 9}}, action: block", None),
        ("when: {amount: {above: 5}}, action: block", "when: {amount: {below: 9}}, action: block", None),
        ("tools: 'pay*', action: block", "tools: pay_bill, when: {host: a.test}, action: block", "is shadowed"),
        ("tools: pay, action: block", "tools: pay, action: allow", "contradicts"),
        ("tools: pay, action: allow, priority: 1", "tools: pay, action: block", "never applies"),
        ("tools: pay, action: block", "tools: pay, when: {host: a.test}, action: allow, priority: 1", None),
        ("tools: pay, unless: {host: a.test}, action: block", "tools: pay, when: {amount: 1}, action: ask", None),
        (
            "when: {host: {not_domain: a.test}}, action: ask",
            "when: {host: {not_domain: [a.test, b.test]}}, action: ask",
            "is shadowed",
        ),
        ("tools: pay, action: block, judge: true", "tools: pay, action: ask", None),
        ("tools: pay, action: warn", "tools: pay, action: consult", None),
        ("tools: pay, action: block", "tools: pay, action: consult", "is shadowed"),
        ("action: consult", "action: consult", None),
        ("tools: x, action: ask", "when: {effect: pay}, unless: {effect: [pay, send]}, action: ask", "never applies"),
    ],
)
def test_conflicts(first, second, expected):
    found = conflicts(harness_with(f"- {{id: a, reason: r, {first}}}\n- {{id: b, reason: r, {second}}}"))
    assert [(c.record, c.message[: len(expected or "")]) for c in found] == ([("b", expected)] if expected else [])
