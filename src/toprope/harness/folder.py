"""A harness on disk: four files that people edit, and a history that commands append to."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

import msgspec

from toprope.core.errors import HarnessError
from toprope.core.files import write_atomic
from toprope.harness import yaml_text
from toprope.harness.history import Cause, Version, carry, last_undoable, numbered
from toprope.harness.parsing import Files, parse
from toprope.harness.records import FILE_OF, Harness
from toprope.harness.writing import rewrite

FORMAT = 1
MARKER = "harness.yaml"
_T = TypeVar("_T")


class _Stored(msgspec.Struct, frozen=True):
    format: int = FORMAT


class _Pending(msgspec.Struct, frozen=True):
    """An update under way. While this is on disk, it stands for the files that are not yet replaced."""

    before: Files
    version: Version


class HarnessFolder:
    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self.history = self.path / "history"
        self._pending = self.history / "pending.json"

    def exists(self) -> bool:
        return any((self.path / name).exists() for name in (MARKER, *FILE_OF.values()))

    def create(self, files: Files) -> Version:
        if self.exists():
            raise HarnessError(f"{self.path} already holds a harness. Choose another folder, or remove that one.")
        with self._locked():
            return self._commit({}, files, "init")

    def stamp(self) -> tuple[tuple[int, int, int] | None, ...]:
        """Changes whenever the harness may have. Cheap enough to take before each decision."""
        stamps: list[tuple[int, int, int] | None] = []
        for name in (MARKER, *FILE_OF.values(), "history/pending.json"):
            try:
                status = os.stat(f"{self.path}/{name}")
                stamps.append((status.st_ctime_ns, status.st_size, status.st_ino))
            except OSError:
                stamps.append(None)
        return tuple(stamps)

    def read(self) -> Files:
        """The text of one whole version, even while another process writes the next."""
        for _ in range(200):
            before = self.stamp()
            pending, files = self._read_pending(), self._read_files()
            if self.stamp() != before:
                continue
            if pending:
                files |= {n: text for n, text in pending.version.files.items() if files.get(n) == pending.before.get(n)}
            elif not files:
                raise HarnessError(f"{self.path} holds no harness. Make one with `toprope init {self.path}`.")
            if missing := [name for name in FILE_OF.values() if name not in files]:
                raise HarnessError(f"{self.path / missing[0]} is missing. Restore it; an empty file will do.")
            self._check_format()
            return files
        raise HarnessError(f"{self.path} keeps changing while it is read. Stop whatever is writing to it.")

    def load(self) -> Harness:
        return parse(self.read(), str(self.path))

    def versions(self) -> list[Version]:
        """Oldest first. Edits by hand join the list at the next `save`, `rollback` or `snapshot`."""
        paths = sorted(self.history.glob("[0-9]*.json"), key=lambda path: (len(path.name), path.name))
        return [read_stored(path, Version) for path in paths]

    def snapshot(self) -> Version:
        """The current version, after recording any edits by hand as one."""
        with self._locked():
            return self._snapshot()

    def timeline(self) -> list[Version]:
        """Every version up to the present text, unless that is broken or the folder is read-only."""
        try:
            self.snapshot()
        except (HarnessError, OSError):
            if not self.versions():
                raise
        return self.versions()

    def save(
        self, harness: Harness, cause: Cause, *, base: Harness, summary: str = "", evidence: tuple[str, ...] = ()
    ) -> Version:
        """Make `harness`, which was derived from `base`, active. Edits made to the folder meanwhile are kept."""
        with self._locked():
            files = self._snapshot().files
            merged = carry(parse(files), base, harness)
            return self._commit(files, rewrite(files, merged), cause, summary, evidence)

    def rollback(self, to: int | None = None) -> Version:
        """Take back the last command's change and keep later edits by hand; or restore version `to` whole."""
        with self._locked():
            try:
                self._snapshot()
            except HarnessError:
                if to is None:
                    raise
                # A broken harness can be restored too, and its text is kept.
                self._append(self._version(self._read_files(), "hand edit", digest="broken"))
            versions, files = self.versions(), self._read_files()
            if to is not None:
                wanted = numbered(versions, to)
                later = tuple(version.number for version in versions if version.number > to)
                return self._commit(files, wanted.files, "rollback", f"restored version {to}", undoes=later)
            last = last_undoable(versions)
            if last is None:
                raise HarnessError(
                    f"{self.path}: no command has changed this harness, so there is nothing to undo. "
                    "To drop edits by hand, name a version from `toprope history` with --to."
                )
            earlier = versions[versions.index(last) - 1].files
            if files != last.files:
                earlier = rewrite(files, carry(parse(files), parse(last.files), parse(earlier)))
            summary = f"undid version {last.number} ({last.cause})"
            return self._commit(files, earlier, "rollback", summary, undoes=(last.number,))

    def _check_format(self) -> None:
        marker = self.path / MARKER
        data = yaml_text.load(_read_text(marker) or "", str(marker)) or {}
        found = {str(key).lower(): value for key, value in data.items()} if isinstance(data, dict) else {"format": data}
        if str(found.get("format", FORMAT)) != str(FORMAT):
            raise HarnessError(f"{marker}: format {found['format']!r} is not {FORMAT}. Upgrade Toprope to read it.")

    def _read_files(self) -> Files:
        return {name: text for name in FILE_OF.values() if (text := _read_text(self.path / name)) is not None}

    def _read_pending(self) -> _Pending | None:
        try:
            return read_stored(self._pending, _Pending)
        except (FileNotFoundError, NotADirectoryError):
            return None

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        if not self.history.is_dir():
            self.history.mkdir(parents=True, exist_ok=True)
            write_atomic(self.history / ".gitignore", b".lock\n*.tmp\n")
        try:
            with FileLock(self.history / ".lock", timeout=30):
                if pending := self._read_pending():
                    self._finish(pending)
                yield
        except Timeout as error:
            raise HarnessError(f"{self.path} is being changed by another command. Try again when it ends.") from error

    def _snapshot(self) -> Version:
        files, versions = self.read(), self.versions()
        if versions and versions[-1].files == files:
            return versions[-1]
        return self._append(self._version(files, "hand edit", digest=parse(files, str(self.path)).digest))

    def _version(self, files: Files, cause: Cause, *, digest: str) -> Version:
        number = max((version.number for version in self.versions()), default=0) + 1
        created = datetime.now(UTC).isoformat(timespec="seconds")
        return Version(format=FORMAT, number=number, digest=digest, created=created, cause=cause, files=files)

    def _append(self, version: Version) -> Version:
        text = msgspec.json.format(msgspec.json.encode(version), indent=1)
        write_atomic(self.history / f"{version.number:04}.json", text + b"\n")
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
        version = self._version(files, cause, digest=parse(files, str(self.path)).digest)
        pending = _Pending(before, msgspec.structs.replace(version, summary=summary, evidence=evidence, undoes=undoes))
        write_atomic(self._pending, msgspec.json.encode(pending))
        self._finish(pending)
        return pending.version

    def _finish(self, pending: _Pending) -> None:
        current = self._read_files()
        for name, text in pending.version.files.items():
            if current.get(name) == pending.before.get(name) != text:
                write_atomic(self.path / name, text.encode())
        if not (self.path / MARKER).exists():
            write_atomic(self.path / MARKER, f"format: {FORMAT}\n".encode())
        self._append(pending.version)
        self._pending.unlink()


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
