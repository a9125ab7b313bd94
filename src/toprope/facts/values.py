"""Reads named values and numbers out of arguments and results."""

import math
import re
from collections.abc import Iterator
from typing import Any

from toprope.facts.registry import Scalar

_NUMBER = re.compile(
    r"(?:[$€£¥]|[A-Z]{3})?\s?(-?)[$€£¥]?((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:[eE][-+]?\d{1,3})?)\s?(?:[$€£¥]|[A-Z]{3})?"
)


def as_number(value: object) -> float | None:
    """A number, also when it is written as text: `1200`, `$1,200.50`, `30 EUR`."""
    if isinstance(value, bool):
        return None
    if isinstance(value, int):
        return float(value) if value.bit_length() < 1000 else math.inf
    if isinstance(value, float):
        return None if math.isnan(value) else value
    found = _NUMBER.fullmatch(value.strip()) if isinstance(value, str) and len(value) < 40 else None
    return float(found[1] + found[2].replace(",", "")) if found else None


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


def by_name(data: Any) -> dict[str, tuple[Scalar, ...]]:
    found: dict[str, list[Scalar]] = {}
    for name, value in leaves(data):
        found.setdefault(name, []).append(value)
    return {name: tuple(values) for name, values in found.items()}
