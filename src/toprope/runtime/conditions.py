"""Checks conditions against the vocabulary of facts and compiles them to functions."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import lru_cache
from typing import Any

from toprope.core.decisions import Point
from toprope.core.errors import HarnessError
from toprope.facts.registry import FACTS, Fact, FactValue, Scalar, lookup
from toprope.facts.values import as_number
from toprope.harness.parsing import suggestion
from toprope.runtime.operators import NUMERIC, OPERATORS, OPPOSITES, Test, destinations

View = Mapping[str, FactValue]
"""One subject's facts. An absent fact reads as `None`."""
Predicate = Callable[[View], bool]
_Builder = Callable[[View], Test]

_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def compile_condition(
    condition: Any, points: Sequence[Point], *, every: bool = False, roots: Sequence[str] = ()
) -> Predicate:
    """Raises `HarnessError`, saying what to fix but not where.

    Args:
        every: Whether all of a fact's values must pass, not just one. That holds wherever passing lets a call off
            (exemptions, `allow` records, under `not`), so that one good recipient cannot excuse a bad one.
    """
    if not isinstance(condition, dict):
        raise HarnessError(f"`{condition}` is not a condition. Write `fact: value`, such as `effect: delete`.")
    parts: list[Predicate] = []
    for key, value in condition.items():
        name = str(key).lower()
        if name in ("all", "any"):
            items = [{k: v} for k, v in value.items()] if isinstance(value, dict) else value
            if not isinstance(items, list | tuple) or not items:
                raise HarnessError(f"`{name}` needs a list of conditions. Start each with `- `.")
            inner = [compile_condition(item, points, every=every, roots=roots) for item in items]
            parts.append(all_of(inner) if name == "all" else any_of(inner))
        elif name == "not":
            parts.append(_negated(compile_condition(value, points, every=not every, roots=roots)))
        else:
            fact = _fact(name, points)
            tests = value if isinstance(value, dict) and "fact" not in value else {"is": value}
            if not tests:
                raise HarnessError(f"`{name}` has no test. Give it a value.")
            parts.append(_tests(fact, name, {str(op).lower(): v for op, v in tests.items()}, points, every))
    return all_of(parts)


def all_of(parts: Sequence[Predicate]) -> Predicate:
    if len(parts) == 1:
        return parts[0]

    def test(view: View) -> bool:
        for part in parts:  # noqa: SIM110 - a loop is twice as fast as all() here, on the hottest path
            if not part(view):
                return False
        return True

    return test


def any_of(parts: Sequence[Predicate]) -> Predicate:
    return _negated(all_of([_negated(part) for part in parts])) if len(parts) != 1 else parts[0]


def _negated(part: Predicate) -> Predicate:
    return lambda view: not part(view)


def _fact(name: str, points: Sequence[Point]) -> Fact:
    fact = lookup(name)
    if fact is None:
        if name in FACTS:
            raise HarnessError(f"`{name}` needs a name after it, such as `{name}.amount`.")
        hint = suggestion(name, FACTS)
        hint = hint if hint.startswith("Did") else f"For an argument, write `arg.{name}`."
        raise HarnessError(f"`{name}` is not a fact. {hint} `toprope facts` lists them.")
    if not set(points) & set(fact.points):
        raise HarnessError(f"`{name}` is not known at `{points[0]}`. Set `at` to {' or '.join(fact.points)}.")
    return fact


def _truth(name: str, value: Any) -> bool:
    if str(value).lower() not in _TRUTH:
        raise HarnessError(f"`{name}` is true or false, not `{value}`.")
    return _TRUTH[str(value).lower()]


def values_of(value: FactValue) -> tuple[Scalar, ...]:
    return value if isinstance(value, tuple) else () if value is None else (value,)


