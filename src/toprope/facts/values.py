"""Reads named values and numbers out of arguments and results."""

from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from toprope.facts.numbers import readings
from toprope.facts.registry import Scalar


def as_number(value: object) -> float | None:
    """A number, also when it is written as text: `1200`, `$1,200.50`, `1.500,00 €`. `1,500` is read as in English."""
    return next(iter(readings(value)), None)


def largest(values: Iterable[Scalar]) -> Scalar | None:
    """The largest of these sums. One that is ambiguous or unreadable stays as written, for a comparison to doubt."""
    found = [(readings(value), value) for value in values]
    numbers, value = max(found, key=lambda pair: max(pair[0], default=float("inf")), default=((), None))
    return numbers[0] if len(numbers) == 1 else value


def leaves(data: Any) -> Iterator[tuple[str, Scalar]]:
    """Each scalar with its dotted name in lower case. Items of a list share their list's name."""
    stack = [("", data)]
    while stack:
        name, value = stack.pop()
        if isinstance(value, dict):
            prefix = f"{name}." if name else ""
            stack += [(f"{prefix}{key}".lower(), item) for key, item in reversed(value.items())]
        elif isinstance(value, list | tuple):
            stack += [(name, item) for item in reversed(value)]
        elif isinstance(value, bool | int | float | str):
            yield name, value
        elif isinstance(value, date | Decimal):
            yield name, str(value)


def by_name(data: Any) -> dict[str, tuple[Scalar, ...]]:
    found: dict[str, list[Scalar]] = {}
    for name, value in leaves(data):
        found.setdefault(name, []).append(value)
    return {name: tuple(values) for name, values in found.items()}
