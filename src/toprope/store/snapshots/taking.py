"""Takes a snapshot."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from toprope.store.snapshots import git
from toprope.store.snapshots.model import FileState, Manifest, Snapshot
from toprope.store.snapshots.reach import Reach
from toprope.store.snapshots.store import Store
from toprope.store.snapshots.survey import OVER_LIMIT, Survey


@dataclass(slots=True)
class Scope:
    """What is at risk."""

    targets: list[str] = field(default_factory=list)
    """Files, folders and patterns."""
    work: list[str] = field(default_factory=list)
    """Projects whose uncommitted work is."""
    ignored: bool = False
    """The files that git ignores in those projects are aimed at."""
    refs: list[str] = field(default_factory=list)
    """Repositories whose refs are."""

    def __bool__(self) -> bool:
        return bool(self.targets or self.work or self.refs)


def take(store: Store, reach: Reach, snapshot: Snapshot, scope: Scope) -> Manifest:
    """Fill in and save the snapshot, unless there is nothing to keep. Its `number` then stays 0."""
    earlier = next(iter(store.select("project = ? AND whole", snapshot.project, most=1)), None) if scope.work else None
    survey = Survey(snapshot.project, reach, store.put, store.manifest(earlier).files if earlier else {})
    for folder in scope.work:
        survey.add_work(folder, aimed_at_ignored=scope.ignored)
    for target in scope.targets:
        survey.add_target(target)
    manifest = survey.manifest
    if not scope.work and OVER_LIMIT in manifest.left_out.values() and git.root_of(snapshot.project):
        # Where not all fits, the room goes first to what no commit holds.
        store.close()
        return take(store, reach, snapshot, Scope(scope.targets, [snapshot.project], scope.ignored, scope.refs))
    snapshot.whole = snapshot.project in scope.work
    snapshot.refs = {root: git.refs(root) for root in scope.refs}
    holds_something = any(manifest.files.values()) or manifest.commits or snapshot.refs
    if holds_something:
        store.save(snapshot, manifest, earlier)
    return manifest


def unsaved(files: Iterable[tuple[str, FileState | None]]) -> list[str]:
    """Those of the files whose content is not in their repository's last commit."""
    by_root: dict[str, dict[str, FileState]] = {}
    roots: dict[str, str] = {}
    for path, state in files:
        if state and state.kind != "folder" and not state.repository:
            folder = path.rpartition("/")[0]
            if folder not in roots:
                roots[folder] = git.root_of(folder or "/")
            by_root.setdefault(roots[folder], {})[path] = state
    found = []
    for root, states in by_root.items():
        saved = git.committed(root, "HEAD", states) if root else {}
        found += [path for path, state in states.items() if path not in saved or saved[path].blob != state.blob]
    return sorted(found)