def _tests(fact: Fact, name: str, tests: dict[str, Any], points: Sequence[Point], every: bool) -> Predicate:
    if fact.kind == "flag":
        if tests.keys() != {"is"}:
            raise HarnessError(f"`{name}` is true or false. Write `{name}: true`.")
        wanted = _truth(name, tests["is"])
        return lambda view: bool(view[name]) is wanted
    parts: list[Predicate] = []
    if "exists" in tests:
        present = _truth("exists", tests.pop("exists"))
        parts.append(lambda view: bool(values_of(view[name])) is present)
    builders = [(_builder(fact, name, op, operand, points), op in OPPOSITES) for op, operand in tests.items()]
    if fact.kind == "set":
        parts += [_membership(name, build, opposite) for build, opposite in builders]
    elif builders:
        parts.append(_quantified(name, builders, every, split=bool(tests.keys() & {"domain", "not_domain"})))
    return all_of(parts)


def _membership(name: str, build: _Builder, opposite: bool) -> Predicate:
    return lambda view: any(map(build(view), values_of(view[name]))) is not opposite


def _quantified(name: str, builders: list[tuple[_Builder, bool]], every: bool, *, split: bool) -> Predicate:
    quantifier = all if every else any

    def passes(view: View, value: Scalar) -> bool:
        for build, opposite in builders:  # noqa: SIM110
            if build(view)(value) is opposite:
                return False
        return True

    def test(view: View) -> bool:
        value = destinations(values_of(view[name])) if split else view[name]
        if isinstance(value, tuple):
            return bool(value) and quantifier(passes(view, item) for item in value)
        return value is not None and passes(view, value)

    return test


def _builder(fact: Fact, name: str, op: str, operand: Any, points: Sequence[Point]) -> _Builder:
    """The test for one operator. It depends on the view where the operand is another fact or a relative path."""
    positive = OPPOSITES.get(op, op)
    if positive not in OPERATORS:
        raise HarnessError(f"`{op}` is not a test. {suggestion(op, [*OPERATORS, *OPPOSITES, 'exists'])}")
    make = OPERATORS[positive]
    if isinstance(operand, dict):
        if operand.keys() != {"fact"} or op == "matches":
            raise HarnessError(f"`{name}: {op}` takes a value, a list or another fact, as in `{{fact: result.total}}`.")
        other = str(operand["fact"]).lower()
        _fact(other, points)
        return lambda view: make(values_of(view[other]))
    operands = _literals(fact, name, positive, operand)
    if positive == "under" and name in ("path", "target") and any(str(p)[:1] != "/" for p in operands):
        anchored = lru_cache(64)(lambda home, cwd: make([_anchor(str(p), home, cwd) for p in operands]))
        return lambda view: anchored(view["home"] or "~", view["cwd"] or "")
    try:
        test = make(operands)
    except ValueError as error:
        fix = "To match a character such as ( or [ literally, put a backslash before it."
        raise HarnessError(f"the pattern for `{name}` is invalid ({error}). {fix}") from None
    return lambda _: test


def _anchor(path: str, home: str, cwd: str) -> str:
    if path == "~" or path.startswith("~/"):
        return home + path[1:]
    return path if path.startswith("/") or path[1:2] == ":" or not cwd else f"{cwd}/{path}"


def _literals(fact: Fact, name: str, op: str, operand: Any) -> list[Scalar]:
    listed = operand if isinstance(operand, list | tuple) else [operand]
    operands = [str(value) if isinstance(value, date) else value for value in listed]
    for value in operands or [None]:
        if not isinstance(value, bool | int | float | str):
            raise HarnessError(f"`{name}` needs a value or a list of values, not `{value}`.")
        if (op in NUMERIC or fact.kind == "number") and as_number(value) is None:
            raise HarnessError(f"`{name}` is compared with `{value}`, which is no number. Write `{{above: 1200.50}}`.")
        if op in ("is", "in") and fact.values and str(value).lower() not in fact.values:
            raise HarnessError(f"`{name}` is never `{value}`. {suggestion(str(value), fact.values)}")
    return operands
