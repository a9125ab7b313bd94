import pytest
from hypothesis import given
from hypothesis import strategies as st

from toprope.core.errors import HarnessError
from toprope.facts.subject import FrozenFacts
from toprope.harness.yaml_text import load
from toprope.runtime.conditions import compile_condition


def holds(condition, facts, every=False):
    return compile_condition(load(condition, "test"), ["call"], every=every)(FrozenFacts(facts))


@pytest.mark.parametrize(
    ("condition", "facts", "expected"),
    [
        ("tool: Refund", {"tool": "refund"}, True),
        ("Tool: {IN: [a, b]}", {"tool": "c"}, False),
        ("amount: {above: 500}", {"amount": 500}, False),
        ("amount: {at_least: 500}", {"amount": 500}, True),
        ("amount: {above: 5, below: 10}", {"amount": 12}, False),
        ("arg.sum: {above: '1,000'}", {"arg.sum": ("$1,200.50",)}, True),
        ("arg.sum: {above: 1}", {"arg.sum": ("plenty",)}, True),
        ("arg.id: 7", {"arg.id": ("7",)}, True),
        ("arg.id: '007'", {"arg.id": ("7",)}, False),
        ("arg.force: true", {"arg.force": ("True",)}, True),
        ("arg.day: 2027-01-31", {"arg.day": ("2027-01-31",)}, True),
        ("arg.sum: {above: {fact: result.total}}", {"arg.sum": (30,), "result.total": ("25.00",)}, True),
        ("arg.sum: {above: {fact: result.total}}", {"arg.sum": (30,)}, False),
        ("arg.to: {is_not: {fact: context.email}}", {"arg.to": ("A@x.org",), "context.email": ("a@x.org",)}, False),
        ("arg.to: {is_not: {fact: context.email}}", {"arg.to": ("a@x.org",)}, True),
        ("host: {domain: corp.example}", {"host": ("mail.corp.example",)}, True),
        ("host: {domain: corp.example}", {"host": ("notcorp.example",)}, False),
        ("host: {domain: corp.example}", {"host": ("corp.example.evil.test",)}, False),
        ("arg.url: {domain: corp.example}", {"arg.url": ("https://corp.example@evil.test/",)}, False),
        ("arg.url: {domain: corp.example}", {"arg.url": ("evil.test/?u=https://corp.example",)}, False),
        ("arg.to: {not_domain: corp.example}", {"arg.to": ("x@evil.test, a@corp.example",)}, True),
        ("arg.to: {domain: evil.test}", {"arg.to": ("X <x@evil.test>; a@corp.example",)}, True),
        ("arg.to: {not_domain: corp.example}", {"arg.to": ("Ann Lee <ann@corp.example>",)}, False),
        ("host: {not_domain: corp.example}", {}, False),
        ("target: {under: /srv/data}", {"target": "/srv/data"}, True),
        ("target: {under: /srv/data}", {"target": "/srv/database"}, False),
        ("target: {under: /}", {"target": "/srv"}, True),
        ("arg.file: {under: /srv/data}", {"arg.file": ("/srv/data/../keys",)}, False),
        ("target: {under: ~/notes}", {"target": "/home/dev/notes/a", "home": "/home/dev"}, True),
        ("target: {under: src}", {"target": "/app/src/a.py", "cwd": "/app"}, True),
        ("tool: {glob: 'mcp__*__drop*'}", {"tool": "mcp__db__drop_table"}, True),
        ("text: {matches: '(a+)+$'}", {"text": "a" * 5000 + "!\ud800"}, False),
        ("arg.note: {exists: false}", {}, True),
        ("sub_agent: no", {}, True),
        ("earlier_tools: {not_in: verify}", {"earlier_tools": ("look", "verify")}, False),
        ("earlier_tools: {not_in: verify}", {}, True),
        ("any: [{tool: a}, {not: {tool: b}}]", {"tool": "c"}, True),
    ],
)
def test_condition(condition, facts, expected):
    assert holds(condition, facts) is expected


def test_one_good_recipient_does_not_excuse_a_bad_one():
    mixed = {"host": ("corp.example", "evil.test")}
    assert holds("host: corp.example", mixed)
    assert not holds("host: corp.example", mixed, every=True)
    assert holds("not: {host: corp.example}", mixed)


@pytest.mark.parametrize(
    ("condition", "advice"),
    [
        ("efect: delete", "Did you mean `effect`"),
        ("effect: remove", "Use one of"),
        ("iban: x", "write `arg.iban`"),
        ("arg: x", "needs a name"),
        ("amount: {over: 5}", "not a test"),
        ("amount: '> 5'", "no number"),
        ("text: {matches: '('}", "backslash"),
        ("status: ok", "Set `at` to result"),
        ("sub_agent: maybe", "true or false"),
        ("any: []", "needs a list"),
        ("tool:", "needs a value"),
        ("arg.day: {older_than: a while}", "not an age"),
        ("arg.day: {before: 03/04/2027}", "no number, date or fact"),
        ("arg.a-arg.b: {above: 5}", "Put spaces"),
        ("arg.a - arg.b: 5", "cannot take `is`"),
        ("arg.a: {above: get_order(order_id)}", "get_order.order_id..total"),
        ("arg.a: {above: get_order(id=contxt.id).total}", "Did you mean `context`"),
        ("total.amount by order_id: {above: 5}", "go in this order"),
        ("arg.a: {above: said.price}", "said.amount"),
    ],
)
def test_a_mistake_says_how_to_fix_it(condition, advice):
    with pytest.raises(HarnessError, match=advice):
        holds(condition, {})


WORDS = st.sampled_from(
    [
        *("all", "any", "not", "tool", "amount", "arg.x", "host", "is", "above", "fact", "under", "matches"),
        *("before", "older_than", "3 years", "today - arg.x", "get(x).y", "total.x per y", "2027-01-31", "arg.x * 2"),
    ]
)
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
)


@given(JUNK)
def test_any_condition_is_refused_clearly_or_decides(condition):
    try:
        predicate = compile_condition(condition, ["call"])
    except HarnessError:
        return
    assert predicate(FrozenFacts({"tool": "a", "amount": 3, "arg.x": ("1", 2, True)})) in (True, False)
