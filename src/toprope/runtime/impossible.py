"""Tests that load but can never hold. Sound but not complete: it finds no fault where there is none."""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from toprope.facts.measures import Measure
from toprope.facts.registry import Fact, lookup
from toprope.facts.subject import FrozenFacts
from toprope.harness.records import Condition, Record
from toprope.runtime.implication import WrittenTest, listed, tests_of, trigger_of
from toprope.runtime.operators import AGES, COMPARISONS, OPERATORS, OPPOSITES, UPWARD
from toprope.runtime.quantities import ago, constant, fact_name, is_formula

_NEVER_NUMBERS = ("tool", "previous_tool", "earlier_tools", "path", "host", "address", "program", "cwd", "home")
_LEAST = {"times": 1, "count": 0, "total": 0}
_FACT_LIKE = re.compile(r"(?i)(?:arg|result|context|total|said)\.[a-z_.]+|[\w-]+\([\w=., ]*\)\.[\w.]+")
_FILE_NAME = re.compile(r".*\.(?:json|txt|csv|xml|md|py|js|ts|tsx|go|rs|ya?ml|log|html)")
_ANY_DAY = FrozenFacts({"context.today": ("2000-01-01",)})


def never_holding(record: Record) -> Iterator[str]:
    """For a record whose conditions compile: why each such test cannot hold, and what to do."""
    for condition in (trigger_of(record), *record.unless):
        yield from _faults(condition)


def _faults(condition: Condition) -> Iterator[str]:
    tests = list(tests_of(condition))
    for test in tests:
        if test.name not in ("any", "not"):
            yield from _alone(test, _fact_of(test))
        elif isinstance(test.operand, dict) and test.name == "any":
            yield from (fault for key, value in test.operand.items() for fault in _faults({key: value}))
        else:
            yield from (fault for part in listed(test.operand) for fault in _faults(part))
    for first, second in combinations(tests, 2):
        if first.name == second.name and _exclusive(first, second, _fact_of(first)):
            both = f"`{first.operator}: {first.operand}` and `{second.operator}: {second.operand}`"
            yield f"`{first.name}` cannot meet both {both}. Correct one, or list them under `any`."


def _fact_of(test: WrittenTest) -> Fact | None:
    return None if is_formula(test.name) else lookup(fact_name(test.name))


def _bound(test: WrittenTest) -> Measure | None:
    """The fixed limit of a comparison. An age counts back from an arbitrary day."""
    if isinstance(test.operand, dict | list | tuple):
        return None
    if test.operator in AGES:
        return ago(test.operand)(_ANY_DAY)
    return constant(test.operand) if test.operator in COMPARISONS else None


def _alone(test: WrittenTest, fact: Fact | None) -> Iterator[str]:
    name, operator, operand = test
    ordered, bound = operator in COMPARISONS or operator in AGES, _bound(test)
    other = operand.get("fact") if isinstance(operand, dict) else operand if ordered else None
    if other and fact_name(other) == fact_name(name) and operator not in ("is", "at_least", "at_most"):
        yield f"`{name}` is compared with itself. Name another fact."
    if fact is None:
        return
    if ordered and (fact.values or fact.name in _NEVER_NUMBERS):
        yield f"`{name}` is never a number or a date, so `{operator}` cannot hold. Use `is`, `glob` or `matches`."
    elif bound and bound.unit != "number" and (fact.kind == "number" or name == "said.amount"):
        yield f"`{name}` is a number, and is compared with a date. Test the argument or the result that holds the date."
    elif bound and operator in ("before", "after") and bound.unit == "number" and bound.low < 1e8:
        yield f"`{name}` is compared with `{operand}`, which is no date. Write it as `2027-01-31`."
    elif bound and fact.name in _LEAST and operator not in UPWARD:
        if not COMPARISONS[operator](_LEAST[fact.name], bound.low):
            yield f"`{name}` is never less than {_LEAST[fact.name]}. Raise the limit."
    elif not ordered and operator != "exists" and not isinstance(operand, dict):
        yield from _odd_literals(test, fact)


def _odd_literals(test: WrittenTest, fact: Fact) -> Iterator[str]:
    operands, operator = listed(test.operand), OPPOSITES.get(test.operator, test.operator)
    for text in map(str, operands):
        if operator in ("is", "domain") and fact.keys and _FACT_LIKE.fullmatch(text) and not _FILE_NAME.fullmatch(text):
            yield f"`{test.name}` is compared with the text `{text}`. For the fact, write `{{fact: {text}}}`."
        elif operator == "is" and fact.name == "host" and "/" in text:
            yield f"`host` is never `{text}`. Give the name alone, or use `domain`."
    if fact.values and not any(map(OPERATORS[operator](operands), fact.values)):
        yield f"no value of `{test.name}` fits `{test.operand}`. It is one of: {', '.join(fact.values)}."


def _exclusive(first: WrittenTest, second: WrittenTest, fact: Fact | None) -> bool:
    if fact is not None and fact.kind == "set":
        return False
    bounds = _bound(first), _bound(second)
    if bounds[0] and bounds[1]:
        return (first.operator in AGES) == (second.operator in AGES) and _disjoint(first, second, bounds[0], bounds[1])
    return any(_rules_out(*pair, fact) for pair in ((first, second), (second, first)))


def _disjoint(first: WrittenTest, second: WrittenTest, one: Measure, other: Measure) -> bool:
    operators = [AGES.get(test.operator, test.operator) for test in (first, second)]
    if (one.unit == "number") != (other.unit == "number") or (operators[0] in UPWARD) == (operators[1] in UPWARD):
        return False
    return not (COMPARISONS[operators[0]](other.low, one.low) and COMPARISONS[operators[1]](one.low, other.low))


def _rules_out(test: WrittenTest, other: WrittenTest, fact: Fact | None) -> bool:
    """No value that `test` allows can pass `other`."""
    if test.operator == "exists":
        return str(test.operand).lower() in ("false", "no", "off") and other.operator in OPERATORS
    if test.operator != "is" or fact is None or isinstance(test.operand, dict) or isinstance(other.operand, dict):
        return False
    allowed: list[Any] = listed(test.operand)
    if other.operator in COMPARISONS and (bound := _bound(other)):
        values = map(constant, allowed)
        return all(v and v.unit == bound.unit and not COMPARISONS[other.operator](v.low, bound.low) for v in values)
    if other.operator == "not_in":
        return all(map(OPERATORS["is"](listed(other.operand)), allowed))
    # Of a fact with several values, each may meet another test.
    single = fact.kind == "text" and fact.name not in ("path", "target")
    return (
        single
        and other.operator in OPERATORS
        and not any(map(OPERATORS[other.operator](listed(other.operand)), allowed))
    )
