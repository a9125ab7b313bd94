"""Checks conditions against the vocabulary of facts and compiles them to functions."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from typing import Any

from toprope.core.decisions import Point
from toprope.core.errors import HarnessError
from toprope.facts.effects.paths import without_private
from toprope.facts.measures import Measure, Unclear, aligned, first_doubt, measure
from toprope.facts.registry import Fact, FactValue, Scalar
from toprope.facts.values import as_number
from toprope.harness.parsing import suggestion
from toprope.runtime import quantities
from toprope.runtime.operators import AGES, COMPARISONS, OPERATORS, OPPOSITES, Test, destinations
from toprope.runtime.quantities import Quantity, View, fact_name, known_fact, values_of

__all__ = ["Predicate", "View", "all_of", "any_of", "compile_condition", "doubt", "values_of"]

Predicate = Callable[[View], bool]
_Check = Callable[[View, Scalar], bool]

LONGEST_FORMULA = 500
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_FORMULA = re.compile(r"(?i)[a-z_][\w:-]*[.(]|(?:today|now|amount|times)\b|\S.* [-+*] ")


@dataclass(frozen=True, slots=True)
class _Scope:
    points: Sequence[Point]
    every: bool
    roots: Sequence[str]

    def unsure(self, view: View, cause: str) -> bool:
        """The outcome of a test that cannot be decided: whichever does not let the call off."""
        if isinstance(view, _Lenient):
            view.causes.append(cause)
            return self.every
        return not self.every


class _Lenient(dict[str, FactValue]):
    """The same facts, with every undecided test going the call's way."""

    def __init__(self, view: View) -> None:
        self.view, self.causes = view, list[str]()

    def __missing__(self, name: str) -> FactValue:
        return self.view[name]


def doubt(applies: Predicate, view: View) -> str:
    """For a record that applies: the value that could not be read, if it applies only because of that."""
    lenient = _Lenient(view)
    return "" if applies(lenient) else next(iter(lenient.causes), "")


def compile_condition(
    condition: Any, points: Sequence[Point], *, every: bool = False, roots: Sequence[str] = ()
) -> Predicate:
    """Raises `HarnessError`, saying what to fix but not where.

    Args:
        every: Whether all of a fact's values must pass, not just one. That holds wherever passing lets a call off
            (exemptions, `allow` records, under `not`), so that one good recipient cannot excuse a bad one.
        roots: Where relative paths start for a run inside one of these folders. Else they start where the run did.
    """
    return _condition(condition, _Scope(points, every, roots))


def _condition(condition: Any, scope: _Scope) -> Predicate:
    if not isinstance(condition, dict):
        raise HarnessError(f"`{condition}` is not a condition. Write `fact: value`, such as `effect: delete`.")
    parts: list[Predicate] = []
    for key, value in condition.items():
        name = str(key).lower()
        if name in ("all", "any"):
            items = [{k: v} for k, v in value.items()] if isinstance(value, dict) else value
            if not isinstance(items, list | tuple) or not items:
                raise HarnessError(f"`{name}` needs a list of conditions. Start each with `- `.")
            inner = [_condition(item, scope) for item in items]
            parts.append(all_of(inner) if name == "all" else any_of(inner))
        elif name == "not":
            parts.append(_negated(_condition(value, replace(scope, every=not scope.every))))
        else:
            given = value if isinstance(value, dict) and "fact" not in value else {"is": value}
            if not given:
                raise HarnessError(f"`{name}` has no test. Give it a value.")
            tests = {str(op).lower(): operand for op, operand in given.items()}
            parts.append(_formula(str(key), tests, scope) if quantities.is_formula(key) else _tests(name, tests, scope))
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
    if len(parts) == 1:
        return parts[0]

    def test(view: View) -> bool:
        for part in parts:  # noqa: SIM110
            if part(view):
                return True
        return False

    return test


def _negated(part: Predicate) -> Predicate:
    return lambda view: not part(view)


def _truth(name: str, value: Any) -> bool:
    if str(value).lower() not in _TRUTH:
        raise HarnessError(f"`{name}` is true or false, not `{value}`.")
    return _TRUTH[str(value).lower()]


