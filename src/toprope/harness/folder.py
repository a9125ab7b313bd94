"""A harness on disk: four files that people edit, and a history that commands append to."""

import os
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

import msgspec

from toprope.core.errors import HarnessError
from toprope.core.files import write_atomic
from toprope.harness import seeds, yaml_text
from toprope.harness.history import Cause, Restoring, Staged, Version, carry, in_force, last_undoable, numbered
from toprope.harness.marker import MARKER, PLAIN, Marker, marker_of
from toprope.harness.parsing import Files, parse
from toprope.harness.presets import preset, preset_files
from toprope.harness.records import FILE_OF, Harness
from toprope.harness.writing import diff, rewrite

FORMAT = 1
NAMES = (*FILE_OF.values(), MARKER)
_T = TypeVar("_T")


class _Stored(msgspec.Struct, frozen=True):
    format: int = FORMAT


class _Pending(msgspec.Struct, frozen=True):
    """An update under way. It takes effect with the first file that is replaced, and then stands for the others."""

    before: Files
    version: Version

    def left(self, files: Files) -> Files:
        """The files that are still to be replaced."""
        new = {MARKER: PLAIN} | self.version.files
        before, now = {MARKER: PLAIN} | self.before, {MARKER: PLAIN} | files
        return {name: new[name] for name in NAMES if name in new and now.get(name) == before.get(name) != new[name]}

    def begun(self, files: Files) -> bool:
        new = self.version.files
        return any(files.get(name) == new.get(name) != self.before.get(name) for name in NAMES)


class _Seed(msgspec.Struct, frozen=True):
    format: int
    files: Files


