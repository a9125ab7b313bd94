"""Every live event with its decision, in SQLite. It is also the state from which a session is rebuilt."""

import json
import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

import msgspec
from msgspec import Struct

from toprope.core.decisions import Decision
from toprope.core.errors import TopropeError
from toprope.core.events import Event, ToolCall
from toprope.core.files import locked, write_atomic
from toprope.core.runs import Problem, Recording, Run
from toprope.core.secrets import KnownSecrets
from toprope.store.home import home, state_folder

FORMAT = 1
LARGEST_JOURNAL = 500_000_000
"""Bytes. Past this, `prune` drops the sessions that have been idle longest."""
_WAIT = 5
_KNOWN_SESSIONS = 256
_CLIPPED = "\n[clipped by Toprope]\n"
"""Where the first release cut the middle out of a long text."""
_SEALED = b'{"sealed":2,'
"""Starts an entry that was sealed with all that its session knew. The first release sealed fewer forms."""
_NO_RECORD = "-"
"""In place of a record's id, on a row that is of interest though none decided it."""
_T = TypeVar("_T")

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
    judge: str = ""
    """The judge's name when the session began, if it had one."""
    context: dict[str, Any] = {}
    """The host's trusted values, in a session of the Python API."""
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
    inherited: bool = False
    """Taken from the agent's log as context, as in a fork. It was not decided here, and is not counted."""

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


class JudgeUse(Struct):
    calls: int = 0
    """In sessions that had a judge."""
    asked: int = 0
    asked_about_calls: int = 0
    cleared: int = 0
    stopped: int = 0
    failed: int = 0
    reused: int = 0
    """Calls that an earlier clearance covered, with no question."""
    prompt_tokens: int = 0
    reply_tokens: int = 0
    seconds: float = 0
    cost: float | None = None