def _tests(written: str, tests: dict[str, Any], scope: _Scope) -> Predicate:
    name = fact_name(written)
    fact = known_fact(name, scope.points)
    if fact.kind == "flag":
        if tests.keys() != {"is"}:
            raise HarnessError(f"`{name}` is true or false. Write `{name}: true`.")
        wanted = _truth(name, tests["is"])
        return lambda view: bool(view[name]) is wanted
    parts: list[Predicate] = []
    if "exists" in tests:
        present = _truth("exists", tests.pop("exists"))
        parts.append(lambda view: _exists(fact, view[name]) is present)
    if fact.kind == "set":
        parts += [_membership(fact, name, op, operand, scope) for op, operand in tests.items()]
    elif tests:
        parts.append(_quantified(fact, name, written, tests, scope))
    return all_of(parts)


def _exists(fact: Fact, value: FactValue) -> bool:
    return any(fact.name != "result" or not isinstance(item, Unclear) for item in values_of(value))


def _membership(fact: Fact, name: str, op: str, operand: Any, scope: _Scope) -> Predicate:
    check, opposite = _check(fact, name, OPPOSITES.get(op, op), operand, scope), op in OPPOSITES
    return lambda view: any(check(view, value) for value in values_of(view[name])) is not opposite


def _quantified(fact: Fact, name: str, written: str, tests: dict[str, Any], scope: _Scope) -> Predicate:
    checks = [_check(fact, written, op, operand, scope) for op, operand in tests.items()]
    quantifier, split = all if scope.every else any, bool(tests.keys() & {"domain", "not_domain"})
    measured = fact.name in ("arg", "total") and bool(tests.keys() & (COMPARISONS.keys() | AGES.keys()))

    def passes(view: View, value: Scalar) -> bool:
        for check in checks:  # noqa: SIM110
            if not check(view, value):
                return False
        return True

    def test(view: View) -> bool:
        value = destinations(values_of(view[name])) if split else view[name]
        if isinstance(value, tuple):
            return bool(value) and quantifier(passes(view, item) for item in value)
        if value is None and measured and (odd := quantities.absent(name, view)):
            return scope.unsure(view, odd.doubt)
        return value is not None and passes(view, value)

    return test


def _check(fact: Fact, name: str, op: str, operand: Any, scope: _Scope) -> _Check:
    """One operator's test of one value."""
    if op in COMPARISONS or op in AGES:
        compare, holds_numbers = _comparison(name, op, operand, scope), bool(fact.keys) or fact.kind == "number"

        def ordered(view: View, value: Scalar) -> bool:
            found = measure(value, name)
            return (holds_numbers or not found.unknown) and compare(view, found)

        return ordered
    positive, opposite = OPPOSITES.get(op, op), op in OPPOSITES
    if positive not in OPERATORS:
        known = [*OPERATORS, *COMPARISONS, *AGES, *OPPOSITES, "exists"]
        raise HarnessError(f"`{op}` is not a test. {suggestion(op, known)}")
    make = OPERATORS[positive]
    if isinstance(operand, dict):
        return _against_fact(_other_fact(name, op, operand), make, opposite, scope)
    operands = _literals(fact, name, positive, operand)
    if name == "path" or (name == "target" and positive == "under"):
        operands = [without_private(each) if isinstance(each, str) else each for each in operands]
        if positive in ("is", "in", "under", "glob") and any(str(path)[:1] not in "/*" for path in operands):
            anchored = lru_cache(64)(lambda home, cwd: make(_anchored(operands, home, cwd, scope.roots)))
            return lambda view, value: anchored(view["home"] or "~", view["cwd"] or "")(value) is not opposite
    try:
        test = make(operands)
    except ValueError as error:
        fix = "To match a character such as ( or [ literally, put a backslash before it."
        raise HarnessError(f"the pattern for `{name}` is invalid ({error}). {fix}") from None
    if not fact.keys:
        return lambda _, value: test(value) is not opposite
    return lambda view, value: scope.unsure(view, value) if isinstance(value, Unclear) else test(value) is not opposite


def _other_fact(name: str, op: str, operand: dict[Any, Any]) -> str:
    if operand.keys() != {"fact"} or op == "matches":
        raise HarnessError(f"`{name}: {op}` takes a value, a list or another fact, as in `{{fact: result.total}}`.")
    return str(operand["fact"])


