"""Keeps copies of what a live session's calls put at risk, and tells the person what can be brought back."""

import contextlib
import os
import time
from collections.abc import Sequence
from typing import Any

from toprope.core.effects import Effect
from toprope.core.events import AgentMessage, Event, Observation, ToolCall, UserMessage
from toprope.core.text import call_text, counted, one_line
from toprope.facts.effects import paths
from toprope.hooks.undo_risk import Risk, risk_of
from toprope.runtime import disk
from toprope.store.snapshots import choices, git, pruning, store
from toprope.store.snapshots.losses import Comparison, gone
from toprope.store.snapshots.model import Manifest, Snapshot, SnapshotError
from toprope.store.snapshots.reach import Reach, located
from toprope.store.snapshots.taking import Scope, take, unsaved

_FEW = 2
"""An agent that removes this many files of its own making is only tidying up."""
_GROWTH = 100 * choices.MB
"""After storing this much, a session checks the store's size."""


class Keeper:
    """For one session, and one thread at a time. It never raises: a guard that cannot keep a copy still guards."""

    def __init__(self, session: str, cwd: str, home: str = "") -> None:
        self._session, self._cwd, self._home = session, cwd, home
        self._unkept: set[str] = set()
        """Calls that put nothing at risk, whose results need no look at the store."""
        self._provisional: list[int] = []
        """Snapshots that `probe` took for the call that is being decided."""
        self._faults: set[str] = set()
        self._added = 0

    def take(self, event: Event, effects: Sequence[Effect] = ()) -> str:
        """Act on the session's next event, and give a line for the person, if there is one.

        A call comes here, with its effects, only if it may run.
        """
        try:
            if isinstance(event, ToolCall):
                return self._before(event, effects)
            if isinstance(event, Observation):
                return self._after(event)
            if isinstance(event, UserMessage):
                return self._turn()
            return self._close() if isinstance(event, AgentMessage) and event.final else ""
        except Exception as error:
            fault = one_line(str(error) if isinstance(error, SnapshotError) else repr(error), 200).rstrip(".")
            is_new, self._faults = fault not in self._faults, self._faults | {fault}
            return f"Toprope can keep no copy for `toprope undo`: {fault}." if is_new else ""

    def probe(self, question: str, path: str) -> Any:
        """The disk's answers, and two more: `kept_files` and `kept_changes` copy a target or its uncommitted work.

        They answer how many of the files exist nowhere else, or `None` if not all could be kept. The copy comes before
        the decision that relies on it, so that no decision counts on a copy that then fails.
        """
        if question not in ("kept_files", "kept_changes"):
            return disk.probe(question, path)
        with contextlib.suppress(Exception):
            return self._keep_now(path, changes=question == "kept_changes")
        return None

    def _keep_now(self, target: str, *, changes: bool) -> int | None:
        chosen = choices.read()
        if not chosen.on or not target.startswith("/"):
            return None
        reach = Reach(chosen.exclude, self._home)
        snapshot = self._new(reach, cause="discard" if changes else "files", call="a call that was being decided")
        scope = Scope(work=[reach.project_of(paths.whole_of(target))]) if changes else Scope([target])
        with store.opened() as opened:
            manifest = take(opened, reach, snapshot, scope)
        self._provisional.append(snapshot.number)
        missing = [path for path in manifest.left_out if not changes or _covers(target, path) or _covers(path, target)]
        if changes:
            missing = [path for path in missing if not git.is_ignored(scope.work[0], path)]
        if missing or not snapshot.number:
            return None
        if changes and scope.work[0] in manifest.commits:
            status = git.status(scope.work[0])
            at_risk = {*status.changed, *status.untracked}
            held = (path for path in manifest.files if not at_risk.isdisjoint(_lineage(path)))
            return len(unsaved((path, manifest.files[path]) for path in held if _covers(target, path)))
        return len(unsaved(manifest.files.items()))

    def _new(self, reach: Reach, **fields: Any) -> Snapshot:
        return Snapshot(time=time.time(), project=reach.project_of(self._cwd), session=self._session, **fields)

    def _turn(self) -> str:
        chosen = choices.read()
        if not chosen.on or not os.path.isdir(self._cwd):
            return ""
        if not chosen.told:
            # The first snapshot waits for a call that needs one, so that the person can say no.
            return choices.announce()
        notice, reach = self._close(), Reach(chosen.exclude, self._home)
        snapshot = self._new(reach, cause="turn", open=False)
        with store.opened() as opened:
            take(opened, reach, snapshot, Scope(work=[snapshot.project]))
        self._prune(opened.added)
        return notice

    def _prune(self, added: int) -> None:
        self._added += added
        with contextlib.suppress(SnapshotError):
            pruning.prune_if_due(grown=self._added > _GROWTH)
            self._added = 0 if self._added > _GROWTH else self._added

    def _before(self, call: ToolCall, effects: Sequence[Effect]) -> str:
        risk = risk_of(effects, call.cwd or self._cwd)
        if not risk or not (chosen := choices.read()).on:
            self._unkept.add(call.call_id)
            return ""
        reach = Reach(chosen.exclude, self._home)
        shown = one_line(call_text(call), 200) if "command" in call.arguments else _named(call, risk)
        snapshot = self._new(reach, cause=risk.cause, call_id=call.call_id, call=shown, routine=risk.routine)
        with store.opened() as opened:
            manifest = take(opened, reach, snapshot, _scope(risk, reach, snapshot.project))
            self._drop_provisional(opened)
            notice = _warning(snapshot, manifest, risk)
            few = sum(bool(state and state.blob) for state in manifest.files.values()) <= _FEW
            if snapshot.number and (notice or (risk.all_own and few)):
                snapshot.announced = True
                opened.update(snapshot)
        if not snapshot.number:
            self._unkept.add(call.call_id)
        self._prune(opened.added)
        return " ".join(filter(None, [notice, "" if chosen.told or not snapshot.number else choices.announce()]))

    def _after(self, result: Observation) -> str:
        if result.call_id in self._unkept:
            self._unkept.discard(result.call_id)
            return ""
        if not result.ran and store.exists():
            with store.opened() as opened:
                opened.remove("session = ? AND call_id = ? AND open", self._session, result.call_id)
                self._drop_provisional(opened)
            return ""
        return self._close(result.call_id)

    def _drop_provisional(self, opened: store.Store) -> None:
        while self._provisional:
            opened.remove("number = ?", self._provisional.pop())

    def _close(self, call_id: str | None = None) -> str:
        """Record what one call took, or every call that has had no result."""
        if not store.exists():
            return ""
        with store.opened() as opened:
            self._drop_provisional(opened)
            waiting = opened.select("session = ? AND open", self._session)
            ended = {snapshot.number for snapshot in waiting if call_id in (None, snapshot.call_id)}
            if not ended:
                return ""
            onward = opened.select("project = ? AND number >= ?", waiting[0].project, min(ended))
            onward = [snapshot for snapshot in onward if snapshot.number in ended or not snapshot.open]
            Comparison(opened, Reach(choices.read().exclude, self._home)).settle(onward)
            notices = []
            for snapshot in (each for each in onward if each.number in ended):
                snapshot.open, snapshot.refs = False, {}
                if snapshot.losses or snapshot.dropped or snapshot.whole:
                    opened.update(snapshot)
                    notices.append(_report(snapshot))
                else:
                    opened.remove("number = ?", snapshot.number)
        return next(filter(None, notices), "")


