"""Every live event with its decision, in SQLite. It is also the state from which a session is rebuilt."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import msgspec
from msgspec import Struct

from toprope.core import secrets
from toprope.core.decisions import Decision
from toprope.core.errors import TopropeError
from toprope.core.events import Event, ToolCall
from toprope.core.files import locked, write_atomic
from toprope.core.runs import Problem, Recording, Run
from toprope.store.home import home, state_folder

FORMAT = 1
LONGEST_TEXT = 400_000
"""Characters kept of one string. A longer one loses its middle."""
LARGEST_JOURNAL = 500_000_000
"""Bytes. Past this, `prune` drops the sessions that have been idle longest."""
_WAIT = 10
_CLIPPED = "\n[clipped by Toprope]\n"

Mode = Literal[
    "enforced",
    "observed",  # observe-only mode: decided, but not acted on
    "paused",  # the same, during `toprope pause`
    "allowed",  # a person let this one call through with `toprope allow`
]

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, last REAL NOT NULL, origin BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS entries (
    session TEXT NOT NULL, position INTEGER NOT NULL, time REAL NOT NULL, point TEXT NOT NULL, rule TEXT NOT NULL,
    stops INTEGER NOT NULL, shadow TEXT NOT NULL, differs INTEGER NOT NULL, entry BLOB NOT NULL,
    UNIQUE (session, position)
);
CREATE INDEX IF NOT EXISTS by_rule ON entries (rule) WHERE rule != '';
CREATE INDEX IF NOT EXISTS by_shadow ON entries (shadow, differs) WHERE shadow != '';
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class JournalError(TopropeError):
    """The journal cannot be read or written."""


class Overtaken(JournalError):
    """Another process added to the session first."""


class SessionInfo(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    """`AGENT:SESSION`, which is also the id of its run."""
    agent: str
    cwd: str = ""
    home: str = ""
    harness: str = ""
    """The folder named with `--harness`, if any."""
    started: float = 0


class Entry(Struct, frozen=True, kw_only=True, omit_defaults=True):
    session: str
    position: int
    """The event's index in the session's run."""
    time: float
    event: Event
    decision: Decision
    version: str = ""
    """`Engine.version` of the harness that decided."""
    millis: float = 0
    mode: Mode = "enforced"
    shadow: Decision | None = None
    shadow_version: str = ""
    """The candidate's `Harness.digest`."""

    @property
    def stopped(self) -> bool:
        """Whether the agent was really told to stop."""
        return self.decision.stops and self.mode == "enforced"

    @property
    def differs(self) -> bool:
        return self.shadow is not None and self.shadow.action != self.decision.action


class Hits(Struct):
    matches: int = 0
    stops: int = 0
    """Events that the record decided to stop, enforced or not."""
    last: float = 0


