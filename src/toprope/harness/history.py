"""Versions of a harness, and what undoing one means."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal, TypeVar

from msgspec import Struct, field
from msgspec.structs import replace

from toprope.core.errors import HarnessError
from toprope.harness.changes import SECTIONS
from toprope.harness.parsing import Files
from toprope.harness.records import Harness, Memory, Record

Cause = Literal["init", "hand edit", "learn", "evolve", "allow", "promote", "rollback", "rule", "upgrade"]
_Entry = TypeVar("_Entry", Record, Memory)


class Version(Struct, frozen=True, kw_only=True):
    """Written once and never changed."""

    format: int
    number: int
    digest: str
    created: str
    cause: Cause
    summary: str = ""
    evidence: tuple[str, ...] = ()
    undoes: tuple[int, ...] = ()
    """For a rollback: the versions whose changes it took back."""
    files: Files = field(default_factory=dict)


class Staged(Struct, frozen=True, kw_only=True):
    """A shadow candidate. Kept as a change from `base`, so that it follows later edits to the active harness."""

    format: int
    base: Harness
    candidate: Harness
    summary: str = ""
    evidence: tuple[str, ...] = ()
    ledger: int = 0
    """The learning run that proposed it, if one did."""

    def over(self, active: Harness) -> Harness:
        return carry(active, self.base, self.candidate)


class Restoring(Struct, frozen=True):
    """What restoring a version would do."""

    diff: str
    dropped: tuple[Version, ...]
    """The later versions whose changes are in force now, edits by hand among them."""


def numbered(versions: Sequence[Version], number: int) -> Version:
    for version in versions:
        if version.number == number:
            return version
    raise HarnessError(f"there is no version {number}. `toprope history` lists them.")


def undone(versions: Sequence[Version]) -> set[int]:
    """The versions whose changes are out of force. Restoring an old version undoes the rollbacks after it too."""
    numbers: set[int] = set()
    for version in reversed(versions):
        if version.number not in numbers:
            numbers.update(version.undoes)
    return numbers


def last_undoable(versions: Sequence[Version]) -> Version | None:
    """The newest change made by a command that no rollback has taken back."""
    return next((v for v in reversed(in_force(versions, after=0)) if v.cause not in ("init", "hand edit")), None)


def in_force(versions: Sequence[Version], *, after: int) -> list[Version]:
    """The versions after that one which changed something, and which no rollback has taken back."""
    gone = undone(versions)
    return [
        version
        for earlier, version in pairwise(versions)
        if version.number > after
        and version.number not in gone
        and version.cause != "rollback"
        and version.files != earlier.files
    ]


def _carried(now: Any, start: Any, end: Any) -> Any:
    """One value, with the change from `start` to `end`. Where it was edited too, the parts are merged."""
    if now == start or start == end:
        return end if now == start else now
    if isinstance(now, Struct):
        parts = {name: _carried(*(getattr(v, name) for v in (now, start, end))) for name in now.__struct_fields__}
        return replace(now, **parts)
    if isinstance(now, tuple):
        kept = [item for item in now if item in end or item not in start]
        return (*kept, *(item for item in end if item not in start and item not in now))
    return now


def _carried_by_name(now: dict[str, Any], start: dict[str, Any], end: dict[str, Any]) -> dict[str, Any]:
    kept = {
        name: _carried(value, start[name], end[name]) if name in start else value
        for name, value in now.items()
        if name in end or name not in start
    }
    return kept | {name: value for name, value in end.items() if name not in start and name not in now}


def _carried_entries(*versions: Sequence[_Entry]) -> tuple[_Entry, ...]:
    return tuple(_carried_by_name(*({entry.id: entry for entry in entries} for entries in versions)).values())


def carry(now: Harness, start: Harness, end: Harness) -> Harness:
    """Make in `now` the changes that lead from `start` to `end`. What was edited since `start` stays."""
    if now.system_prompt == start.system_prompt:
        prompt = end.system_prompt
    else:
        had, has, lines = (harness.system_prompt.splitlines() for harness in (start, end, now))
        prompt = "\n".join([line for line in lines if line in has or line not in had])
        prompt = "\n".join([prompt, *(line for line in has if line not in had and line not in lines)]).strip()
    policies = now.tool_policy, start.tool_policy, end.tool_policy
    lists = {key: _carried_entries(*(getattr(policy, key) for policy in policies)) for key in SECTIONS}
    return Harness(
        system_prompt=prompt,
        rules=_carried_entries(now.rules, start.rules, end.rules),
        memory=_carried_entries(now.memory, start.memory, end.memory),
        tool_policy=replace(_carried(*policies), tools=_carried_by_name(*(p.tools for p in policies)), **lists),
    )
