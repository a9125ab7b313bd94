"""Versions of a harness, and what undoing one means."""

from collections.abc import Sequence
from typing import Any, Literal, TypeVar

from msgspec import Struct, field
from msgspec.structs import replace

from toprope.core.errors import HarnessError
from toprope.harness.parsing import Files
from toprope.harness.records import Harness, Memory, Record

Cause = Literal["init", "hand edit", "learn", "evolve", "allow", "promote", "rollback"]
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
    gone = undone(versions)
    made = (v for v in reversed(versions[1:]) if v.cause not in ("init", "hand edit", "rollback"))
    return next((version for version in made if version.number not in gone), None)


def _revert_fields(now: Any, before: Any, after: Any) -> Any:
    names = [n for n in now.__struct_fields__ if getattr(now, n) == getattr(after, n)]
    return replace(now, **{name: getattr(before, name) for name in names})


def _revert_entries(now: Sequence[_Entry], before: Sequence[_Entry], after: Sequence[_Entry]) -> tuple[_Entry, ...]:
    old, new = {entry.id: entry for entry in before}, {entry.id: entry for entry in after}
    kept = [
        _revert_fields(entry, old[entry.id], new[entry.id]) if entry.id in new else entry
        for entry in now
        if entry.id in old or entry.id not in new
    ]
    for position, entry in enumerate(before):
        if entry.id not in new and all(other.id != entry.id for other in now):
            kept.insert(position, entry)
    return tuple(kept)


def carry(now: Harness, start: Harness, end: Harness) -> Harness:
    """Make in `now` the changes that lead from `start` to `end`. What was edited since `start` stays."""
    if now.system_prompt == start.system_prompt:
        prompt = end.system_prompt
    else:
        had, has, lines = (harness.system_prompt.splitlines() for harness in (start, end, now))
        prompt = "\n".join([line for line in lines if line in has or line not in had])
        prompt = "\n".join([prompt, *(line for line in has if line not in had and line not in lines)]).strip()
    policies = now.tool_policy, end.tool_policy, start.tool_policy
    lists = {key: _revert_entries(*(getattr(p, key) for p in policies)) for key in ("policies", "detectors")}
    return Harness(
        system_prompt=prompt,
        rules=_revert_entries(now.rules, end.rules, start.rules),
        memory=_revert_entries(now.memory, end.memory, start.memory),
        tool_policy=replace(_revert_fields(*policies), **lists),
    )
