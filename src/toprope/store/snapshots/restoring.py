"""Shows a plan as a diff, and carries it out."""

import contextlib
import difflib
import os
import shutil
import time
from collections.abc import Iterator

from toprope.core.events import Observation, ToolCall
from toprope.core.secrets import KnownSecrets
from toprope.store.snapshots import choices
from toprope.store.snapshots.losses import Comparison
from toprope.store.snapshots.model import FileState, Manifest, Snapshot, SnapshotError
from toprope.store.snapshots.plans import Plan, Restoration
from toprope.store.snapshots.reach import Reach
from toprope.store.snapshots.store import Store, opened
from toprope.store.snapshots.survey import look

_UNFINISHED = ".toprope-undo"
"""A file is written under this name and then renamed. The next undo clears away one that a kill left."""
_LARGEST_SHOWN = 200_000


def diff(plan: Plan) -> str:
    """From the files as they are to what the undo would make of them, with secrets masked."""
    with opened() as store:
        contents = store.contents(change.wanted for change in plan.changes)
    known, pairs = KnownSecrets(), []
    for change in plan.changes:
        texts = [_text(_content_now(change)), _text(contents.get(change.wanted.blob, b"") if change.wanted else b"")]
        pairs.append((change, texts))
        for text in texts:
            known.learn(ToolCall("", "read", {"path": change.path}))
            known.learn(Observation("", text or ""))
    return "".join(line for change, texts in pairs for line in _differences(change, texts, known))


def _content_now(change: Restoration) -> bytes:
    with contextlib.suppress(OSError):
        if change.now and change.now.kind == "link":
            return os.fsencode(os.readlink(change.path))
        if change.now and change.now.blob:
            with open(change.path, "rb") as file:
                return file.read(_LARGEST_SHOWN + 1)
    return b""


def _text(data: bytes) -> str | None:
    return None if b"\0" in data or len(data) > _LARGEST_SHOWN else data.decode(errors="replace")


def _differences(change: Restoration, texts: list[str | None], known: KnownSecrets) -> Iterator[str]:
    if all(state is None or state.kind == "folder" for state in (change.now, change.wanted)):
        return
    yield f"--- {change.path} (now)\n+++ {change.path} (restored)\n"
    if change.now and change.wanted and change.now.mode != change.wanted.mode:
        yield f"mode {change.now.mode:04o} -> {change.wanted.mode:04o}\n"
    if None in texts:
        yield "binary, or too long to show\n"
        return
    now, wanted = (known.mask_file(change.path, text or "").splitlines() for text in texts)
    yield from (f"{line}\n" for line in list(difflib.unified_diff(now, wanted, lineterm=""))[2:])
    if now == wanted and texts[0] != texts[1]:
        yield "only masked values or line endings differ\n"


def restore(plan: Plan) -> int:
    """Keep what is there now, then put the plan's files back. Returns the number of the snapshot that undoes this."""
    with opened() as store:
        reach = Reach(choices.read().exclude)
        comparison, source = Comparison(store, reach), plan.snapshot
        contents = store.contents(change.wanted for change in plan.changes)
        contents[""] = b""
        if missing := [each.path for each in plan.changes if each.wanted and each.wanted.blob not in contents]:
            raise SnapshotError(f"The copy of {missing[0]} is no longer kept. Nothing was changed.")
        _close_calls(store, comparison, source.project)
        undo = Snapshot(time=time.time(), project=source.project, cause="undo", call=f"undo of {source.number}")
        if plan.changes:
            store.save(undo, _present(store, reach, plan.changes))
            _write(plan.changes, contents)
            undo.losses, undo.open = comparison.losses(undo), False
            newer = {change.path for change in plan.changes if change.newer and source.cause != "undo"}
            undo.restored = [path for path in undo.losses if path not in newer]
            store.update(undo)
        _note_restored(store, plan)
    return undo.number


def _close_calls(store: Store, comparison: Comparison, project: str) -> None:
    """What calls took must be on record before the disk changes. One that took nothing may not have run yet."""
    snapshots = store.select("project = ?", project)
    waiting = [snapshot for snapshot in snapshots if snapshot.open]
    comparison.settle(snapshots)
    for snapshot in waiting:
        if snapshot.losses or snapshot.dropped:
            snapshot.open = False
            snapshot.restored = list(snapshot.losses) if snapshot.cause == "undo" else []
            store.update(snapshot)


