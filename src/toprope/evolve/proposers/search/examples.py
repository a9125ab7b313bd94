"""Examples for a learned record, made up from its own tests so that they quote no run."""

import re
from collections.abc import Sequence
from typing import Any

from toprope.evolve.proposers.search.conditions import FactTest
from toprope.facts.subject import FrozenFacts
from toprope.harness.records import Example, Examples, Record
from toprope.runtime.engine import compile_record

_OTHER = "something-else"


def _pair(test: FactTest) -> tuple[Any, Any]:
    """A value that the test holds for, and one that it does not."""
    value, operator = test.values[0], test.operator
    if isinstance(value, dict):
        value = 100 if operator in ("above", "below") else "known.example"
    if isinstance(value, bool) and operator == "is":
        return value, not value
    if operator == "exists":
        return ("given", None) if value else (None, "given")
    if operator in ("above", "at_least", "below", "at_most"):
        step = 1 if operator in ("above", "at_least") else -1
        return (value + step, value) if operator in ("above", "below") else (value, value - step)
    inside, outside = {
        "under": (f"{value}/file", "/elsewhere/file"),
        "domain": (value, f"{value}.elsewhere.example"),
        "glob": (str(value).replace("*", "name"), _OTHER),
        "matches": (re.sub(r"\\b|\(.*?\)", "", str(value)), _OTHER),
    }.get(operator.removeprefix("not_"), (value, _OTHER))
    return (outside, inside) if operator.startswith("not_") or operator == "is_not" else (inside, outside)


def _facts(tests: Sequence[FactTest], failing: FactTest | None = None) -> dict[str, Any]:
    facts: dict[str, Any] = {}
    for test in tests:
        holds, fails = _pair(test)
        if isinstance(test.operand, dict):
            facts[test.operand["fact"]] = fails
        facts[test.name] = fails if (test is failing) != test.negated else holds
    return {name: value for name, value in facts.items() if value is not None}


def examples(record: Record, tests: Sequence[FactTest]) -> Examples:
    """One that the record stops, and one that differs in the deciding test only."""
    applies = compile_record(record).applies
    deciding = max(tests, key=lambda test: (test.name != "tool", test.cost))
    stop, allow = _facts(tests), _facts(tests, deciding)
    if not (stop and allow) or not applies(FrozenFacts(stop)) or applies(FrozenFacts(allow)):
        return Examples()
    return Examples(stop=(Example(facts=stop),), allow=(Example(facts=allow),))