class HarnessFolder:
    def __init__(self, path: Path | str, *, follows_seed: bool = False) -> None:
        """With `follows_seed`, a copy of a seed is read as its owner's changes over the installed one."""
        self.path, self.follows_seed = Path(path), follows_seed
        self.history = self.path / "history"
        self.shadow_file = self.history / "shadow.json"
        self._pending = self.history / "pending.json"

    def exists(self) -> bool:
        return any((self.path / name).exists() for name in NAMES)

    def create(self, files: Files) -> Version:
        if self.exists():
            raise HarnessError(f"{self.path} already holds a harness. Choose another folder, or remove that one.")
        with self.locked():
            return self._commit({}, files, "init")

    def stamp(self) -> tuple[tuple[int, int, int] | None, ...]:
        """Changes whenever the harness may have. Cheap enough to take before each decision."""
        stamps: list[tuple[int, int, int] | None] = []
        for name in (*NAMES, "history/pending.json"):
            try:
                status = os.stat(f"{self.path}/{name}")
                stamps.append((status.st_ctime_ns, status.st_size, status.st_ino))
            except OSError:
                stamps.append(None)
        return tuple(stamps)

    def on_disk(self) -> Files:
        """Whichever files are there, unchecked."""
        files = {name: text for name in NAMES if (text := _read_text(self.path / name)) is not None}
        with suppress(HarnessError):
            if marker_of(files) == Marker():
                files.pop(MARKER, None)
        return files

    def stored(self) -> Files:
        """The text of one whole version, even while another process writes the next."""
        self._finish_abandoned()
        for _ in range(200):
            before = self.stamp()
            pending, files = self._read_pending(), self.on_disk()
            if self.stamp() != before:
                continue
            if pending and pending.begun(files):
                files |= pending.left(files)
            elif not files:
                raise HarnessError(f"{self.path} holds no harness. Make one with `toprope init {self.path}`.")
            if missing := [name for name in FILE_OF.values() if name not in files]:
                raise HarnessError(f"{self.path / missing[0]} is missing. Restore it; an empty file will do.")
            return files
        raise HarnessError(f"{self.path} keeps changing while it is read. Stop whatever is writing to it.")

    def read(self) -> Files:
        """The text that is in force. It differs from `stored` only for a copy that follows the seed."""
        return self._followed(self.stored())

    def load(self) -> Harness:
        return parse(self.read(), str(self.path))

    def seed_of(self, files: Files) -> Files | None:
        """The seed that this text of the harness is a copy of, if it is one."""
        if (marker := marker_of(files, str(self.path))).extends:
            return None
        harness = parse(files, str(self.path))
        seed_files = self._stored_seed(marker.seed) or seeds.likeliest_seed(harness)
        seed = parse(seed_files)
        share = seeds.seed_share(harness, seed)
        # Someone who started empty and borrowed a record or two did not ask for the rest.
        return seed_files if share > 0.5 or (share and (marker.seed or self._began_as(seed))) else None

    def version_paths(self) -> list[Path]:
        return sorted(self.history.glob("[0-9]*.json"), key=lambda path: (len(path.name), path.name))

    def versions(self) -> list[Version]:
        """Oldest first. Edits by hand join the list at the next `save`, `rollback` or `snapshot`."""
        return [read_stored(path, Version) for path in self.version_paths()]

    def snapshot(self) -> Version:
        """The current version, after recording any edits by hand as one."""
        with self.locked():
            return self._snapshot()

    def timeline(self) -> list[Version]:
        """Every version up to the present text, unless that is broken or the folder is read-only."""
        try:
            self.snapshot()
        except (HarnessError, OSError):
            if not self.versions():
                raise
        return self.versions()

    def staged(self) -> Staged | None:
        try:
            return read_stored(self.shadow_file, Staged)
        except FileNotFoundError:
            return None

    def compare(self, old: Version, new: Version) -> str:
        """The difference between any two versions, also where one is a copy of a seed and the other is not."""
        return self._diff(old.files, new.files)

    def restoring(self, number: int) -> Restoring:
        versions = self.timeline()
        difference = self._diff(self.on_disk(), numbered(versions, number).files)
        return Restoring(difference, tuple(in_force(versions, after=number)))

    def save(
        self, harness: Harness, cause: Cause, *, base: Harness, summary: str = "", evidence: tuple[str, ...] = ()
    ) -> Version:
        """Make `harness`, which was derived from `base`, active. Edits made to the folder meanwhile are kept.

        If that changes nothing, no version is added and the current one is returned.
        """
        with self.locked():
            version = self._snapshot()
            files = self._followed(version.files)
            active = carry(parse(files), base, harness)
            if (changed := rewrite(files, active)) != files:
                version = self._commit(version.files, changed, cause, summary, evidence)
            # A candidate that is now active must not come back into shadow after a rollback.
            with suppress(HarnessError):
                if (staged := self.staged()) and staged.over(active) == active:
                    self.shadow_file.unlink()
            return version

    def replace(self, files: Files, cause: Cause, *, seen: Files, summary: str = "") -> Version:
        """Make this text active, unless the stored one is no longer `seen`."""
        with self.locked():
            if self._snapshot().files != seen:
                raise HarnessError(f"{self.path} has changed meanwhile. Run the command again.")
            return self._commit(seen, files, cause, summary)

    def rollback(self, to: int | None = None) -> Version:
        """Take back the last command's change and keep later edits by hand; or restore version `to` whole."""
        with self.locked():
            try:
                self._snapshot()
            except HarnessError:
                if to is None:
                    raise
                # A broken harness can be restored too, and its text is kept.
                self._append(self._version(self.on_disk(), "hand edit", digest="broken"))
            versions, files = self.versions(), self.on_disk()
            return self._undo_last(versions, files) if to is None else self._restore(versions, files, to)

    @contextmanager
    def locked(self, patience: float = 30) -> Iterator[None]:
        from filelock import FileLock, Timeout

        if not self.history.is_dir():
            self.history.mkdir(parents=True, exist_ok=True)
            write_atomic(self.history / ".gitignore", b".lock\n*.tmp\npending.json\n")
        try:
            with FileLock(self.history / ".lock", timeout=patience):
                if pending := self._read_pending():
                    if pending.begun(self.on_disk()):
                        self._finish(pending)
                    else:
                        self._pending.unlink()
                yield
        except Timeout as error:
            raise HarnessError(f"{self.path} is being changed by another command. Try again when it ends.") from error

    def _restore(self, versions: list[Version], files: Files, number: int) -> Version:
        wanted = numbered(versions, number)
        if wanted.files == files or (wanted.files.get(MARKER) != files.get(MARKER) and self._same(wanted.files, files)):
            raise HarnessError(f"the harness already is as in version {number}, so there is nothing to restore.")
        later = tuple(version.number for version in versions if version.number > number)
        return self._commit(files, self._followed(wanted.files), "rollback", f"restored version {number}", undoes=later)

    def _same(self, first: Files, second: Files) -> bool:
        with suppress(HarnessError):
            return self._followed(first) == self._followed(second)
        return False

    def _undo_last(self, versions: list[Version], files: Files) -> Version:
        last = last_undoable(versions)
        if last is None:
            raise HarnessError(
                f"{self.path}: no command has changed this harness, so there is nothing to undo. "
                "To drop edits by hand, name a version from `toprope history` with --to."
            )
        now, after = self._followed(files), self._followed(last.files)
        wanted = before = self._followed(versions[versions.index(last) - 1].files)
        if now != after:
            wanted = rewrite(now, carry(parse(now), parse(after), parse(before)))
            if last.cause == "upgrade" and not marker_of(now).extends:
                wanted = before | {name: wanted[name] for name in FILE_OF.values()}
        summary = f"undid version {last.number} ({last.cause}){', which was already gone' * (wanted == now)}"
        return self._commit(files, wanted, "rollback", summary, undoes=(last.number,))

    def _followed(self, files: Files) -> Files:
        seed = self.seed_of(files) if self.follows_seed else None
        return seeds.as_changes(files, seed) if seed else files

    def _diff(self, old: Files, new: Files) -> str:
        with suppress(HarnessError):
            if marker_of(old).extends != marker_of(new).extends:
                old, new = (seeds.as_changes(f, seed) if (seed := self.seed_of(f)) else f for f in (old, new))
        return diff(old, new)

    def _began_as(self, seed: Harness) -> bool:
        with suppress(HarnessError):
            first = [read_stored(path, Version).files for path in self.version_paths()[:1]]
            return any(seeds.seed_share(parse(files), seed) > 0.5 for files in first)
        return False

    def _stored_seed(self, digest: str) -> Files | None:
        if preset("seed").digest == digest:
            return preset_files("seed")
        path = self.history / f"seed-{digest}.json"
        return read_stored(path, _Seed).files if path.exists() else None

    def _read_pending(self) -> _Pending | None:
        try:
            return read_stored(self._pending, _Pending)
        except (FileNotFoundError, NotADirectoryError):
            return None

    def _finish_abandoned(self) -> None:
        """A command was killed between two files. What is enforced has to be what the files say."""
        if not self._pending.exists():
            return
        # A cloned folder can hold links, and merely reading it must not write through them.
        linked = any(path.is_symlink() for folder in (self.path, self.history) for path in folder.iterdir())
        if not linked and not self.path.is_symlink():
            with suppress(HarnessError, OSError), self.locked(patience=0):
                pass

    def _snapshot(self) -> Version:
        files, versions = self.stored(), self.versions()
        if versions and versions[-1].files == files:
            return versions[-1]
        return self._append(self._version(files, "hand edit", digest=self._digest(files)))

    def _digest(self, files: Files) -> str:
        return parse(self._followed(files), str(self.path)).digest

    def _version(self, files: Files, cause: Cause, *, digest: str) -> Version:
        number = max((version.number for version in self.versions()), default=0) + 1
        created = datetime.now(UTC).isoformat(timespec="seconds")
        return Version(format=FORMAT, number=number, digest=digest, created=created, cause=cause, files=files)

    def _append(self, version: Version) -> Version:
        _write_json(self.history / f"{version.number:04}.json", version)
        return version

    def _commit(
        self,
        before: Files,
        files: Files,
        cause: Cause,
        summary: str = "",
        evidence: tuple[str, ...] = (),
        undoes: tuple[int, ...] = (),
    ) -> Version:
        version = self._version(files, cause, digest=self._digest(files))
        if (seed := marker_of(files).seed) == preset("seed").digest:
            _write_json(self.history / f"seed-{seed}.json", _Seed(FORMAT, preset_files("seed")))
        pending = _Pending(before, msgspec.structs.replace(version, summary=summary, evidence=evidence, undoes=undoes))
        write_atomic(self._pending, msgspec.json.encode(pending))
        self._finish(pending)
        return pending.version

    def _finish(self, pending: _Pending) -> None:
        for name, text in pending.left(self.on_disk()).items():
            write_atomic(self.path / name, _encoded(text, like=self.path / name))
        if not (self.path / MARKER).exists():
            write_atomic(self.path / MARKER, PLAIN.encode())
        self._append(pending.version)
        self._pending.unlink()