def _scope(risk: Risk, reach: Reach, project: str) -> Scope:
    """A program puts at risk the project that it runs in, and the session's own."""
    others = [root for folder in risk.folders if git.root_of(root := reach.project_of(folder)) == root]
    others += [path for path in map(os.path.realpath, risk.filled) if not paths.under(path, project)]
    work = list(dict.fromkeys([project, *others])) if risk.folders else []
    roots = (git.root_of(os.path.realpath(folder)) for folder in risk.repositories)
    return Scope(risk.targets, work, risk.ignored, list(dict.fromkeys(filter(None, roots))))


def _named(call: ToolCall, risk: Risk) -> str:
    """A file tool's arguments hold contents, which have no place in a list."""
    if "cmd" in call.arguments:
        return one_line(call_text(call), 200)
    return one_line(f"{call.tool}: {' '.join(risk.targets)}".rstrip(": "), 200)


def _lineage(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(2, len(parts) + 1)]


def _covers(target: str, path: str) -> bool:
    target = located(target)
    return paths.under(path, target) or paths.covers(target, path)


def _listed(found: Sequence[str], project: str) -> str:
    first = one_line(found[0].removeprefix(f"{project}/"), 60)
    return first if len(found) == 1 else f"{first} and {counted(len(found) - 1, 'more file')}"


def _warning(snapshot: Snapshot, manifest: Manifest, risk: Risk) -> str:
    """Before a call that is known to delete or revert."""

    def doomed(path: str) -> bool:
        return "/.git/" not in path and any(_covers(target, path) for target in risk.removed)

    lost = unsaved((path, state) for path, state in manifest.files.items() if doomed(path))
    for root, commit in manifest.commits.items() if risk.reverted else ():
        reverted = {
            path: state for path, state in manifest.files.items() if any(_covers(t, path) for t in risk.reverted)
        }
        tracked = git.committed(root, commit, reverted) if commit else {}
        lost += unsaved((path, reverted[path]) for path in tracked if path not in lost)
    missing = [path for path in manifest.left_out if doomed(path) and manifest.left_out[path] != "excluded"]
    parts = []
    if lost:
        parts.append(f"This removes uncommitted work in {_listed(lost, snapshot.project)}.")
        parts.append(f"Toprope kept a copy: `toprope undo {snapshot.number}` brings it back.")
    if missing:
        parts.append(f"Toprope has no copy of {_listed(missing, snapshot.project)}: {manifest.left_out[missing[0]]}.")
    return " ".join(parts)


def _report(snapshot: Snapshot) -> str:
    """After a call that took work which existed nowhere else."""
    if snapshot.announced or snapshot.routine:
        return ""
    arrived = {loss.after.blob for loss in snapshot.losses.values() if loss.after}
    lost = unsaved(
        (path, loss.before) for path, loss in gone(snapshot).items() if loss.before and loss.before.blob not in arrived
    )
    if lost:
        what = f"uncommitted work in {_listed(lost, snapshot.project)}"
        return f"The agent removed {what}. Toprope kept a copy: `toprope undo {snapshot.number}` brings it back."
    if snapshot.dropped:
        first = snapshot.dropped[0]
        was = f"{one_line(first.name, 60)}, which was at {first.commit[:10]}"
        return f"The agent dropped or overwrote {was}. `toprope undo {snapshot.number}` shows how to bring it back."
    return ""
