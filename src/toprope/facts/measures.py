"""Numbers and dates that may be uncertain, for comparing and adding up."""

import math
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from toprope.core.secrets import mask
from toprope.facts import dates, numbers

Unit = Literal["number", "day", "moment"]


class Measure(NamedTuple):
    """The least and the most that a value can mean. Dates count in days since 1970."""

    low: float
    high: float
    unit: Unit = "number"
    doubt: str = ""
    """Why `low` and `high` differ, as a sentence."""

    @property
    def unknown(self) -> bool:
        return self.low == -math.inf and self.high == math.inf


class Unclear(str):
    """A fact's value where no one value can be given. As text, it is the cause."""

    measure: Measure

    @classmethod
    def of(cls, measure: Measure) -> "Unclear":
        value = cls(measure.doubt)
        value.measure = measure
        return value


def unknown(cause: str) -> Measure:
    return Measure(-math.inf, math.inf, doubt=cause)


def unclear(cause: str) -> Unclear:
    return Unclear.of(unknown(cause))


def quoted(value: object) -> str:
    """Short, and on one line: the value comes from the run, and the cause goes to the agent and the person."""
    text = mask(str(value)[:2000])
    return repr(text if len(text) <= 40 else f"{text[:39]}…")


def measure(value: object, name: str) -> Measure:
    """`name` says what the value is, for the cause."""
    if isinstance(value, Unclear):
        return value.measure
    if found := numbers.readings(value):
        low, high = min(found), max(found)
        doubt = f"`{name}` is {quoted(value)}, which can mean {low:g} or {high:g}." if low != high else ""
        return Measure(low, high, "number", doubt)
    if days := dates.readings(value) if isinstance(value, str) else ():
        first, last = min(days), max(days)
        doubt = f"`{name}` is {quoted(value)}, which can mean {first} or {last}." if first != last else ""
        unit: Unit = "moment" if isinstance(first, datetime) else "day"
        return Measure(dates.day_number(first), dates.day_number(last), unit, doubt)
    return unknown(f"`{name}` is {quoted(value)}, which cannot be read as a number or a date.")


def spanning(measures: Sequence[Measure], cause: str) -> Measure:
    """One measure for several values, of which any may be the right one."""
    if len(set(measures)) == 1:
        return measures[0]
    if len({each.unit == "number" for each in measures}) > 1:
        return unknown(cause)
    low, high = min(each.low for each in measures), max(each.high for each in measures)
    return Measure(low, high, measures[0].unit, cause)


def first_doubt(measures: Iterable[Measure]) -> str:
    return next((each.doubt for each in measures if each.doubt), "")


def as_date(value: Measure) -> Measure:
    """A number that stands beside a date is a Unix time, in seconds or milliseconds."""
    if value.unit != "number" or value.unknown:
        return value
    for per_day, least in ((86_400, 1e8), (86_400_000, 1e11)):
        if least <= value.low == value.high < least * 100:
            return Measure(value.low / per_day, value.high / per_day, "moment")
    return unknown(f"The number {value.high:g} is compared with a date.")


def aligned(first: Measure, second: Measure) -> tuple[Measure, Measure]:
    """In one unit. Beside a date that has no time, a moment counts as its day."""
    if first.unit == second.unit:
        return first, second
    first, second = as_date(first), as_date(second)
    if first.unit == second.unit or first.unknown or second.unknown:
        return first, second
    return _whole_days(first), _whole_days(second)


def _whole_days(value: Measure) -> Measure:
    return value._replace(low=value.low // 1, high=value.high // 1, unit="day")


def combined(first: Measure, sign: str, second: Measure) -> Measure:
    """`+`, `-` or `*`. A date plus a number is that many days later, and a date minus a date is a number of days."""
    is_date = first.unit != "number", second.unit != "number"
    if sign == "-" and is_date[0] and (is_date[1] or not as_date(second).unknown):
        first, second = aligned(first, second)
        unit: Unit = "number"
    elif any(is_date) and (sign == "*" or all(is_date)):
        return unknown("Dates cannot be multiplied or added to one another.")
    elif sign == "-" and is_date[1] and not first.unknown:
        return combined(as_date(first), sign, second)
    else:
        unit = first.unit if is_date[0] else second.unit
    if first.unknown or second.unknown:
        return first if first.unknown else second
    ends = [
        a + b if sign == "+" else a - b if sign == "-" else a * b
        for a in (first.low, first.high)
        for b in (second.low, second.high)
    ]
    if any(map(math.isnan, ends)):
        return unknown("A number is too large to work with.")
    # Rounded, so that 0.1 + 0.2 is not above 0.3.
    return Measure(round(min(ends), 9), round(max(ends), 9), unit, first_doubt((first, second)))
