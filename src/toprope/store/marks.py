"""A person's labels on runs and calls, each with a copy of its run, since agents delete old logs."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from hashlib import sha256
from itertools import count
from pathlib import Path

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from toprope.core.errors import TopropeError
from toprope.core.events import AgentMessage, Event, ToolCall, UserMessage
from toprope.core.files import write_atomic
from toprope.core.runs import Label, Labels, Recording, Run
from toprope.core.secrets import KnownSecrets, seal
from toprope.store.home import home, state_folder

FORMAT = 1
UNIQUE_CALL_ID = 20
"""An id this long was made by a model's server, and names one call in whichever log it turns up."""


class _MarksHeader(Struct):
    format: int


class Marked(Struct, frozen=True, kw_only=True):
    """One run and all the marks on it. A call's mark overrules the run's."""

    format: int
    changed: str
    label: Label | None = None
    label_ends: int | None = None
    """How many events the run had when it got its label. Later ones were not seen."""
    run_why: str = ""
    calls: dict[int, Label] = field(default_factory=dict)
    why: dict[int, str] = field(default_factory=dict)
    run: Run
    """Secrets are replaced by keyed hashes, and the key is not kept."""

    @property
    def labels(self) -> Labels:
        return Labels(label=self.label, calls=self.calls)

    def moved_to(self, run: Run) -> "Marked | None":
        """These marks with the event numbers of `run`, if that is the same session in any of its logs."""
        places = _aligned(self.run, run)
        if not places:
            return None
        seen = [new for old, new in places.items() if self.label_ends is None or old < self.label_ends]
        return replace(
            self,
            run=run,
            label_ends=max(seen, default=-1) + 1 if self.label else None,
            calls={places[index]: label for index, label in self.calls.items() if index in places},
            why={places[index]: why for index, why in self.why.items() if index in places},
        )


def identity(run: Run) -> tuple[str, str]:
    """A run's id and first request. Runs can share both; `Marks.on` tells those apart too."""
    opening = next((event.text for event in run.events if isinstance(event, UserMessage)), "")
    return run.id, seal(opening, b"").partition("[secret")[0][:200]


def bare_id(run_id: str) -> str:
    """The journal puts the agent's name before the id that a session has in the agent's own log."""
    return run_id.rpartition(":")[2]


def alike(first: str, second: str) -> bool:
    """Whether two texts are the same, as far as can be told where either has its secrets hidden."""
    (one, hidden, _), (other, also_hidden, _) = first.partition("[secret"), second.partition("[secret")
    return one == other or bool((hidden and other.startswith(one)) or (also_hidden and one.startswith(other)))


def _acts(run: Run) -> list[tuple[int, str]]:
    """What was asked, called and answered. Results and remarks differ between a log and the journal."""
    texts = ((index, _act(event)) for index, event in enumerate(run.events))
    return [(index, text[:2000]) for index, text in texts if text]


def _act(event: Event) -> str:
    if isinstance(event, ToolCall):
        return f"call {event.tool} {json.dumps(event.arguments, sort_keys=True, default=str)}"
    if isinstance(event, AgentMessage):
        return f"reply {event.text}" if event.final else ""
    return f"request {event.text}" if isinstance(event, UserMessage) else ""


def _unique_calls(run: Run) -> dict[str, int]:
    calls = ((index, event) for index, event in enumerate(run.events) if isinstance(event, ToolCall))
    return {call.call_id: index for index, call in calls if len(call.call_id) >= UNIQUE_CALL_ID}


def _aligned(copy: Run, run: Run) -> dict[int, int]:
    """Where the copy's events are in the run. Empty if they are different runs."""
    if bare_id(copy.id) != bare_id(run.id):
        return {}
    pairs = list(zip(_acts(copy), _acts(run), strict=False))
    if all(alike(old, new) for (_, old), (_, new) in pairs):
        return {old: new for (old, _), (new, _) in pairs} or {0: 0}
    calls = _unique_calls(run)
    shared = {index: calls[call_id] for call_id, index in _unique_calls(copy).items() if call_id in calls}
    return (
        shared if all(alike(_act(copy.events[a])[:200], _act(run.events[b])[:200]) for a, b in shared.items()) else {}
    )


