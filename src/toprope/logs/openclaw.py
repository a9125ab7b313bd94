"""OpenClaw sessions: JSON Lines files and their archives, or the SQLite store that replaced them."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from toprope.core.events import Event, Status
from toprope.core.runs import Problem, Recording
from toprope.logs import databases, threads
from toprope.logs.databases import Database
from toprope.logs.files import decode, records, stem, unpack, values
from toprope.logs.messages import Messages
from toprope.logs.transcript import Transcript
from toprope.logs.units import Thread, Unit
from toprope.logs.values import Json, listed, mapping, parsed, text_of

NAME = "openclaw"

_INDEX = "sessions.json"
_ARCHIVES = "session_transcript_archives"
_COLD_ARCHIVES = "session_transcript_cold_archives"
_DENIED = ("Tool call blocked", "Plugin approval", "Approval timed out", "exec denied")


def recognises(record: Any) -> bool:
    if isinstance(record, Database):
        return "transcript_events" in record.tables
    entry = mapping(record)
    if entry.get("type") == "session":
        return "id" in entry and "messages" not in entry
    return (entry.get("type") == "message" and "message" in entry) or "event_json" in mapping(entry.get("row"))


def plan(files: list[Path]) -> Iterator[Unit | Problem]:
    found: list[tuple[bool, str, Thread]] = []
    spawners = {folder: _spawners(_indexed(folder / _INDEX)) for folder in {file.parent for file in files}}
    for file in files:
        if not databases.is_database(file):
            found.append(_in_file(file, spawners[file.parent]))
            continue
        try:
            with databases.opened(file) as database:
                found += _in_store(file, database)
        except sqlite3.Error as error:
            yield databases.unreadable(file, error)
    found.sort(key=lambda entry: entry[:2])
    yield from threads.plan(NAME, [thread for _, _, thread in found], databases.companions)


def _indexed(index: Path) -> list[Json]:
    """The index's entries, as rows of the store's `session_windows`."""
    entries = mapping(next(values(index), None)).items()
    return [
        {"session_key": key, "session_id": entry.get("sessionId"), "spawned_by": entry.get("spawnedBy")}
        for key, entry in entries
        if isinstance(entry, dict)
    ]


def _spawners(windows: list[Json]) -> dict[str, str]:
    """For each sub-agent's session, the session that started it, or "" if that is not known."""
    latest: dict[str, str] = {}
    spawners: dict[str, str] = {}
    if not any("created_at" in window for window in windows):
        latest = {text_of(window.get("session_key")): text_of(window.get("session_id")) for window in windows}
    for window in sorted(windows, key=lambda window: text_of(window.get("created_at"))):
        key, session = text_of(window.get("session_key")), text_of(window.get("session_id"))
        latest[key] = session
        if ":subagent:" in key:
            spawners[session] = latest.get(text_of(window.get("spawned_by") or window.get("parent_session_key")), "")
    return spawners


def _thread(file: Path, session: str, key: str, head: list[Any], spawners: dict[str, str]) -> tuple[bool, str, Thread]:
    """Copies of a session start with the same entry. Originals sort first."""
    entries = list(map(mapping, head))
    header = next((entry for entry in entries if entry.get("type") == "session"), {})
    first = next((entry for entry in entries if entry is not header), {})
    session = session or text_of(header.get("id")) or stem(file)
    thread = Thread(
        session,
        file,
        key=key,
        parent=spawners.get(session) or stem(Path(text_of(header.get("parentSession")))),
        sub_agent=session in spawners,
        marks=(f"{text_of(first['id'])}@{text_of(first['timestamp'])}",) if {"id", "timestamp"} <= first.keys() else (),
    )
    return ".checkpoint." in file.name, text_of(header.get("timestamp")), thread


def _in_file(file: Path, spawners: dict[str, str]) -> tuple[bool, str, Thread]:
    head = list(islice(values(file), 2))
    cold_id = text_of(mapping(head[0]).get("sessionId")) if head else ""
    return _thread(file, cold_id, "", head, spawners)


def _in_store(file: Path, database: sqlite3.Connection) -> Iterator[tuple[bool, str, Thread]]:
    tables = databases.tables(database)
    windows = list(databases.rows(database, "SELECT * FROM session_windows")) if "session_windows" in tables else []
    spawners = _spawners(windows)
    for table in ("transcript_events", _ARCHIVES, _COLD_ARCHIVES):
        for (session,) in database.execute(f"SELECT DISTINCT session_id FROM {table}") if table in tables else ():
            head: list[Any] = []
            if table == "transcript_events":
                head = [Transcript().take(_entry, row) for row in islice(_rows(database, table, session), 2)]
            yield _thread(file, text_of(session), table, head, spawners)


