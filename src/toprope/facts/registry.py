"""The vocabulary of conditions. A fact is a named function of one subject, computed only when asked for."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeVar

from toprope.core.decisions import Point

Scalar = bool | int | float | str
FactValue = Scalar | tuple[Scalar, ...] | None
"""`None` and the empty tuple mean that the fact is absent."""

Kind = Literal[
    "flag",  # true or false
    "text",  # one string
    "number",  # one number
    "each",  # several values: one is enough to trigger, and every one must pass to be exempt
    "set",  # several values, tested for membership
]

CALL: tuple[Point, ...] = ("call", "after_block")
TEXT: tuple[Point, ...] = ("input", "context", "result", "reply")


@dataclass(frozen=True, slots=True)
class Fact:
    name: str
    kind: Kind
    points: tuple[Point, ...]
    doc: str
    compute: Callable[..., FactValue]
    values: tuple[str, ...] = ()
    """Every value it can take, where those are few. Conditions are checked against them."""
    per_effect: bool = False
    """Differs between the effects of one call. Other facts are computed once for the call."""
    keys: Callable[..., Iterable[str]] | None = None
    """For a family such as `arg.<name>`: the members that a subject has."""
    learnable: bool = True
    """Whether a proposer may build conditions from it."""


FACTS: dict[str, Fact] = {}

_F = TypeVar("_F", bound=Callable[..., FactValue])


def fact(kind: Kind, points: tuple[Point, ...] = CALL, *, name: str = "", **options: Any) -> Callable[[_F], _F]:
    """Register a function of a `Subject` as a fact. Its docstring is the manual's entry."""

    def register(compute: _F) -> _F:
        key = name or compute.__name__
        if key in FACTS:
            raise ValueError(f"two facts are called {key!r}")
        FACTS[key] = Fact(key, kind, points, " ".join((compute.__doc__ or "").split()), compute, **options)
        return compute

    return register


def lookup(name: str) -> Fact | None:
    """The fact behind a name, or the family behind `family.member`."""
    family, dot, member = name.partition(".")
    found = FACTS.get(family)
    if found is None or (found.keys is None) == bool(dot) or (dot and not member):
        return None
    return found


class Cut(NamedTuple):
    """A stretch of a subject's text, and what to put in its place."""

    start: int
    end: int
    replacement: str


Cleaner = Callable[..., Iterable[Cut]]
CLEANERS: dict[str, Cleaner] = {}


def cleaner(name: str) -> Callable[[Cleaner], Cleaner]:
    """Register a function of a `Subject` that finds what a `sanitize` record removes, as `removes: name`."""

    def register(find: Cleaner) -> Cleaner:
        CLEANERS[name] = find
        return find

    return register
