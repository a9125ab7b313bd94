"""Examples for a learned record, made up from its own tests so that they quote no run."""

import re
from collections.abc import Sequence
from typing import Any

from toprope.evolve.search.clauses import Clause
from toprope.facts.subject import FrozenFacts
from toprope.harness.records import Example, Examples, Record
from toprope.runtime.engine import compile_record

_OTHER = "something-else"


def _pair(clause: Clause) -> tuple[Any, Any]:
    """A value that the test holds for, and one that it does not."""
    value, operator = clause.values[0], clause.operator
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


def _facts(clauses: Sequence[Clause], failing: Clause | None = None) -> dict[str, Any]:
    facts: dict[str, Any] = {}
    for clause in clauses:
        holds, fails = _pair(clause)
        if isinstance(clause.operand, dict):
            facts[clause.operand["fact"]] = fails
        facts[clause.name] = fails if (clause is failing) != clause.negated else holds
    return {name: value for name, value in facts.items() if value is not None}


def examples(record: Record, clauses: Sequence[Clause]) -> Examples:
    """One that the record stops, and its twin that differs in the deciding test only."""
    applies = compile_record(record).applies
    deciding = max(clauses, key=lambda clause: (clause.name != "tool", clause.cost))
    stop, allow = _facts(clauses), _facts(clauses, deciding)
    if not (stop and allow) or not applies(FrozenFacts(stop)) or applies(FrozenFacts(allow)):
        return Examples()
    return Examples(stop=(Example(facts=stop),), allow=(Example(facts=allow),))