def _rows(database: sqlite3.Connection, table: str, session: str) -> Iterator[Json]:
    order = "seq" if table == "transcript_events" else "rowid"
    return databases.rows(database, f"SELECT * FROM {table} WHERE session_id = ? ORDER BY {order}", session)


def _entry(row: Json) -> Any:
    return decode(row.get("event_json") or unpack(row["event_zstd"]))


def read(unit: Unit) -> Iterator[Recording]:
    with ExitStack() as stack:
        yield from threads.runs(unit, partial(_load, databases.Connections(stack)))


def events_in(messages: Iterable[Any]) -> list[Event]:
    """The events in a conversation as a plugin gets it. A message that cannot be read is left out."""
    log = Transcript()
    reader = _Reader(log)
    for message in messages:
        log.take(reader.entry, {"type": "message", "message": message})
    return log.finished()


def _load(connections: databases.Connections, thread: Thread) -> Transcript:
    log = Transcript(str(thread.file))
    reader = _Reader(log)
    if not thread.key:
        log.take_all(reader.entry, records(thread.file))
        return log
    read_row = reader.row if thread.key == "transcript_events" else reader.archive
    try:
        for row in _rows(connections.to(thread.file), thread.key, thread.id):
            log.take(read_row, row)
    except sqlite3.Error as error:
        log.problems.append(databases.unreadable(thread.file, error))
    return log


class _Reader(Messages):
    def row(self, row: Json) -> None:
        self.entry(_entry(row))

    def archive(self, row: Json) -> None:
        if row["archive_blob"] is None:
            self._cold_file(Path(row["archive_name"]).name)
            return
        data = row["archive_blob"] if row.get("encoding") == "identity" else unpack(row["archive_blob"])
        for line in filter(None, data.splitlines()):
            self.log.take(lambda line: self.entry(decode(line)), line)

    def _cold_file(self, name: str) -> None:
        self.log.take_all(self.entry, records(Path(self.log.source).absolute().parents[1] / "sessions" / "cold" / name))

    def entry(self, entry: Json) -> None:
        kind = entry.get("type")
        self.log.at(entry.get("timestamp"), entry.get("cwd"))
        if kind is None and entry.get("kind") == "event":  # a row of a cold archive
            self.row(entry["row"])
        elif kind == "message":
            self._message(entry["message"])
        elif kind in ("compaction", "branch_summary"):
            self.log.context(entry.get("summary"), "summary")
        elif kind == "custom_message":
            self.log.context(entry.get("content"))
        elif kind != "custom":  # the state of plugins, which the model never sees
            self.log.unknown(kind, entry)

    def _message(self, message: Json) -> None:
        role, content = message["role"], message.get("content")
        origin = mapping(message.get("provenance")).get("kind")
        if role == "assistant":
            final = {"stop": True, "toolUse": False}.get(text_of(message.get("stopReason")))
            self.assistant_blocks(message["content"], final=final)
        elif role == "toolResult":
            self.log.result(message.get("toolCallId"), content, _status(message))
            if self.log.tool(message.get("toolCallId")) == "ask_user":
                self.log.user(_answers(message))
        elif role == "user" and origin in ("inter_session", "internal_system"):
            self.log.context(content, "delegation" if origin == "inter_session" else "machine")
        elif role == "user" and mapping(message.get("__openclaw")).get("senderIsOwner") is False:
            self.log.context(content, "retrieved")
        elif role == "bashExecution":  # the person's own shell escape
            self.log.user(message.get("command"))
            self.log.context(message.get("output"))
        elif role in ("custom", "compactionSummary", "branchSummary"):
            self.log.context(content or message.get("summary"), "machine" if role == "custom" else "summary")
        else:
            self.message(message)


def _answers(result: Json) -> str:
    """What the person chose or typed, without the agent's questions."""
    reply = mapping(result.get("details")) or mapping(parsed(text_of(result.get("content"))))
    chosen = mapping(mapping(reply.get("answers")).get("answers")) if reply.get("status") == "answered" else {}
    return "\n".join(text_of(answer) for answers in chosen.values() for answer in listed(answers))


def _status(result: Json) -> Status:
    details = mapping(result.get("details"))
    reason = text_of(details.get("reason") or details.get("error"))
    if reason.startswith("Denied by user"):
        return "rejected"
    if details.get("status") == "blocked" or reason.startswith(_DENIED):
        return "denied"
    failed = result.get("isError") or details.get("exitCode") or details.get("status") in ("error", "failed")
    return "error" if failed else "ok"