def _against_fact(written: str, make: Callable[[Sequence[Scalar]], Test], opposite: bool, scope: _Scope) -> _Check:
    if quantities.is_formula(written):
        raise HarnessError(f"`{written}` can only be compared with one of: {', '.join(COMPARISONS)}.")
    other = fact_name(written)
    known_fact(other, scope.points)

    def check(view: View, value: Scalar) -> bool:
        operands = values_of(view[other])
        if causes := [each for each in (value, *operands) if isinstance(each, Unclear)]:
            return scope.unsure(view, causes[0])
        return make(operands)(value) is not opposite

    return check


def _formula(written: str, tests: dict[str, Any], scope: _Scope) -> Predicate:
    if wrong := [op for op in tests if op not in COMPARISONS and op not in AGES]:
        raise HarnessError(f"`{written}` cannot take `{wrong[0]}`. Use one of: {', '.join([*COMPARISONS, *AGES])}.")
    quantity = _quantity(written, scope)
    comparisons = [_comparison(written, op, operand, scope) for op, operand in tests.items()]
    return lambda view: (found := quantity(view)) is not None and all(compare(view, found) for compare in comparisons)


def _quantity(written: str, scope: _Scope, *, required: bool = True) -> Quantity:
    if len(written) > LONGEST_FORMULA:
        raise HarnessError(f"a formula is longer than the limit of {LONGEST_FORMULA} characters. Split it up.")
    return quantities.compile_quantity(written, scope.points, required=required)


def _bound(name: str, op: str, operand: Any, scope: _Scope) -> Quantity:
    if isinstance(operand, dict):
        return _quantity(_other_fact(name, op, operand), scope, required=False)
    if (fixed := quantities.constant(operand)) is not None:
        return lambda _: fixed
    if isinstance(operand, str) and _FORMULA.match(operand):
        return _quantity(operand, scope)
    examples = "`{above: 1200.50}`, `{before: 2027-01-31}` or `{above: result.total}`"
    raise HarnessError(f"`{name}` is compared with `{operand}`, which is no number, date or fact. Write {examples}.")


def _comparison(name: str, op: str, operand: Any, scope: _Scope) -> Callable[[View, Measure], bool]:
    listed = operand if isinstance(operand, list | tuple) and operand else [operand]
    bounds = [quantities.ago(each) if op in AGES else _bound(name, op, each, scope) for each in listed]
    holds = COMPARISONS[AGES.get(op, op)]

    def within(view: View, found: Measure, bound: Measure | None) -> bool:
        if bound is None:
            return False
        value, limit = aligned(found, bound)
        if value.unknown or limit.unknown:
            return scope.unsure(view, value.doubt if value.unknown else limit.doubt)
        at_least_once, always = sorted([holds(value.high, limit.low), holds(value.low, limit.high)], reverse=True)
        return always if always == at_least_once else scope.unsure(view, first_doubt((value, limit)))

    return lambda view, found: all(within(view, found, bound(view)) for bound in bounds)


def _anchored(paths: Sequence[Scalar], home: str, cwd: str, roots: Sequence[str]) -> list[Scalar]:
    roots, cwd = [without_private(root) for root in roots], without_private(cwd)
    starts = roots if any(f"{cwd}/".startswith(f"{root}/") for root in roots) else [cwd]
    found: list[Scalar] = []
    for path in map(str, paths):
        if path == "~" or path.startswith("~/"):
            found.append(home + path[1:])
        elif path.startswith(("/", "*")) or path[1:2] == ":" or not cwd:
            found.append(path)
        else:
            found += [f"{start}/{path.removeprefix('./')}" for start in starts]
    return found


def _literals(fact: Fact, name: str, op: str, operand: Any) -> list[Scalar]:
    listed = operand if isinstance(operand, list | tuple) else [operand]
    operands = [str(value) if isinstance(value, date) else value for value in listed]
    for value in operands or [None]:
        if not isinstance(value, bool | int | float | str):
            raise HarnessError(f"`{name}` needs a value or a list of values, not `{value}`.")
        if fact.kind == "number" and as_number(value) is None:
            raise HarnessError(f"`{name}` is compared with `{value}`, which is no number. Write `{{above: 1200.50}}`.")
        if op in ("is", "in") and fact.values and str(value).lower() not in fact.values:
            raise HarnessError(f"`{name}` is never `{value}`. {suggestion(str(value), fact.values)}")
    return operands
