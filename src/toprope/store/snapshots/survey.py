"""Finds and reads the files of one snapshot, within its limits."""

import glob
import os
import re
import stat
import time
from collections import deque
from collections.abc import Callable, Collection, Mapping
from fnmatch import fnmatchcase

from toprope.store.snapshots import choices, git
from toprope.store.snapshots.model import FileState, Manifest
from toprope.store.snapshots.reach import Reach, located, under
from toprope.store.snapshots.store import blob_name

OVER_LIMIT = "over the limit of one snapshot"
_SETTLED = 2_000_000_000
"""Nanoseconds. A file that changed more recently could change again within the same tick of the disk's clock."""


def look(path: str, known: FileState | None = None, put: Callable[[bytes], str] = blob_name) -> FileState | None:
    """What is at the path now. One too large to keep is a file with no `blob`, and so is a socket or a device."""
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    mode = stat.S_IMODE(status.st_mode)
    if stat.S_ISDIR(status.st_mode):
        return FileState("folder", mode)
    if stat.S_ISLNK(status.st_mode):
        return FileState("link", 0, put(os.fsencode(os.readlink(path))))
    stamp = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    if known and known.stamp == stamp:
        return known
    if not stat.S_ISREG(status.st_mode) or status.st_size > choices.LARGEST_FILE:
        return FileState("file", mode, "", status.st_size)
    with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        data = file.read(status.st_size + choices.MB)
    settled = time.time_ns() - status.st_ctime_ns > _SETTLED
    return FileState("file", mode, put(data), len(data), stamp if settled else "")


