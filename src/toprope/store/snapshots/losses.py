"""Works out what a call took, by comparing its snapshot with the disk."""

import contextlib
import os
import re
import shlex
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePath

from msgspec.structs import replace

from toprope.store.snapshots import git
from toprope.store.snapshots.model import Cause, DroppedRef, FileState, Loss, Snapshot, SnapshotError, What
from toprope.store.snapshots.reach import Reach, under
from toprope.store.snapshots.store import Store
from toprope.store.snapshots.survey import look

LONGEST_CALL = 1800
"""Seconds. Where no event says that a call has ended, a file written later than this is somebody's newer work."""
_MOST_COMPARED = 200
_MOST_READ = 200_000
_LOST = ("removed", "emptied", "replaced")
_OUTPUT = re.compile(
    r"/(?:\.?(?:te?mp|logs?|coverage|nyc_output|test-results|playwright-report|eslintcache|DS_Store))(?:/|$)"
    r"|\.(?:log|tmp|pid|lock|py[co]|o|class|map|tsbuildinfo|swp|cache)$|-(?:wal|shm|journal)$"
)
_WORD = re.compile(rb"\w+")


class Comparison:
    """Snapshots against the disk as it is now. Git is asked once for each repository."""

    def __init__(self, store: Store, reach: Reach) -> None:
        self._store, self._reach = store, reach
        self._statuses: dict[str, git.Status | None] = {}

    def held(self, snapshot: Snapshot, *, across_commits: bool = False) -> dict[str, FileState | None]:
        """The snapshot's files, with those that were as committed then and may have changed since."""
        manifest = self._store.manifest(snapshot)
        states = dict(manifest.files)
        for root, commit in manifest.commits.items():
            if commit and (status := self._status(root)):
                moved = across_commits and status.commit not in ("", commit)
                paths = {*status.changed, *(git.differing(root, commit, status.commit) if moved else ())}
                paths -= states.keys() | manifest.left_out.keys()
                files = git.committed(root, commit, (path for path in paths if not self._reach.refusal(path)))
                folder = FileState("folder", git.usual_mode(root), repository=root)
                above = {str(each) for path in files for each in PurePath(path).parents if under(str(each), root)}
                states = dict.fromkeys(above, folder) | states | files
        return states

    def losses(self, snapshot: Snapshot) -> dict[str, Loss]:
        found = {}
        for path, before in self.held(snapshot, across_commits=snapshot.cause == "discard").items():
            loss = loss_at(path, before) if before or snapshot.cause == "undo" else None
            # A history that is still there has only moved on.
            if loss and (loss.what == "removed" or "/.git/" not in path):
                found[path] = loss
        edited = [path for path, loss in found.items() if loss.what == "edited"]
        for path in self._mostly_lost(snapshot, {path: found[path] for path in edited}):
            found[path] = replace(found[path], what="replaced")
        return found

    def settle(self, snapshots: list[Snapshot]) -> None:
        """Fill in what each open one took. They come newest first, since a loss belongs to the last call before it."""
        claimed: set[tuple[str, str, int]] = set()
        for snapshot in snapshots:
            if snapshot.open:
                losses = self.losses(snapshot).items()
                snapshot.losses = {
                    path: loss
                    for path, loss in losses
                    if _claim(path, loss) not in claimed and not _is_later(path, snapshot.time + LONGEST_CALL)
                }
                snapshot.dropped = list(dropped_refs(snapshot))
            claimed.update(_claim(path, loss) for path, loss in snapshot.losses.items())

    def _status(self, root: str) -> git.Status | None:
        if root not in self._statuses:
            self._statuses[root] = None
            with contextlib.suppress(SnapshotError):
                self._statuses[root] = git.status(root, others=False) if git.root_of(root) == root else None
        return self._statuses[root]

    def _mostly_lost(self, snapshot: Snapshot, edits: dict[str, Loss]) -> Iterator[str]:
        """The edits that threw uncommitted changes away, or kept less than half of the words."""
        if snapshot.cause == "discard":
            yield from edits
            return
        if snapshot.routine:
            return
        for root, commit in self._store.manifest(snapshot).commits.items():
            saved = git.committed(root, commit, (path for path in edits if under(path, root))) if commit else {}
            yield from (path for path, state in saved.items() if (now := edits[path].after) and now.blob == state.blob)
        compared = dict(islice(edits.items(), _MOST_COMPARED))
        contents = self._store.contents(loss.before for loss in compared.values())
        for path, loss in compared.items():
            if loss.before and loss.after and loss.after.blob:
                with contextlib.suppress(OSError), open(path, "rb") as file:
                    if _is_mostly_lost(contents.get(loss.before.blob, b""), file.read(), snapshot.cause):
                        yield path


