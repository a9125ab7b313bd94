"""Chooses what an undo would do."""

import os
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from toprope.store.snapshots import choices
from toprope.store.snapshots.losses import Comparison, gone, loss_at
from toprope.store.snapshots.model import DroppedRef, FileState, Loss, Snapshot, SnapshotError, What
from toprope.store.snapshots.reach import Reach, located, under
from toprope.store.snapshots.store import Store, exists, opened

_DAY = 86_400
_POINTER = b"version https://git-lfs"


@dataclass(frozen=True, slots=True)
class Restoration:
    path: str
    what: What
    """What became of the path since the snapshot."""
    wanted: FileState | None
    now: FileState | None
    newer: bool = False
    """It has changed again since the call. The undo keeps that version before it writes."""


@dataclass(slots=True)
class Plan:
    snapshot: Snapshot
    changes: list[Restoration] = field(default_factory=list)
    refs: list[DroppedRef] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    """What is gone and cannot come back, and why."""

    def __bool__(self) -> bool:
        return bool(self.changes or self.refs)


def history(folder: str) -> list[Snapshot]:
    """The snapshots of the folder's project, newest first, each with what its call took."""
    if not exists():
        return []
    with opened() as store:
        return _history(store, _comparison(store), folder)


def restorable(session: str) -> dict[str, int]:
    """For each of a session's calls that took something, or may have: the number of its snapshot."""
    return {each.call_id: each.number for each in _of_calls(session) if each.open or each.losses or each.dropped}


def undone(session: str) -> set[str]:
    """The session's calls whose damage has all been put back."""
    return {each.call_id for each in _of_calls(session) if each.is_undone}


def _of_calls(session: str) -> list[Snapshot]:
    if not exists():
        return []
    with opened() as store:
        return [snapshot for snapshot in store.select("session = ?", session) if snapshot.call_id]


def latest(folder: str, paths: Sequence[str] = ()) -> Plan | None:
    """The plan for the latest damage that has not been undone. A loss comes before an edit of the same day."""
    if not exists():
        return None
    with opened() as store:
        comparison = _comparison(store)
        snapshots = _history(store, comparison, folder)
        edit: Plan | None = None
        for snapshot in snapshots:
            if edit and snapshot.time < edit.snapshot.time - _DAY:
                break
            losses = _pending(snapshot, paths)
            grave = bool(paths) or _is_grave(snapshot, losses)
            may_be_edit = edit is None and snapshot.cause != "undo"
            if (grave or may_be_edit) and (found := _plan(store, snapshot, losses, paths, refs=grave)):
                if grave:
                    return found
                edit = found
        return edit or _unexplained(store, comparison, snapshots, paths)


def plan(number: int, paths: Sequence[str] = (), *, since: bool = False) -> Plan:
    """The plan for what one call took. With `since`, or for a turn's snapshot, for all that changed from then on."""
    with opened() as store:
        found = store.select("number = ?", number)
        if not found:
            raise SnapshotError(f"There is no snapshot {number}. `toprope undo --list` shows those that are kept.")
        comparison, snapshot = _comparison(store), found[0]
        onward = store.select("project = ? AND number >= ?", snapshot.project, number)
        if since or snapshot.cause == "turn":
            return _plan(store, snapshot, _since(comparison, onward[::-1]), paths)
        comparison.settle(onward)
        return _plan(store, onward[-1], onward[-1].losses, paths, refs=True)


def _comparison(store: Store) -> Comparison:
    return Comparison(store, Reach(choices.read().exclude))


def project_for(store: Store, folder: str) -> str:
    """The nearest folder, from this one up, that has snapshots."""
    folder = os.path.realpath(folder)
    reach = Reach([])
    above = (each for each in store.column("project") if each == folder or not reach.is_too_wide(each))
    return max((each for each in above if under(folder, each)), key=len, default=folder)


def _history(store: Store, comparison: Comparison, folder: str) -> list[Snapshot]:
    snapshots = store.select("project = ? AND time > ?", project_for(store, folder), time.time() - choices.DAYS * _DAY)
    comparison.settle(snapshots)
    return snapshots


def _among(path: str, paths: Iterable[str]) -> bool:
    return any(under(path, located(each)) for each in paths)


def _pending(snapshot: Snapshot, paths: Sequence[str]) -> dict[str, Loss]:
    """Of an undo, only the newer work that it wrote over: a second `undo` must not bring the damage back."""
    if snapshot.cause == "undo" and snapshot.open:
        return {}
    restored = set() if paths and snapshot.cause != "undo" else set(snapshot.restored)
    return {path: loss for path, loss in snapshot.losses.items() if path not in restored}


def _is_grave(snapshot: Snapshot, losses: Mapping[str, Loss]) -> bool:
    if snapshot.cause == "undo":
        return bool(losses)
    refs = any(ref.commit not in snapshot.restored for ref in snapshot.dropped)
    modes = any(loss.what == "mode" for loss in losses.values())
    return not snapshot.routine and (refs or modes or not gone(snapshot).keys().isdisjoint(losses))


def _plan(
    store: Store, snapshot: Snapshot, losses: Mapping[str, Loss], paths: Sequence[str], *, refs: bool = False
) -> Plan:
    made = Plan(snapshot, refs=[] if paths or not refs else snapshot.dropped)
    wanted = {path: loss for path, loss in losses.items() if not paths or _among(path, paths)}
    if not wanted and not made.refs:
        return made
    # Folders that went with a file come back with it.
    above = {path: loss for path, loss in losses.items() if loss.before and loss.before.kind == "folder"}
    wanted |= {path: loss for path, loss in above.items() if paths and any(under(each, path) for each in wanted)}
    committed = store.contents(loss.before for loss in wanted.values() if loss.before and loss.before.repository)
    for path, then in sorted(wanted.items()):
        now = loss_at(path, then.before)
        in_commit = then.before.blob if then.before and then.before.repository else ""
        if now and in_commit and committed.get(in_commit, _POINTER).startswith(_POINTER):
            made.left_out[path] = "it was as committed, and only `git restore` can bring it back"
        elif now:
            newer = now.after is not None and now.after.kind != "folder" and not now.after.same_as(then.after)
            made.changes.append(Restoration(path, now.what if newer else then.what, now.before, now.after, newer))
    left_out = store.manifest(snapshot).left_out.items()
    made.left_out |= {path: why for path, why in left_out if not os.path.lexists(path)}
    return made


def _since(comparison: Comparison, snapshots: list[Snapshot]) -> dict[str, Loss]:
    """Each path as the first of the snapshots that knew it had it."""
    states: dict[str, FileState | None] = {}
    covered: list[str] = []
    for snapshot in snapshots:
        held = comparison.held(snapshot).items()
        states = {path: state for path, state in held if not any(under(path, root) for root in covered)} | states
        covered += [snapshot.project] if snapshot.whole and snapshot.project not in covered else []
    return {path: loss for path, state in states.items() if state and (loss := loss_at(path, state))}


def _unexplained(store: Store, comparison: Comparison, snapshots: list[Snapshot], paths: Sequence[str]) -> Plan | None:
    """What has gone since the last whole snapshot with no call to show for it, as when a background job took it."""
    last = next((snapshot for snapshot in snapshots if snapshot.whole), None)
    if last is None:
        return None
    losses = {path: loss for path, loss in comparison.losses(last).items() if paths or loss.what == "removed"}
    return _plan(store, last, losses, paths) or None
