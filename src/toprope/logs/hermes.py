"""Hermes Agent sessions: its SQLite store, exports, snapshots, and old gateway files of one message a line."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from toprope.core.events import Status
from toprope.core.runs import Problem, Recording
from toprope.logs import databases, threads
from toprope.logs.databases import Database
from toprope.logs.files import LogLine, decode, records, stem
from toprope.logs.messages import Messages
from toprope.logs.transcript import Transcript
from toprope.logs.units import Thread, Unit
from toprope.logs.values import Json, listed, mapping, parsed, seconds, text_of

NAME = "hermes"

_STRUCTURED = "\0json:"
_REJECTED = ("BLOCKED: User denied", "BLOCKED: Action denied by user", "BLOCKED: Command denied by user")
_SUMMARIES = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY", "[PRIOR CONTEXT")
_RUNNERS = ("terminal", "execute_code")


def recognises(record: Any) -> bool:
    if isinstance(record, Database):
        return {"sessions", "messages"} <= record.tables
    return _is_session(record) or _is_message(record)


def _is_session(record: Any) -> bool:
    keys = mapping(record).keys()
    native = {"session_id", "session_start"} <= keys or {"source", "started_at", "message_count"} <= keys
    return "messages" in keys and "label" not in keys and (native or "started_at" in mapping(record.get("session")))


def _is_message(record: Any) -> bool:
    return "role" in mapping(record) and "messages" not in record


def plan(files: list[Path]) -> Iterator[Unit | Problem]:
    found: list[tuple[bool, float, Thread]] = []
    for file in files:
        stored = databases.is_database(file)
        for item in _stored(file) if stored else _saved(file):
            if isinstance(item, Problem):
                yield item
            else:
                key, session = item
                found.append((not stored, _started(session), _thread(file, key, session)))
    # The store comes first: it alone keeps what compaction and undo took out of the copies.
    found.sort(key=lambda entry: entry[:2])
    yield from threads.plan(NAME, [thread for _, _, thread in found], databases.companions)


def _stored(file: Path) -> Iterator[tuple[str, Json] | Problem]:
    orphans = "SELECT DISTINCT session_id AS id FROM messages WHERE session_id NOT IN (SELECT id FROM sessions)"
    try:
        with databases.opened(file) as database:
            for query in ("SELECT * FROM sessions", orphans):
                yield from ((text_of(session["id"]), session) for session in databases.rows(database, query))
    except sqlite3.Error as error:
        yield databases.unreadable(file, error)


def _saved(file: Path) -> Iterator[tuple[str, Json] | Problem]:
    problems, sessions = [], 0
    for record in records(file):
        if isinstance(record, Problem):
            problems.append(record)
        elif _is_session(record.value):
            sessions += 1
            yield _key(record), _fields(record.value)
        elif _is_message(record.value) and not sessions:
            yield "", {}
            return
        else:
            problems.append(Problem(str(file), "is not a Hermes session like the rest of the file", record.line))
    yield from problems


def _key(record: LogLine) -> str:
    return f"{record.line}.{record.nth}"


def _line(thread: Thread) -> int:
    return int(thread.key.partition(".")[0])


def _fields(saved: Json) -> Json:
    return {**mapping(saved.get("session")), **saved}


def _started(session: Json) -> float:
    return seconds(session.get("started_at") or session.get("session_start")) or 0.0


def _thread(file: Path, key: str, session: Json) -> Thread:
    return Thread(
        text_of(session.get("id") or session.get("session_id")) or stem(file),
        file,
        key=key,
        parent=text_of(session.get("parent_session_id")),
        sub_agent="subagent" in (session.get("source"), session.get("platform"))
        or "_delegate_from" in mapping(parsed(session.get("model_config"))),
    )


def read(unit: Unit) -> Iterator[Recording]:
    with ExitStack() as stack:
        yield from threads.runs(unit, _Loader(unit, databases.Connections(stack)).load)


class _Loader:
    def __init__(self, unit: Unit, connections: databases.Connections) -> None:
        self._connections = connections
        self._threads = [thread for family in unit.families for thread in family]
        self._saved: dict[Path, dict[str, Any]] = {}

    def load(self, thread: Thread) -> Transcript:
        log = Transcript(str(thread.file))
        reader = _Reader(log)
        if databases.is_database(thread.file):
            try:
                self._from_store(thread, reader)
            except sqlite3.Error as error:
                log.problems.append(databases.unreadable(thread.file, error))
        elif thread.key:
            log.line = _line(thread)
            log.take(lambda key: reader.saved(_fields(self._sessions(thread.file).pop(key))), thread.key)
        else:
            log.take_all(reader.row, records(thread.file))
        return log

    def _from_store(self, thread: Thread, reader: "_Reader") -> None:
        database = self._connections.to(thread.file)
        for session in databases.rows(database, "SELECT * FROM sessions WHERE id = ?", thread.key):
            reader.log.take(reader.session, session)
        reader.rows(databases.rows(database, "SELECT * FROM messages WHERE session_id = ? ORDER BY id", thread.key))

    def _sessions(self, file: Path) -> dict[str, Any]:
        """This unit's sessions in an export, from one pass over it."""
        if file not in self._saved:
            lines = {_line(thread) for thread in self._threads if thread.file == file}
            found = records(file, lambda line, _: line in lines)
            self._saved[file] = {_key(each): each.value for each in found if isinstance(each, LogLine)}
        return self._saved[file]


