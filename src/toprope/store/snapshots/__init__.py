"""Copies of what an agent is about to destroy, and the way back. Every function raises `SnapshotError`."""

from toprope.store.snapshots.choices import announce
from toprope.store.snapshots.model import Snapshot, SnapshotError
from toprope.store.snapshots.plans import Plan, Restoration, history, latest, plan, restorable, undone
from toprope.store.snapshots.pruning import forget, forget_all
from toprope.store.snapshots.restoring import diff, restore

__all__ = [
    "Plan",
    "Restoration",
    "Snapshot",
    "SnapshotError",
    "announce",
    "diff",
    "forget",
    "forget_all",
    "history",
    "latest",
    "plan",
    "restorable",
    "restore",
    "undone",
]
