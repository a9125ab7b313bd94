"""Whether one condition follows from another. Sound but not complete: "no" may mean "cannot tell"."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from toprope.facts.values import as_number
from toprope.harness.records import Condition, Record
from toprope.runtime.operators import NUMERIC, OPERATORS, OPPOSITES


class _Test(NamedTuple):
    name: str
    operator: str
    operand: Any


def _tests(condition: Condition) -> Iterator[_Test]:
    """The tests that must all hold. `any` and `not` stay whole."""
    for key, value in condition.items():
        name = str(key).lower()
        if name == "all":
            for part in [value] if isinstance(value, dict) else value:
                yield from _tests(part)
        elif name in ("any", "not"):
            yield _Test(name, "", value)
        elif isinstance(value, dict) and "fact" not in value:
            for operator, operand in value.items():
                spelled = str(operator).lower()
                yield _Test(name, {"in": "is", "is_not": "not_in"}.get(spelled, spelled), operand)
        else:
            yield _Test(name, "is", value)


def _listed(operand: Any) -> list[Any]:
    return list(operand) if isinstance(operand, list | tuple) else [operand]


def _follows(known: _Test, wanted: _Test) -> bool:
    if known == wanted:
        return True
    if known.name != wanted.name or isinstance(known.operand, dict) or isinstance(wanted.operand, dict):
        return False
    have, want = _listed(known.operand), _listed(wanted.operand)
    if known.operator in NUMERIC and wanted.operator in NUMERIC:
        upward = ("above", "at_least")
        if (known.operator in upward) != (wanted.operator in upward):
            return False
        same = known.operator == wanted.operator and as_number(have[0]) == as_number(want[0])
        return same or OPERATORS[wanted.operator](want)(have[0])
    if known.operator == wanted.operator and known.operator in OPPOSITES:
        return all(map(OPERATORS[OPPOSITES[known.operator]](have), want))
    narrower = known.operator == wanted.operator and known.operator in ("under", "domain", "contains")
    if (known.operator == "is" or narrower) and wanted.operator in OPERATORS:
        return all(map(OPERATORS[wanted.operator](want), have))
    return False


def implies(known: Condition, wanted: Condition) -> bool:
    have = list(_tests(known))

    def holds(test: _Test) -> bool:
        options = test.operand if test.name == "any" and isinstance(test.operand, list) else []
        return any(_follows(fact, test) for fact in have) or any(implies(known, option) for option in options)

    return all(map(holds, _tests(wanted)))


def _trigger(record: Record) -> Condition:
    exact = not any(mark in tool for tool in record.tools for mark in "*?[")
    scope = [{"tool": {"is" if exact else "glob": list(record.tools)}}] if record.tools else []
    patterns = [{"text": {"matches": list(record.patterns)}}] if record.patterns else []
    return {"all": [*scope, record.when, *patterns]}


def covers(wide: Record, narrow: Record) -> bool:
    """`wide` applies wherever `narrow` does."""
    return (
        set(narrow.at) <= set(wide.at)
        and implies(_trigger(narrow), _trigger(wide))
        and all(any(implies(exemption, other) for other in narrow.unless) for exemption in wide.unless)
    )


def always_exempt(record: Record) -> bool:
    return any(implies(_trigger(record), exemption) for exemption in record.unless)
