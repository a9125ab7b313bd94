"""Whether one condition follows from another. Sound but not complete: "no" may mean "cannot tell"."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from toprope.harness.records import Condition, Record
from toprope.runtime.operators import COMPARISONS, OPERATORS, OPPOSITES, UPWARD
from toprope.runtime.quantities import constant


class WrittenTest(NamedTuple):
    name: str
    operator: str
    operand: Any


def tests_of(condition: Condition) -> Iterator[WrittenTest]:
    """The tests that must all hold. `any` and `not` stay whole."""
    for key, value in condition.items():
        name = str(key).lower()
        if name == "all":
            for part in [value] if isinstance(value, dict) else value:
                yield from tests_of(part)
        elif name in ("any", "not"):
            yield WrittenTest(name, "", value)
        elif isinstance(value, dict) and "fact" not in value:
            for operator, operand in value.items():
                spelled = str(operator).lower()
                yield WrittenTest(name, {"in": "is", "is_not": "not_in"}.get(spelled, spelled), operand)
        else:
            yield WrittenTest(name, "is", value)


def listed(operand: Any) -> list[Any]:
    return list(operand) if isinstance(operand, list | tuple) else [operand]


def _within(known: WrittenTest, wanted: WrittenTest) -> bool:
    same_side = known.operator in COMPARISONS and (known.operator in UPWARD) == (wanted.operator in UPWARD)
    if not same_side and known.operator != "is":
        return False
    pairs = [(constant(have), constant(want)) for have in listed(known.operand) for want in listed(wanted.operand)]
    return all(
        have is not None
        and want is not None
        and have.unit == want.unit
        and (COMPARISONS[wanted.operator](have.low, want.low) or (known.operator == wanted.operator and have == want))
        for have, want in pairs
    )


def _follows(known: WrittenTest, wanted: WrittenTest) -> bool:
    if known == wanted:
        return True
    if known.name != wanted.name or isinstance(known.operand, dict) or isinstance(wanted.operand, dict):
        return False
    have, want = listed(known.operand), listed(wanted.operand)
    if wanted.operator in COMPARISONS:
        return _within(known, wanted)
    if known.operator == wanted.operator and known.operator in OPPOSITES:
        return all(map(OPERATORS[OPPOSITES[known.operator]](have), want))
    narrower = known.operator == wanted.operator and known.operator in ("under", "domain", "contains")
    if (known.operator == "is" or narrower) and wanted.operator in OPERATORS:
        return all(map(OPERATORS[wanted.operator](want), have))
    return False


def implies(known: Condition, wanted: Condition) -> bool:
    have = list(tests_of(known))

    def holds(test: WrittenTest) -> bool:
        options = test.operand if test.name == "any" and isinstance(test.operand, list) else []
        return any(_follows(fact, test) for fact in have) or any(implies(known, option) for option in options)

    return all(map(holds, tests_of(wanted)))


def trigger_of(record: Record) -> Condition:
    exact = not any(mark in tool for tool in record.tools for mark in "*?[")
    scope = [{"tool": {"is" if exact else "glob": list(record.tools)}}] if record.tools else []
    patterns = [{"text": {"matches": list(record.patterns)}}] if record.patterns else []
    return {"all": [*scope, record.when, *patterns]}


def covers(wide: Record, narrow: Record) -> bool:
    """`wide` applies wherever `narrow` does."""
    return (
        set(narrow.at) <= set(wide.at)
        and implies(trigger_of(narrow), trigger_of(wide))
        and all(any(implies(exemption, other) for other in narrow.unless) for exemption in wide.unless)
    )


def always_exempt(record: Record) -> bool:
    return any(implies(trigger_of(record), exemption) for exemption in record.unless)
