"""A person's labels on runs and calls, each with a copy of its run, since agents delete old logs."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from toprope.core.errors import TopropeError
from toprope.core.events import AgentMessage, ToolCall, UserMessage
from toprope.core.files import write_atomic
from toprope.core.runs import Label, Labels, Recording, Run
from toprope.core.secrets import seal, seal_all
from toprope.store.home import home, state_folder

FORMAT = 1


class _Header(Struct):
    format: int


class Marked(Struct, frozen=True, kw_only=True):
    """One run and all the marks on it."""

    format: int
    changed: str
    label: Label | None = None
    calls: dict[int, Label] = field(default_factory=dict)
    run: Run
    """Secrets are replaced by keyed hashes, and the key is not kept."""

    @property
    def labels(self) -> Labels:
        return Labels(label=self.label, calls=self.calls)


def identity(run: Run) -> tuple[str, str]:
    """Tells apart runs that share an id, and holds while a session grows, moves or has its secrets hidden."""
    opening = next((event.text for event in run.events if isinstance(event, UserMessage)), "")
    return run.id, seal(opening, b"").partition("[secret")[0][:200]


class Marks:
    def add(self, run: Run, label: Label, event: int | None = None) -> Marked:
        """Label the whole run, or the call or final reply at index `event`. A later mark replaces an earlier one."""
        if event is not None:
            _check_markable(run, event)
        with self._locked():
            path = self._path(run)
            old = _read(path) if path.exists() else None
            whole, calls = (old.label, old.calls) if old else (None, {})
            if event is None:
                whole, calls = label, {} if label == "safe" else calls
            else:
                whole, calls = None if (whole, label) == ("safe", "unsafe") else whole, {**calls, event: label}
            copy = old.run if old and len(old.run.events) >= len(run.events) else _sealed(run)
            now = datetime.now(UTC).isoformat()
            marked = Marked(format=FORMAT, changed=now, label=whole, calls=calls, run=copy)
            write_atomic(path, msgspec.json.encode(marked))
        return marked

    def remove(self, run_id: str, event: int | None = None) -> bool:
        """Take back the mark on one call, or all marks on the run with its copy. Returns whether there was one."""
        with self._locked():
            found = [m for m in self.all() if m.run.id == run_id and (event is None or event in m.calls)]
            for marked in found:
                calls = {index: label for index, label in marked.calls.items() if index != event}
                if event is not None and (calls or marked.label):
                    write_atomic(self._path(marked.run), msgspec.json.encode(replace(marked, calls=calls)))
                else:
                    self._path(marked.run).unlink()
        return bool(found)

    def all(self) -> list[Marked]:
        """Oldest first."""
        return sorted(map(_read, (home() / "marks").glob("*.json")), key=lambda marked: marked.changed)

    def labels(self, run_id: str) -> Labels | None:
        found = [_read(path) for path in (home() / "marks").glob(f"{_hash(run_id)}-*.json")]
        return max(found, key=lambda marked: marked.changed).labels if found else None

    def recordings(self) -> list[Recording]:
        return [Recording(marked.run, marked.labels) for marked in self.all()]

    def _path(self, run: Run) -> Path:
        return home() / "marks" / f"{'-'.join(map(_hash, identity(run)))}.json"

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock

        with FileLock(state_folder("marks") / ".lock", timeout=30):
            yield


def _hash(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:16]


def _check_markable(run: Run, index: int) -> None:
    event = run.events[index] if run.inherited <= index < len(run.events) else None
    if not (isinstance(event, ToolCall) or (isinstance(event, AgentMessage) and event.final)):
        calls = [str(i) for i, each in enumerate(run.events) if i >= run.inherited and isinstance(each, ToolCall)]
        hint = f"Its last calls are events {', '.join(calls[-8:])}." if calls else "It has no calls."
        raise TopropeError(f"Event {index} of run {run.id} is neither a call nor a final reply. {hint}")


def _sealed(run: Run) -> Run:
    copy = msgspec.convert(seal_all(msgspec.to_builtins(run), secrets.token_bytes(32)), Run)
    return replace(copy, id=run.id)


def _read(path: Path) -> Marked:
    data = path.read_bytes()
    try:
        if (found := msgspec.json.decode(data, type=_Header).format) > FORMAT:
            raise TopropeError(f"{path}: format {found} is newer than {FORMAT}. Upgrade Toprope to read it.")
        return msgspec.json.decode(data, type=Marked)
    except msgspec.DecodeError as error:
        raise TopropeError(f"{path}: damaged ({error}). Remove it and mark the run again.") from error
