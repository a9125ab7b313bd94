"""The sides of a comparison: facts, numbers and dates, joined by ` + `, ` - ` and ` * `."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime

from toprope.core.decisions import Point
from toprope.core.errors import HarnessError
from toprope.facts import dates, numbers
from toprope.facts.lookups import lookup_in
from toprope.facts.measures import Measure, as_date, combined, measure, spanning, unknown
from toprope.facts.registry import FACTS, Fact, FactValue, Scalar, lookup
from toprope.facts.totals import total_in
from toprope.harness.parsing import suggestion

View = Mapping[str, FactValue]
"""One subject's facts. An absent fact reads as `None`."""
Quantity = Callable[[View], Measure | None]
"""`None` where the call gives nothing to compare."""

_SIGN = re.compile(r" ([-+*]) ")
_UNSPACED = re.compile(r"[-+*] ?(?:arg|result|context|total|said)\.|\)\..*[-+*] ?[\w.]+\(")
_PERIOD = re.compile(r"(\d{1,9}(?:\.\d+)?) ?(minute|hour|day|week|month|year)s?")
_DAYS_IN = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7}
_OPTIONAL = ("arg", "total", "said", "amount", "count")
"""Facts whose absence means that there is nothing to compare, not that something is missing."""


def values_of(value: FactValue) -> tuple[Scalar, ...]:
    return value if isinstance(value, tuple) else () if value is None else (value,)


def fact_name(written: object) -> str:
    """The name under which a view has what a person wrote."""
    name = " ".join(str(written).lower().split())
    if lookup_in(name):
        return name if name.startswith("result.") else f"result.{name}"
    if name.startswith("context.") and total_in(name).key:
        return name.replace("context.", "host_total.", 1)
    return name


def is_formula(written: object) -> bool:
    return bool(_SIGN.search(str(written))) or str(written).lower() in ("today", "now")


def known_fact(name: str, points: Sequence[Point]) -> Fact:
    """Raises `HarnessError` unless there is such a fact at one of these points."""
    fact, member = lookup(name), name.partition(".")[2]
    if _UNSPACED.search(name):
        raise HarnessError(f"`{name}` is not a fact. Put spaces around `+`, `-` and `*`.")
    if fact is None:
        if name in FACTS:
            raise HarnessError(f"`{name}` needs a name after it, such as `{name}.amount`.")
        if "(" in name:
            raise HarnessError(f"`{name}` is not a fact. Write a tool's result as `get_order(order_id).total`.")
        hint = suggestion(name, FACTS)
        hint = hint if hint.startswith("Did") else f"For an argument, write `arg.{name}`."
        raise HarnessError(f"`{name}` is not a fact. {hint} `toprope facts` lists them.")
    if not set(points) & set(fact.points):
        raise HarnessError(f"`{name}` is not known at `{points[0]}`. Set `at` to {' or '.join(fact.points)}.")
    if fact.name == "said" and member not in ("amount", "number"):
        raise HarnessError(f"`{name}` is not a fact. Write `said.amount` or `said.number`.")
    if fact.name == "total" and " " in total_in(member).argument:
        example = "total.amount of refund per order_id since get_order"
        raise HarnessError(f"`{name}` is not a total. Its parts, all optional, go in this order: `{example}`.")
    if fact.name == "result" and (named := lookup_in(member)):
        for _, source in named.keys:
            known_fact(source, points)
    return fact


def absent(name: str, view: View) -> Measure | None:
    """An argument that is an object is no number, and must not pass for one that was left out."""
    family, _, member = name.partition(".")
    argument = total_in(member).argument if family == "total" else member
    if family in ("arg", "total") and (inner := values_of(view[f"fields.{argument}"])):
        return unknown(f"`arg.{argument}` is an object, not a number or a date. It holds `{str(inner[0])[:40]}`.")
    return None


def now(view: View) -> Measure:
    """The host's clock if it gives one, so that a replay decides as the live run did."""
    for name in ("context.now", "context.today"):
        for value in values_of(view[name]):
            return as_date(measure(value, name))
    moment = dates.day_number(datetime.now(UTC))
    return Measure(moment, moment, "moment")


def _today(view: View) -> Measure:
    moment = now(view)
    return moment if moment.unknown else moment._replace(low=moment.low // 1, high=moment.high // 1, unit="day")


def constant(written: object) -> Measure | None:
    """A number, a date or a period in days. In a harness, `1,500` is read as in English."""
    text = str(written).strip().lower()
    if (period := _PERIOD.fullmatch(text)) and period[2] in _DAYS_IN:
        days = float(period[1]) * _DAYS_IN[period[2]]
        return Measure(days, days)
    if found := numbers.readings(written):
        return Measure(found[0], found[0])
    day = measure(str(written), "")
    return None if day.doubt else day


def ago(written: object) -> Quantity:
    """The moment that lies this long before now. A bare number counts days."""
    period = _PERIOD.fullmatch(str(written).strip().lower())
    if period and period[2] not in _DAYS_IN:
        months = round(float(period[1]) * (12 if period[2] == "year" else 1))

        def earlier(view: View) -> Measure:
            if (start := now(view)).unknown:
                return start
            low, high = (dates.months_before(end, months) for end in (start.low, start.high))
            return start._replace(low=low, high=high)

        return earlier
    days = constant(written)
    if days is None or days.unit != "number":
        raise HarnessError(
            f"`{written}` is not an age. Write `30 days`; minutes, hours, weeks, months and years do too."
        )
    return lambda view: combined(now(view), "-", days)


def _term(written: str, points: Sequence[Point], *, required: bool) -> Quantity:
    if (fixed := constant(written)) is not None:
        return lambda _: fixed
    if written.lower() in ("today", "now"):
        return _today if written.lower() == "today" else now
    name = fact_name(written)
    family = known_fact(name, points).name
    missing = unknown(f"`{written}` is not known.") if required and family not in _OPTIONAL else None

    def term(view: View) -> Measure | None:
        measures = [measure(value, written) for value in values_of(view[name])]
        return spanning(measures, f"`{written}` has several values.") if measures else absent(name, view) or missing

    return term


def _joined(first: Quantity, sign: str, second: Quantity) -> Quantity:
    def quantity(view: View) -> Measure | None:
        left = first(view)
        right = left and second(view)
        return combined(left, sign, right) if left and right else None

    return quantity


def compile_quantity(written: object, points: Sequence[Point], *, required: bool = True) -> Quantity:
    """Raises `HarnessError`.

    Args:
        required: Whether a result or a value of the host's that is absent makes the quantity unknown.
    """
    text = " ".join(str(written).split())
    for signs in (r" ([-+]) (?!.* [-+] )", r" (\*) "):
        if len(parts := re.split(signs, text, maxsplit=1)) == 3:
            return _joined(compile_quantity(parts[0], points), parts[1], compile_quantity(parts[2], points))
    return _term(text, points, required=required)
