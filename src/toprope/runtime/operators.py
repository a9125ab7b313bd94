"""The tests that a condition can apply to one value."""

import operator
import posixpath
import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

import re2

from toprope.facts.registry import Scalar
from toprope.facts.values import as_number

Test = Callable[[Scalar], bool]

OPPOSITES = {"is_not": "is", "not_in": "is", "not_under": "under", "not_domain": "domain"}
COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "above": operator.gt,
    "below": operator.lt,
    "at_least": operator.ge,
    "at_most": operator.le,
    "after": operator.gt,
    "before": operator.lt,
}
UPWARD = ("above", "at_least", "after")
AGES = {"older_than": "before", "newer_than": "after"}
"""Each stands for a comparison with the moment that long ago."""


@lru_cache(maxsize=2048)
def pattern(source: str) -> Any:
    """RE2 runs in linear time, so no pattern can hang the guard. Raises `ValueError` for a bad one."""
    options = re2.Options()
    options.case_sensitive, options.log_errors = False, False
    try:
        return re2.compile(source, options)
    except re2.error as error:
        raise ValueError(error.args[0].decode(errors="replace") if error.args else "invalid") from None


def encodable(text: str) -> str:
    """RE2 refuses lone surrogates. The length stays the same, so positions hold."""
    return text.encode(errors="replace").decode()


def _word(value: Scalar) -> str:
    return (value if isinstance(value, str) else str(value)).strip().lower()


def _is(operands: Sequence[Scalar]) -> Test:
    words = {_word(operand) for operand in operands}
    numbers = {as_number(operand) for operand in operands if not isinstance(operand, str)} - {None}
    spelled = {as_number(operand) for operand in operands} - {None}
    if not spelled:
        return lambda value: value in words or _word(value) in words
    # Two strings are compared as text: account "007" is not account "7".
    return lambda value: _word(value) in words or as_number(value) in (numbers if isinstance(value, str) else spelled)


def _contains(operands: Sequence[Scalar]) -> Test:
    parts = [str(operand).lower() for operand in operands]
    return lambda value: any(map(str(value).lower().__contains__, parts))


def _matches(operands: Sequence[Scalar]) -> Test:
    patterns = [pattern(str(operand)) for operand in operands]
    return lambda value: any(compiled.search(encodable(str(value))) for compiled in patterns)


def _glob(operands: Sequence[Scalar]) -> Test:
    globs = [_word(operand) for operand in operands]
    return lambda value: any(fnmatchcase(_word(value), glob) for glob in globs)


def _folder(path: Scalar) -> str:
    return "/" * _word(path).startswith("/") + posixpath.normpath(_word(path).replace("\\", "/")).strip("/") + "/"


def _under(operands: Sequence[Scalar]) -> Test:
    folders = tuple(_folder(operand).replace("//", "/") for operand in operands)
    return lambda value: _folder(value).startswith(folders)


def _dotted_host(value: Scalar) -> str:
    """The host of a URL, an e-mail address or a bare name, after a dot."""
    place = re.sub(r"^[a-z][a-z0-9+.-]*://", "", _word(value).replace("\\", "/"))
    for separator in "/?#":
        place = place.partition(separator)[0]
    return "." + place.rpartition("@")[2].partition(":")[0].strip("*.> ")


def destinations(values: Sequence[Scalar]) -> tuple[Scalar, ...]:
    """Each recipient on its own, where one string lists several."""
    found: list[Scalar] = []
    for value in values:
        found += [part for part in re.split(r"[\s,;<>]+", str(value)) if "@" in part or "://" in part] or [value]
    return tuple(found)


def _domain(operands: Sequence[Scalar]) -> Test:
    domains = tuple(map(_dotted_host, operands))
    return lambda value: _dotted_host(value).endswith(domains)


OPERATORS: dict[str, Callable[[Sequence[Scalar]], Test]] = {
    "is": _is,
    "in": _is,
    "contains": _contains,
    "matches": _matches,
    "glob": _glob,
    "under": _under,
    "domain": _domain,
}