def _write_json(path: Path, value: object) -> None:
    write_atomic(path, msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n")


def _encoded(text: str, *, like: Path) -> bytes:
    """With the line ends and byte-order mark that the file has, so that git shows only the lines that changed."""
    old = like.read_bytes() if like.exists() else b""
    crlf = 2 * old.count(b"\r\n") > old.count(b"\n")
    return BOM_UTF8 * old.startswith(BOM_UTF8) + (text.replace("\n", "\r\n") if crlf else text).encode()


def _read_text(path: Path) -> str | None:
    try:
        if path.stat().st_size > yaml_text.LARGEST_FILE:
            raise HarnessError(f"{path}: larger than the limit of {yaml_text.LARGEST_FILE:,} bytes. Remove records.")
        return path.read_text(encoding="utf-8-sig")
    except (FileNotFoundError, NotADirectoryError):
        return None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise HarnessError(f"{path}:{line}: not UTF-8 text. Save the file as UTF-8.") from error


def read_stored(path: Path, cls: type[_T]) -> _T:
    """One of the JSON files that Toprope keeps in a harness's history."""
    data = path.read_bytes()
    try:
        if (found := msgspec.json.decode(data, type=_Stored).format) > FORMAT:
            raise HarnessError(f"{path}: format {found} is newer than {FORMAT}. Upgrade Toprope to read it.")
        return msgspec.json.decode(data, type=cls)
    except msgspec.DecodeError as error:
        raise HarnessError(f"{path}: damaged ({error}). Restore it from git or a backup, or remove it.") from error