class Journal:
    """Threads may share one, if they keep to different sessions. Methods raise `JournalError`."""

    def __init__(self, path: Path | None = None, *, write: bool = False) -> None:
        """Without `write`, a journal that does not exist reads as empty and is not created."""
        self.path = path or home() / "journal.sqlite"
        self._writes, self._turn = write, threading.RLock()
        self._known: dict[str, tuple[KnownSecrets, int]] = {}
        """By session: its secrets, and how many of its entries they come from."""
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
            # A row that is sealed again must leave nothing of its old text.
            self._db.execute("PRAGMA secure_delete = ON")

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
        with self._turn:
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
        """Store the entry whole, with its secrets sealed. Raises `Overtaken` if its position is taken.

        A value that this entry shows to be a secret is sealed in the session's earlier entries too.
        """
        known = self._secrets(info.id, entry.position)
        # It is put back only if all goes well, so that what it learns here is news again on a second try.
        self._known.pop(info.id, None)
        resealed = self._resealed(info.id, known) if known.learn(entry.event) else []
        decision = entry.decision
        notable = decision.judged or decision.approved or decision.notice
        rule = decision.rule or (_NO_RECORD if notable else "")
        row = (info.id, entry.position, entry.time, "" if entry.inherited else decision.point, rule, decision.stops)
        data = _encoded(_sealed(entry, known))
        origin = msgspec.structs.replace(info, context=known.seal_all(info.context))
        with self._explained(), self._db:
            self._db.execute(
                "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (*row, "" if entry.shadow is None else entry.shadow_version, entry.differs, data),
            )
            self._db.executemany("UPDATE entries SET entry = ? WHERE session = ? AND position = ?", resealed)
            self._db.execute(
                "INSERT INTO sessions VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET last = excluded.last",
                (info.id, entry.time, msgspec.json.encode(origin)),
            )
        self._remember(info.id, known, entry.position + 1)
        if resealed:
            with suppress(JournalError):
                self._rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def masked(self, session: str, value: _T) -> _T:
        """A text or struct without the secrets that the session has shown so far."""
        return self._secrets(session).masked(value)

    def sealed(self, session: str, value: _T) -> _T:
        """The same, as it would be stored."""
        return self._secrets(session).sealed(value)

    def entries(self, session: str, start: int = 0, *, as_stored: bool = False) -> list[Entry]:
        """A session's entries in order, from position `start`.

        Args:
            as_stored: Not for showing: what an earlier release left in clear stays so.
        """
        return self._entries("session = ? AND position >= ? ORDER BY position", session, start, as_stored=as_stored)

    def lengths(self) -> dict[str, int]:
        """How many entries each session has."""
        return dict(self._rows("SELECT session, count(*) FROM entries GROUP BY session"))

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
        counts.pop(_NO_RECORD, None)
        return counts

    def judge_use(self) -> JudgeUse:
        use, judged = JudgeUse(), {info.id for info in self.sessions() if info.judge}
        for entry in self._entries("""rule != '' AND instr(CAST(entry AS TEXT), '"judged":')""", as_stored=True):
            decision, ruling = entry.decision, entry.decision.ruling
            if decision.judged:
                judged.add(entry.session)
                use.reused += ruling is None
            if ruling:
                use.asked += 1
                use.asked_about_calls += decision.point == "call"
                use.cleared += ruling.verdict == "safe"
                use.stopped += ruling.verdict == "unsafe"
                use.failed += ruling.verdict == "unknown"
                use.prompt_tokens += ruling.prompt_tokens
                use.reply_tokens += ruling.reply_tokens
                use.seconds += ruling.seconds
        calls = self._rows("SELECT session, count(*) FROM entries WHERE point = 'call' GROUP BY session")
        use.calls = sum(count for session, count in calls if session in judged)
        return use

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

    def prune(self, largest: int = LARGEST_JOURNAL, keep: str = "") -> None:
        """Drop whole sessions, idlest first, until the journal fits. The most recent one stays, as does `keep`."""
        used = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count"
        for (session,) in self._rows("SELECT id FROM sessions ORDER BY last")[:-1]:
            if self._rows(f"{used}, pragma_page_size")[0][0] <= largest:
                return
            if session != keep:
                self.forget(session)

    def forget(self, session: str) -> None:
        with self._explained(), self._db:
            self._db.execute("DELETE FROM entries WHERE session = ?", (session,))
            self._db.execute("DELETE FROM sessions WHERE id = ?", (session,))
        self._known.pop(session, None)

    def _recording(self, info: SessionInfo) -> Recording:
        entries = self.entries(info.id)
        events = tuple(entry.event for entry in entries)
        problems = tuple(
            Problem(str(self.path), f"call {index} was long, and is stored in part")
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
            context=info.context,
            started=datetime.fromtimestamp(info.started, UTC).isoformat(timespec="seconds"),
            problems=problems,
            inherited=max((entry.position + 1 for entry in entries if entry.inherited), default=0),
            rulings={entry.position: ruling for entry in entries if (ruling := entry.decision.ruling)},
        )
        return Recording(run)

    def _secrets(self, session: str, length: int | None = None) -> KnownSecrets:
        """Those of the stored entries, which other processes may have added to. `length` can spare the query."""
        known, count = self._known.get(session) or (KnownSecrets(self._key_for_reading), 0)
        if count != length:
            for entry in self.entries(session, count, as_stored=True):
                known.learn(entry.event)
                count = entry.position + 1
        self._remember(session, known, count)
        return known

    @property
    def _key_for_reading(self) -> bytes:
        """Reading a journal that has lost its key writes none."""
        return self.key if self._writes or self.path.with_suffix(".key").exists() else os.urandom(32)

    def _remember(self, session: str, known: KnownSecrets, count: int) -> None:
        with self._turn:
            self._known.pop(session, None)
            self._known[session] = known, count
            if len(self._known) > _KNOWN_SESSIONS:
                del self._known[next(iter(self._known))]

    def _resealed(self, session: str, known: KnownSecrets) -> list[tuple[bytes, str, int]]:
        pairs = ((entry, _sealed(entry, known)) for entry in self.entries(session, as_stored=True))
        return [(_encoded(new), session, new.position) for old, new in pairs if new != old]

    def _entries(self, condition: str, *values: object, as_stored: bool = False) -> list[Entry]:
        rows = [data for (data,) in self._rows(f"SELECT entry FROM entries WHERE {condition}", *values)]
        try:
            entries = [_DECODER.decode(data) for data in rows]
        except msgspec.DecodeError as error:
            raise self._damaged(error) from error
        return [
            entry if as_stored or data[: len(_SEALED)] == _SEALED else _sealed(entry, self._secrets(entry.session))
            for data, entry in zip(rows, entries, strict=True)
        ]

    def _rows(self, query: str, *values: object) -> Sequence[tuple[Any, ...]]:
        with self._explained():
            return self._db.execute(query, values).fetchall()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with self._turn:
                yield
        except sqlite3.IntegrityError as error:
            raise Overtaken(f"{self.path}: another process is writing the same session. Try again.") from error
        except (sqlite3.OperationalError, OSError) as error:
            locked_out = isinstance(error, TimeoutError) or "locked" in str(error)
            advice = (
                "Close the other program that has it open, such as a database browser."
                if locked_out
                else "Free some disk space, or check its permissions."
            )
            raise JournalError(f"{self.path}: {str(error).rstrip('.')}. {advice}") from error
        except sqlite3.DatabaseError as error:
            raise self._damaged(error) from error

    def _damaged(self, error: Exception) -> JournalError:
        return JournalError(f"{self.path} is damaged ({error}). Move it aside, and a new one starts.")


_DECODER = msgspec.json.Decoder(Entry)


def _sealed(entry: Entry, known: KnownSecrets) -> Entry:
    parts = {name: known.sealed(getattr(entry, name)) for name in ("event", "decision", "shadow")}
    return msgspec.structs.replace(entry, **parts)


def _encoded(entry: Entry) -> bytes:
    try:
        data = msgspec.json.encode(entry)
    except UnicodeEncodeError:
        # JSON from an agent can hold half of a surrogate pair, which cannot be written as UTF-8.
        text = json.dumps(msgspec.to_builtins(entry), ensure_ascii=False, separators=(",", ":"))
        data = text.encode(errors="replace")
    return _SEALED + data[1:]