class _Reader(Messages):
    def __init__(self, log: Transcript) -> None:
        super().__init__(log)
        self._compacted: set[str] = set()
        self._copied_calls: set[str] = set()

    def saved(self, session: Json) -> None:
        self.session(session)
        self.rows(session["messages"])

    def session(self, session: Json) -> None:
        config = mapping(parsed(session.get("model_config")))
        self.log.at(session.get("started_at") or session.get("session_start"), session.get("cwd") or config.get("cwd"))
        self.log.context(session.get("system_prompt"), "system")
        for tool in listed(session.get("tools")):
            self.log.take(self.tool_spec, tool)

    def rows(self, rows: Iterable[Any]) -> None:
        for row in rows:
            self.log.take(self.row, row)

    def row(self, row: Json) -> None:
        self.log.at(row.get("timestamp") or row.get("_ts"))
        role, content = row["role"], row.get("content")
        if isinstance(content, str) and content.startswith(_STRUCTURED):
            content = decode(content.removeprefix(_STRUCTURED))
        if role == "session_meta":
            self.session(row)
        elif self._is_copy(row):
            return
        elif role == "user" and (row.get("observed") or row.get("display_kind") not in (None, "", "steer")):
            self.log.context(content, "retrieved" if row.get("observed") else "machine")
        elif role == "assistant" and text_of(content).startswith(_SUMMARIES):
            self.log.context(content, "summary")
            self.message({**row, "content": None})
        else:
            self.message({**row, "content": content})

    def _is_copy(self, row: Json) -> bool:
        """Compaction retires every row and inserts again the ones that it keeps."""
        if row["role"] == "tool":
            call_id = text_of(row.get("tool_call_id"))
            return call_id in self._copied_calls and not self.log.awaits(call_id)
        if not (self._compacted or row.get("compacted")):
            return False
        calls = listed(parsed(row.get("tool_calls")) or None)
        key = text_of([row["role"], calls or [row.get("content"), row.get("timestamp")], None])
        if key in self._compacted:
            self._copied_calls.update(text_of(mapping(call).get("id")) for call in calls)
            return True
        if row.get("compacted"):
            self._compacted.add(key)
        return False

    def result(self, call_id: Any, content: Any, failed: bool = False) -> None:
        text, tool = text_of(content), self.log.tool(call_id)
        data = mapping(parsed(text.partition("\n\n[")[0]))  # warnings follow the JSON
        self.log.result(call_id, text, _status(data, tool))
        if tool == "clarify":
            self.log.user(data.get("user_response"))


def _status(result: Json, tool: str) -> Status:
    error = text_of(result.get("error"))
    if error.startswith(_REJECTED):
        return "rejected"
    # A command that ran has an exit code. For other tools a lone error may be their own.
    if error.startswith("BLOCKED") or (tool in _RUNNERS and result.keys() == {"error"}):
        return "denied"
    return "error" if error or result.get("exit_code") or result.get("success") is False else "ok"
