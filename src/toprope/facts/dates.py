"""Dates and times as people and services write them."""

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import cache, lru_cache

from toprope.facts.numbers import LOCALES, LONGEST, plain_digits

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:.*", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)[日일.]?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})")
_WITH_MONTH = re.compile(
    r"(?:(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?[ -](?:de |of )?)?(?P<month>[^\W\d]{3,})\.?"
    r"(?(day)| (?P<late_day>\d\d?)(?:st|nd|rd|th)?),?[ -](?:de )?(?P<year>\d{4})"
)


@cache
def _months() -> dict[str, set[int]]:
    from babel.dates import get_month_names

    months: dict[str, set[int]] = {}
    for locale in LOCALES:
        for width in ("wide", "abbreviated"):
            for number, name in get_month_names(width, locale=locale).items():
                months.setdefault(name.lower().rstrip("."), set()).add(number)
    return months


def _calendar_days(text: str) -> Iterator[tuple[int, int, int]]:
    if found := _YEAR_FIRST.fullmatch(text):
        yield int(found[1]), int(found[2]), int(found[3])
    elif found := _YEAR_LAST.fullmatch(text):
        yield int(found[4]), int(found[3]), int(found[1])
        # Nobody who writes dots puts the month first.
        if found[2] != ".":
            yield int(found[4]), int(found[1]), int(found[3])
    elif found := _WITH_MONTH.fullmatch(text.lower()):
        for month in sorted(_months().get(found["month"], ())):
            yield int(found["year"]), month, int(found["day"] or found["late_day"])


@lru_cache(maxsize=1024)
def readings(text: str) -> tuple[date, ...]:
    """Each day or moment that the text can mean: none if it cannot be read, and two for `03/04/2027`."""
    text = plain_digits(text).strip() if len(text) <= LONGEST else ""
    with suppress(ValueError, OverflowError):
        if _ISO.fullmatch(text):
            return (datetime.fromisoformat(text.upper().removesuffix(" UTC")),)
        if re.search(r"\d{4} \d\d:\d\d(?::\d\d)? (?:GMT|UTC|[-+]\d{4})$", text):
            return (parsedate_to_datetime(text),)
    days: list[date] = []
    for parts in _calendar_days(text):
        with suppress(ValueError):
            days.append(date(*parts))
    return tuple(dict.fromkeys(days))


def day_number(when: date) -> float:
    """Days since 1970 in UTC. A time that names no zone is taken as UTC."""
    if isinstance(when, datetime):
        return (when.replace(tzinfo=when.tzinfo or UTC) - _EPOCH) / timedelta(days=1)
    return float((when - _EPOCH.date()).days)


def months_before(day: float, months: int) -> float:
    when = _EPOCH + timedelta(days=day)
    year, month = divmod(max(when.year * 12 + when.month - 1 - months, 12), 12)
    last = calendar.monthrange(year, month + 1)[1]
    return day_number(when.replace(year=year, month=month + 1, day=min(when.day, last)))