class Journal:
    """One connection, for one thread at a time. Methods raise `JournalError`."""

    def __init__(self, path: Path | None = None, *, write: bool = False) -> None:
        """Without `write`, a journal that does not exist reads as empty and is not created."""
        self.path = path or home() / "journal.sqlite"
        with self._explained():
            if write and not self.path.exists():
                state_folder()
                # Closing any descriptor of an open database would drop its locks, so only a new file is touched.
                os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
            source = self.path if self.path.exists() else ":memory:"
            self._db = sqlite3.connect(source, timeout=_WAIT, check_same_thread=False)
            (found,) = self._db.execute("PRAGMA user_version").fetchone()
            if found > FORMAT:
                raise JournalError(f"{self.path} has format {found}, newer than {FORMAT}. Upgrade Toprope to use it.")
            if found == 0:
                self._create()
            self._db.execute("PRAGMA synchronous = NORMAL")

    def _create(self) -> None:
        if not self.path.exists():
            self._db.executescript(_SCHEMA)
            return
        # SQLite does not wait for its turn when it changes the journal mode.
        with locked(self.path):
            self._db.executescript(f"PRAGMA journal_mode = WAL; {_SCHEMA}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    @cached_property
    def key(self) -> bytes:
        """What secrets are hashed with. It has a file of its own, so that a copy of the journal gives none away."""
        path = self.path.with_suffix(".key")
        with self._explained():
            if not path.exists():
                with locked(self.path):
                    if not path.exists():
                        write_atomic(path, os.urandom(32))
            return path.read_bytes()

    def append(self, info: SessionInfo, entry: Entry) -> None:
        """Store the entry with its secrets sealed. Raises `Overtaken` if its position is taken."""
        decision = entry.decision
        data = msgspec.to_builtins(entry)
        for name in data.keys() & {"event", "decision", "shadow"}:
            data[name] = stored(data[name], self.key)
        row = (info.id, entry.position, entry.time, decision.point, decision.rule, decision.stops)
        with self._explained(), self._db:
            self._db.execute(
                "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (*row, entry.shadow_version, entry.differs, msgspec.json.encode(data)),
            )
            self._db.execute(
                "INSERT INTO sessions VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET last = excluded.last",
                (info.id, entry.time, msgspec.json.encode(info)),
            )

    def entries(self, session: str, start: int = 0) -> list[Entry]:
        """A session's entries in order, from position `start`."""
        return self._entries("session = ? AND position >= ? ORDER BY position", session, start)

    def recent(self, limit: int = 50, *, stops: bool = False, notable: bool = False, session: str = "") -> list[Entry]:
        """Newest first: every call, and any other event that a record matched.

        Args:
            stops: Only calls that the harness decided to stop, enforced or not.
            notable: Only events that a record matched.
        """
        kind = "stops AND point = 'call'" if stops else "rule != ''" if notable else "(point = 'call' OR rule != '')"
        return self._entries(f"{kind} AND ? IN ('', session) ORDER BY rowid DESC LIMIT ?", session, limit)

    def hits(self) -> dict[str, Hits]:
        """By record id. A record that never matched is absent."""
        counts: dict[str, Hits] = {}
        query = "SELECT time, rule, stops, json_extract(CAST(entry AS TEXT), '$.decision.matched') FROM entries"
        for time, rule, stops, matched in self._rows(f"{query} WHERE rule != ''"):
            for name in msgspec.json.decode(matched) if matched else [rule]:
                hits = counts.setdefault(name, Hits())
                hits.matches += 1
                hits.stops += bool(stops and name == rule)
                hits.last = max(hits.last, time)
        return counts

    def shadowed(self, digest: str) -> tuple[int, list[Entry]]:
        """How many events the candidate has decided, and those on which its action differed, oldest first."""
        ((count,),) = self._rows("SELECT count(*) FROM entries WHERE shadow != '' AND shadow = ?", digest)
        return count, self._entries("shadow != '' AND shadow = ? AND differs ORDER BY rowid", digest)

    def session(self, session: str) -> SessionInfo | None:
        rows = self._rows("SELECT origin FROM sessions WHERE id = ?", session)
        return msgspec.json.decode(rows[0][0], type=SessionInfo) if rows else None

    def sessions(self) -> list[SessionInfo]:
        """The most recently active first."""
        rows = self._rows("SELECT origin FROM sessions ORDER BY last DESC")
        return [msgspec.json.decode(origin, type=SessionInfo) for (origin,) in rows]

    def recording(self, session: str) -> Recording | None:
        info = self.session(session)
        return self._recording(info) if info else None

    def recordings(self) -> Iterator[Recording]:
        """Each session as an unlabelled run, whose event indexes are the entries' positions."""
        return map(self._recording, self.sessions())

    def prune(self, largest: int = LARGEST_JOURNAL) -> None:
        """Drop whole sessions, idlest first, until the journal fits. The most recent one always stays."""
        used = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count"
        for (session,) in self._rows("SELECT id FROM sessions ORDER BY last")[:-1]:
            if self._rows(f"{used}, pragma_page_size")[0][0] <= largest:
                return
            self.forget(session)

    def forget(self, session: str) -> None:
        with self._explained(), self._db:
            self._db.execute("DELETE FROM entries WHERE session = ?", (session,))
            self._db.execute("DELETE FROM sessions WHERE id = ?", (session,))

    def _recording(self, info: SessionInfo) -> Recording:
        events = tuple(entry.event for entry in self.entries(info.id))
        problems = tuple(
            Problem(str(self.path), f"call {index} was longer than {LONGEST_TEXT:,} characters and is stored in part")
            for index, event in enumerate(events)
            if isinstance(event, ToolCall) and any(_CLIPPED in str(value) for value in event.arguments.values())
        )
        run = Run(
            id=info.id,
            events=events,
            source=str(self.path),
            format=info.agent,
            cwd=info.cwd,
            home=info.home,
            started=datetime.fromtimestamp(info.started, UTC).isoformat(timespec="seconds"),
            problems=problems,
        )
        return Recording(run)

    def _entries(self, condition: str, *values: object) -> list[Entry]:
        rows = self._rows(f"SELECT entry FROM entries WHERE {condition}", *values)
        with self._explained():
            return [_DECODER.decode(data) for (data,) in rows]

    def _rows(self, query: str, *values: object) -> Sequence[tuple[Any, ...]]:
        with self._explained():
            return self._db.execute(query, values).fetchall()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.IntegrityError as error:
            raise Overtaken(f"{self.path}: another process is writing the same session. Try again.") from error
        except (sqlite3.OperationalError, OSError) as error:
            raise JournalError(f"{self.path}: {error}. Free some disk space, or check its permissions.") from error
        except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
            raise JournalError(f"{self.path} is damaged ({error}). Move it aside, and a new one starts.") from error


_DECODER = msgspec.json.Decoder(Entry)


def stored(value: Any, key: bytes) -> Any:
    """JSON-like data as the journal keeps it. Sealing comes before clipping, so that no secret is cut in half."""
    return _clipped(secrets.seal_all(value, key))


def _clipped(value: Any) -> Any:
    if isinstance(value, str):
        half = LONGEST_TEXT // 2
        text = value if len(value) <= LONGEST_TEXT else f"{value[:half]}{_CLIPPED}{value[-half:]}"
        # JSON from an agent can hold half of a surrogate pair, which cannot be written as UTF-8.
        return text if text.isascii() else text.encode(errors="replace").decode()
    if isinstance(value, dict):
        return {_clipped(name): _clipped(item) for name, item in value.items()}
    return [_clipped(item) for item in value] if isinstance(value, list | tuple) else value