def _is_mostly_lost(old: bytes, new: bytes, cause: Cause) -> bool:
    if b"\0" in old:
        # A program that changes a database or an image is at work.
        return cause != "program" or len(new) * 2 <= len(old)
    words = set(_WORD.findall(old[:_MOST_READ]))
    return len(words.intersection(_WORD.findall(new[: 2 * _MOST_READ]))) * 2 <= len(words)


def loss_at(path: str, before: FileState | None) -> Loss | None:
    """How the path differs from an earlier state, if it does."""
    try:
        now = look(path, before) if os.path.realpath(os.path.dirname(path)) == os.path.dirname(path) else None
    except OSError:
        now = FileState("file")
    if before is None:
        return Loss("added", None, now) if now else None
    if before.repository and now and now.kind == before.kind and now.mode & 0o100 == before.mode & 0o100:
        # Git knows only whether a file is a program.
        before = replace(before, mode=now.mode)
    return None if before.same_as(now) else Loss(_what(before, now), before, now)


def _what(before: FileState, now: FileState | None) -> What:
    if now is None:
        return "removed"
    if now.kind != before.kind or (now.kind == "link" and now.blob != before.blob):
        return "replaced"
    if now.blob == before.blob:
        return "mode"
    return "edited" if now.size else "emptied"


def gone(snapshot: Snapshot) -> dict[str, Loss]:
    """The losses of content, but for logs and the like, which programs rewrite all the time."""

    def is_output(path: str) -> bool:
        return snapshot.cause == "program" and bool(_OUTPUT.search(path.removeprefix(snapshot.project)))

    return {path: loss for path, loss in snapshot.losses.items() if loss.what in _LOST and not is_output(path)}


def _claim(path: str, loss: Loss) -> tuple[str, str, int]:
    return (path, loss.before.blob, loss.before.mode) if loss.before else (path, "", 0)


def _is_later(path: str, moment: float) -> bool:
    return os.path.lexists(path) and os.lstat(path).st_mtime > moment


def dropped_refs(snapshot: Snapshot) -> Iterator[DroppedRef]:
    """The refs that are gone, or that no longer lead to their commit."""
    for root, before in snapshot.refs.items():
        now = git.refs(root) if git.root_of(root) == root else before
        for name, commit in before.items():
            if now.get(name) != commit and not (name in now and git.leads_to(root, commit, now[name])):
                shown, words = _way_back(name, commit, gone=name not in now)
                yield DroppedRef(shown, commit, shlex.join(["git", "-C", root, *words]))


def _way_back(ref: str, commit: str, *, gone: bool) -> tuple[str, list[str]]:
    if ref.startswith("stash "):
        return "a stash", ["stash", "store", "-m", "restored", commit]
    _, kind, name = ref.split("/", 2)
    if kind == "remotes":
        remote, _, branch = name.partition("/")
        return name, ["push", *([] if gone else ["--force-with-lease"]), remote, f"{commit}:refs/heads/{branch}"]
    command = "branch" if kind == "heads" else "tag"
    return f"{command} {name}", [command, name if gone else f"{name}-before", commit]