class Survey:
    """What is added first has the first claim on the limits."""

    def __init__(
        self, project: str, reach: Reach, put: Callable[[bytes], str], known: Mapping[str, FileState | None]
    ) -> None:
        self.manifest = Manifest()
        self._project, self._reach, self._put, self._known = project, reach, put, known
        self._size, self._give_up_at = 0, time.monotonic() + choices.SECONDS

    def add_work(self, folder: str, *, aimed_at_ignored: bool = False) -> None:
        """All in a project that no commit holds."""
        if folder in self.manifest.commits or not os.path.isdir(folder):
            return
        if self._reach.is_too_wide(folder):
            self.manifest.left_out[folder] = "a whole home or system folder is never kept"
        elif not self._refused(folder) and not self._add_repository(folder, aimed_at_ignored):
            self._walk(folder, work=True)

    def add_target(self, target: str) -> None:
        """A file, a folder with all in it, or what a pattern matches."""
        paths = [target]
        if glob.has_magic(target) and not os.path.lexists(target):
            fixed = os.path.realpath(os.path.dirname(re.split(r"[*?\[]", target)[0]))
            if self._reach.is_too_wide(fixed) and ("**" in target or not os.path.basename(target).strip("*.?")):
                paths = [fixed]
            elif "**" in target:
                return self._walk(fixed, wanted=os.path.basename(target))
            else:
                # Brackets may be part of a folder's name, as in `app/[id]`.
                paths = sorted({*glob.glob(target), *glob.glob(target.replace("[", "[[]"))})
        for path in map(located, paths):
            if os.path.islink(path) or not os.path.isdir(path):
                self.add_file(path)
            elif self._reach.is_too_wide(path):
                self.manifest.left_out[path] = "a whole home or system folder is never kept"
            elif not self._reach.is_rebuildable(path, self._project, ignored=False):
                self._walk(path)
        return None

    def add_file(self, path: str, largest: int = choices.LARGEST_FILE) -> None:
        files, left_out = self.manifest.files, self.manifest.left_out
        if path in files or self._refused(path):
            return
        try:
            size = os.lstat(path).st_size if os.path.lexists(path) else 0
            if size > largest:
                left_out[path] = f"larger than {largest // choices.MB} MB"
            elif self._is_full(size):
                left_out[path] = OVER_LIMIT
            elif (state := look(path, self._known.get(path), self._put)) and state.kind == "file" and not state.blob:
                return
            else:
                files[path] = state
                left_out.pop(path, None)
                self._size += size
                self._add_folders_above(path)
        except OSError as error:
            left_out[path] = f"cannot be read ({error.strerror})"

    def _add_folders_above(self, path: str) -> None:
        """For their modes, should they go with the file."""
        while under(path := os.path.dirname(path), self._project) and path not in self.manifest.files:
            if not os.path.isdir(path) or self._reach.is_too_wide(path):
                return
            self.manifest.files[path] = look(path)

    def _is_full(self, size: int = 0) -> bool:
        too_much = self._size + size > choices.LARGEST_SNAPSHOT or len(self.manifest.files) >= choices.MOST_FILES
        return too_much or time.monotonic() > self._give_up_at

    def _refused(self, path: str) -> bool:
        if (refusal := self._reach.refusal(path)) and os.path.lexists(path):
            self.manifest.left_out[path] = refusal
        return bool(refusal)

    def _add_repository(self, root: str, aimed_at_ignored: bool = False) -> bool:
        """Whether git could say what is uncommitted there."""
        if git.root_of(root) != root:
            return False
        try:
            status = git.status(root)
        except git.GitRefused:
            return False
        self.manifest.commits[root] = status.commit
        for path in status.changed:
            self.add_file(path)
        ignored = set(status.ignored)
        for path in status.untracked:
            self._add_other(path, ignored)
        for path in git.unusual_modes(root):
            self.add_file(path)
        for path in git.submodules(root):
            self.add_work(path, aimed_at_ignored=aimed_at_ignored)
        for path in sorted(ignored, key=os.path.isdir):
            self._add_other(path, (), ignored=True, sparing=not aimed_at_ignored)
        return True

    def _add_other(self, path: str, skip: Collection[str], *, ignored: bool = False, sparing: bool = False) -> None:
        if os.path.islink(path) or not os.path.isdir(path):
            self.add_file(path, choices.LARGEST_IGNORED_FILE if sparing else choices.LARGEST_FILE)
        elif not self._reach.is_rebuildable(path, self._project, ignored=ignored):
            # `git clean -ff` takes a nested repository whole, but every turn cannot afford to copy one.
            self._walk(path, work=sparing or not ignored, skip=skip, sparing=sparing)

    def _walk(
        self, top: str, *, work: bool = False, skip: Collection[str] = (), sparing: bool = False, wanted: str = ""
    ) -> None:
        """
        Args:
            work: Take only the uncommitted work of a repository on the way.
            wanted: A pattern for the names to take.
        """
        folders, histories, before = deque([top]), deque[str](), len(self.manifest.files)
        largest = choices.LARGEST_IGNORED_FILE if sparing else choices.LARGEST_FILE
        while folders or histories:
            folder = (folders or histories).popleft()
            if self._refused(folder) or (work and os.path.lexists(f"{folder}/.git") and self._add_repository(folder)):
                continue
            if not wanted:
                self.add_file(folder)
            for entry in self._entries(folder):
                if self._is_full() or (sparing and len(self.manifest.files) - before > choices.MOST_IGNORED_FILES):
                    self.manifest.left_out[top] = OVER_LIMIT
                    return
                matches = not wanted or fnmatchcase(entry.name, wanted)
                if entry.path in skip or (entry.name == ".git" and (work or wanted)):
                    continue
                if not entry.is_dir(follow_symlinks=False):
                    if matches:
                        self.add_file(entry.path, largest)
                elif "/.git/" in f"{entry.path}/":
                    histories.append(entry.path)
                elif self._reach.is_rebuildable(entry.path, self._project, ignored=sparing):
                    continue
                elif wanted and matches:
                    self._walk(entry.path)
                else:
                    folders.append(entry.path)

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as entries:
                return sorted(entries, key=lambda entry: entry.name)
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            self.manifest.left_out[folder] = f"cannot be read ({error.strerror})"
            return []