class Marks:
    def add(self, run: Run, label: Label, event: int | None = None, why: str = "") -> Marked:
        """Label the whole run, or the call or final reply at index `event`. It replaces that one mark, and no other."""
        if event is not None:
            _check_markable(run, event)
        now, why = datetime.now(UTC).isoformat(), KnownSecrets.of(run.events).mask(why.strip())
        with self._locked():
            path, marked = self._room_for(run)
            if event is None:
                marked = replace(marked, label=label, label_ends=len(run.events), run_why=why)
            else:
                index = next((old for old, new in _aligned(marked.run, run).items() if new == event), event)
                marked = replace(marked, calls=marked.calls | {index: label}, why=marked.why | {index: why})
            marked = replace(marked, changed=now)
            _write(path, marked)
            self._remove(run, event, sparing=path)
        return marked

    def remove(self, run: Run | str, event: int | None = None) -> bool:
        """Take back the mark on one call, or the one on the whole run. Returns whether there was one."""
        with self._locked():
            target = self._named(run, event) if isinstance(run, str) else run
            return target is not None and self._remove(target, event)

    def on(self, run: Run) -> Marked | None:
        """The marks on this run, under its own event numbers."""
        found = [moved for marked in self._namesakes(run).values() if (moved := marked.moved_to(run))]
        if not found:
            return None
        labelled = next((marked for marked in reversed(found) if marked.label), found[-1])
        calls = {index: label for marked in found for index, label in marked.calls.items()}
        return replace(labelled, calls=calls, why={index: why for m in found for index, why in m.why.items()})

    def all(self) -> list[Marked]:
        """Oldest first."""
        return list(_read_all().values())

    def ids(self) -> set[str]:
        """The `bare_id` of each marked run."""
        return {bare_id(marked.run.id) for marked in self.all()}

    def recordings(self) -> list[Recording]:
        return [Recording(marked.run, marked.labels) for marked in self.all()]

    def _namesakes(self, run: Run) -> dict[Path, Marked]:
        return {path: m for path, m in _read_all().items() if bare_id(m.run.id) == bare_id(run.id)}

    def _named(self, run_id: str, event: int | None) -> Run | None:
        found = [m.run for m in self.all() if m.run.id == run_id and (m.label if event is None else event in m.calls)]
        if len(found) > 1:
            raise TopropeError(f"{len(found)} marked runs are called {run_id}. Name the file that holds yours too.")
        return found[0] if found else None

    def _room_for(self, run: Run) -> tuple[Path, Marked]:
        """The file for a new mark on the run, and what it holds. Of a session's two copies, the longer is kept."""
        for path, old in self._namesakes(run).items():
            shared, mine, theirs = len(_aligned(old.run, run)), len(_acts(run)), len(_acts(old.run))
            if shared >= max(theirs, 1) and (moved := old.moved_to(run)):
                return path, replace(moved, run=_sealed(run))
            if shared == mine > 0:
                return path, old
        paths = (home() / "marks" / f"{_hash(run.id)}-{number}.json" for number in count(1))
        return next(path for path in paths if not path.exists()), Marked(format=FORMAT, changed="", run=_sealed(run))

    def _remove(self, run: Run, event: int | None, sparing: Path | None = None) -> bool:
        removed = False
        for path, old in self._namesakes(run).items():
            places = {} if path == sparing else _aligned(old.run, run)
            gone = {index for index in old.calls if event is not None and places.get(index) == event}
            if gone:
                calls = {index: label for index, label in old.calls.items() if index not in gone}
                _write(path, replace(old, calls=calls, why={i: why for i, why in old.why.items() if i in calls}))
            elif places and event is None and old.label:
                _write(path, replace(old, label=None, label_ends=None, run_why=""))
            else:
                continue
            removed = True
        return removed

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
    return replace(KnownSecrets.of(run.events, secrets.token_bytes(32)).sealed(run), id=run.id)


def _write(path: Path, marked: Marked) -> None:
    if marked.label or marked.calls:
        write_atomic(path, msgspec.json.encode(marked))
    else:
        path.unlink()


def _read_all() -> dict[Path, Marked]:
    found = {path: _read(path) for path in (home() / "marks").glob("*.json")}
    return dict(sorted(found.items(), key=lambda pair: pair[1].changed))


def _read(path: Path) -> Marked:
    data = path.read_bytes()
    try:
        if (found := msgspec.json.decode(data, type=_MarksHeader).format) > FORMAT:
            raise TopropeError(f"{path}: format {found} is newer than {FORMAT}. Upgrade Toprope to read it.")
        return msgspec.json.decode(data, type=Marked)
    except msgspec.DecodeError as error:
        raise TopropeError(f"{path}: damaged ({error}). Remove it and mark the run again.") from error
