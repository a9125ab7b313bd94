"""Keeps the store within its limits, and forgets on request."""

import os
import shutil
import time
from pathlib import Path

from toprope.store.snapshots import choices
from toprope.store.snapshots.plans import project_for
from toprope.store.snapshots.store import Store, exists, opened

_HOUR = 3600


def prune_if_due(*, grown: bool = False) -> None:
    """Once an hour, or after a large snapshot. Raises `SnapshotError` at once if the store is in use."""
    marker = choices.folder() / "pruned"
    if not exists() or (not grown and marker.exists() and marker.stat().st_mtime > time.time() - _HOUR):
        return
    with opened(alone=True, seconds=0) as store:
        marker.touch(0o600)
        store.remove("time < ?", time.time() - choices.DAYS * 24 * _HOUR)
        _sweep(store)
        oldest = "SELECT number FROM snapshots ORDER BY number LIMIT (SELECT (count(*) + 2) / 4 FROM snapshots)"
        while size(store) > choices.LARGEST_STORE and store.remove(f"number IN ({oldest})"):
            _sweep(store)


def size(store: Store) -> int:
    """Bytes on the disk."""
    counts = dict(line.split(": ") for line in store.git("count-objects", "-v").decode().splitlines())
    return (int(counts["size"]) + int(counts["size-pack"])) * 1024


def forget(folder: str, number: int | None = None) -> int:
    """Erase one snapshot, or all those of the folder's project, and say how many went."""
    if not exists():
        return 0
    with opened(alone=True, seconds=30) as store:
        project = project_for(store, folder)
        count = store.remove("project = ?", project) if number is None else store.remove("number = ?", number)
        _sweep(store, seconds=300)
    return count


def forget_all() -> None:
    """Erase the store, even one that is damaged. The person's choices stay."""
    (choices.folder() / "list.sqlite").unlink(missing_ok=True)
    if (choices.folder() / "git").exists():
        shutil.rmtree(choices.folder() / "git")


def _sweep(store: Store, seconds: float = choices.SECONDS) -> None:
    """Remove the contents that no listed snapshot needs, and whatever a kill left behind."""
    folder, needed = os.path.join(store.repository, "refs", "snapshots"), set(store.column("ref"))
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        if f"refs/snapshots/{name}" not in needed:
            os.unlink(os.path.join(folder, name))
    store.git("prune", "--expire=now", seconds=seconds)
    # Git keeps an import as a pack if it failed to unpack it.
    if any(Path(store.repository).glob("objects/pack/*.pack")):
        store.git("repack", "-a", "-d", "-q", seconds=seconds)