def _note_restored(store: Store, plan: Plan) -> None:
    paths = {change.path for change in plan.changes}
    for snapshot in store.select("project = ? AND number >= ?", plan.snapshot.project, plan.snapshot.number):
        done = (
            paths & snapshot.losses.keys()
            if snapshot.cause != "undo" or snapshot.number == plan.snapshot.number
            else set()
        )
        done |= {ref.commit for ref in plan.refs if ref in snapshot.dropped}
        if done:
            snapshot.restored = sorted({*snapshot.restored, *done})
            store.update(snapshot)


def _present(store: Store, reach: Reach, changes: list[Restoration]) -> Manifest:
    """All that the undo would write over. Raises if any of it cannot be kept."""
    files: dict[str, FileState | None] = {}
    replaced = {change.path for change in changes if change.wanted and change.wanted.kind == "folder"}
    for change in changes:
        blocker = _blocker(change.path)
        if blocker and blocker not in replaced:
            raise SnapshotError(f"{blocker} is no longer a folder. Move it away, and run `toprope undo` again.")
        if blocker:
            files[change.path] = None
            continue
        for path in _written_over(change):
            state = files[path] = look(path, None, store.put)
            if state and state.kind != "folder" and (why := reach.refusal(path) or ("" if state.blob else "too large")):
                raise SnapshotError(
                    f"{path} is in the way, and no copy of it can be kept ({why}). Move it away, and run "
                    "`toprope undo` again. Nothing was changed."
                )
    return Manifest(files)


def _blocker(path: str) -> str:
    """The outermost link or file that stands where a folder above the path was."""
    parts = path.split("/")
    folders = ("/".join(parts[:end]) for end in range(2, len(parts)))
    return next((each for each in folders if os.path.islink(each) or os.path.isfile(each)), "")


def _written_over(change: Restoration) -> Iterator[str]:
    yield change.path
    if _is_folder(change.path) and change.wanted and change.wanted.kind != "folder":
        for folder, folders, names in os.walk(change.path):
            yield from (os.path.join(folder, name) for name in (*folders, *names))


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _write(changes: list[Restoration], contents: dict[str, bytes]) -> None:
    """Each step leaves whole files, so that the same undo can finish the job after a kill."""
    ordered = sorted(changes, key=lambda change: change.path.split("/"))
    for change in ordered:
        if change.wanted:
            with _writable(os.path.dirname(change.path)):
                _put(change.path, change.wanted, contents.get(change.wanted.blob, b""))
    for change in reversed(ordered):
        if _blocker(change.path):
            continue
        if change.wanted and change.wanted.kind == "folder":
            os.chmod(change.path, change.wanted.mode)
        elif change.wanted is None and not _is_folder(change.path):
            with contextlib.suppress(FileNotFoundError), _writable(os.path.dirname(change.path)):
                os.unlink(change.path)
        elif change.wanted is None and not os.listdir(change.path):
            os.rmdir(change.path)


@contextlib.contextmanager
def _writable(folder: str) -> Iterator[None]:
    os.makedirs(folder, exist_ok=True)
    mode = None if os.access(folder, os.W_OK | os.X_OK) else os.stat(folder).st_mode
    if mode is not None:
        os.chmod(folder, mode | 0o700)
    try:
        yield
    finally:
        if mode is not None:
            os.chmod(folder, mode)


def _put(path: str, wanted: FileState, data: bytes) -> None:
    if wanted.kind == "folder":
        if not _is_folder(path):
            with contextlib.suppress(FileNotFoundError):
                os.unlink(path)
            os.mkdir(path, wanted.mode | 0o700)
        os.chmod(path, wanted.mode | 0o700)
        return
    unfinished = os.path.join(os.path.dirname(path), _UNFINISHED)
    with contextlib.suppress(FileNotFoundError):
        os.unlink(unfinished)
    if wanted.kind == "link":
        os.symlink(data, os.fsencode(unfinished))
    else:
        with open(os.open(unfinished, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(data)
            file.flush()
            os.fchmod(file.fileno(), wanted.mode)
    if _is_folder(path):
        shutil.rmtree(path)
    os.replace(unfinished, path)
