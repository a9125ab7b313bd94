import pytest

from tests.building import harness_with
from toprope.harness.presets import preset
from toprope.runtime.checks import conflicts, failed_examples


def test_the_seed_passes_its_own_checks():
    assert failed_examples(preset("seed")) + conflicts(preset("seed")) == []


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
        ("tools: x, action: ask", "when: {effect: pay}, unless: {effect: [pay, send]}, action: ask", "never applies"),
    ],
)
def test_conflicts(first, second, expected):
    found = conflicts(harness_with(f"- {{id: a, reason: r, {first}}}\n- {{id: b, reason: r, {second}}}"))
    assert [(c.record, c.message[: len(expected or "")]) for c in found] == ([("b", expected)] if expected else [])
