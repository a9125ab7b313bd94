"""OpenCode's SQLite store. Only the tables of sessions are read: others hold credentials."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from toprope.core.events import Context, Event, Status
from toprope.core.runs import Problem, Recording
from toprope.logs import databases, threads
from toprope.logs.files import decode
from toprope.logs.speech import user_events
from toprope.logs.transcript import Transcript
from toprope.logs.units import Thread, Unit
from toprope.logs.values import Json, listed, mapping, parsed, text_of

NAME = "opencode"

_SESSIONS = """
    SELECT id, parent_id, directory,
        (SELECT data FROM message WHERE session_id = session.id ORDER BY time_created, id LIMIT 1) AS first
    FROM session ORDER BY time_created, id"""
_PARTS = """
    SELECT message.data AS message, part.data AS part FROM message JOIN part ON part.message_id = message.id
    WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id"""
_NEWER_MESSAGES = "SELECT 1 FROM session_message WHERE session_id = ? AND type = 'assistant'"
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"', re.DOTALL)
_BOOKKEEPING = ("step-start", "step-finish", "snapshot", "patch", "retry", "file", "agent", "compaction", "subtask")
_OUR_REFUSALS = ("Toprope stopped", "Toprope could not", "Toprope's hook failed")


def prompt_events(parts: Iterable[Any]) -> list[Event]:
    """A synthetic part is OpenCode's own, such as the text of an attached file."""
    events: list[Event] = []
    for part in map(mapping, parts):
        text = text_of(part.get("text") or part.get("prompt"))
        if part.get("synthetic"):
            events += [Context(text, "retrieved")] if text else []
        elif not part.get("ignored"):
            # `opencode run` puts quotation marks around an argument with spaces in it.
            events += user_events(quoted[1].replace('\\"', '"') if (quoted := _QUOTED.fullmatch(text)) else text)
    return events


def status_of(error: str | None, metadata: Any) -> Status:
    if error is None:
        return "error" if mapping(metadata).get("exit") else "ok"
    if error.startswith(("The user rejected permission", "The user dismissed")):
        return "rejected"
    return "denied" if error.startswith(("The user has specified a rule", *_OUR_REFUSALS)) else "error"


def answers_in(tool: str, metadata: Any) -> str:
    """What the person chose or typed, if the tool asked them."""
    chosen = listed(mapping(metadata).get("answers")) if tool == "question" else []
    return "\n".join(text_of(answer) for answers in chosen for answer in listed(answers))


def recognises(record: Any) -> bool:
    return isinstance(record, databases.Database) and {"session", "message", "part"} <= record.tables


def plan(files: list[Path]) -> Iterator[Unit | Problem]:
    found: list[Thread] = []
    for file in files:
        try:
            with databases.opened(file) as database:
                found += [_thread(file, row) for row in databases.rows(database, _SESSIONS)]
        except sqlite3.Error as error:
            yield databases.unreadable(file, error)
    yield from threads.plan(NAME, found, databases.companions)


def _thread(file: Path, row: Json) -> Thread:
    """A fork's messages have new ids, but keep their times."""
    parent, started = text_of(row["parent_id"]), mapping(mapping(parsed(row["first"])).get("time")).get("created")
    marks = () if parent else (text_of(started),)
    return Thread(text_of(row["id"]), file, text_of(row["directory"]), parent, bool(parent), marks)


def read(unit: Unit) -> Iterator[Recording]:
    with ExitStack() as stack:
        yield from threads.runs(unit, partial(_load, databases.Connections(stack)))


def _load(connections: databases.Connections, thread: Thread) -> Transcript:
    log = Transcript(str(thread.file))
    log.at(None, thread.key)
    try:
        database = connections.to(thread.file)
        for row in databases.rows(database, _PARTS, thread.id):
            log.take(partial(_part, log), row)
        has_newer = "session_message" in databases.tables(database) and not log.events
        if has_newer and database.execute(_NEWER_MESSAGES, (thread.id,)).fetchone():
            log.problem("the session is kept in the table `session_message`, whose format is not known")
    except sqlite3.Error as error:
        log.problems.append(databases.unreadable(thread.file, error))
    return log


def _part(log: Transcript, row: Json) -> None:
    message, part = decode(row["message"]), decode(row["part"])
    kind = part["type"]
    log.at(mapping(message.get("time")).get("created"))
    if kind == "tool":
        _tool(log, part)
    elif message["role"] == "user":
        log.events += prompt_events([part])
    elif kind == "text" and message.get("summary") is True:
        log.context(part.get("text"), "summary")
    elif kind == "text":
        log.say(part.get("text"))
    elif kind == "reasoning":
        log.say("", part.get("text"))
    elif kind not in _BOOKKEEPING:
        log.unknown(kind, part)


def _tool(log: Transcript, part: Json) -> None:
    state, call_id = part["state"], part.get("callID")
    times = mapping(state.get("time"))
    log.at(times.get("start"))
    log.call(call_id, part["tool"], state.get("input"))
    if state["status"] in ("completed", "error"):
        error = text_of(state.get("error")) if state["status"] == "error" else None
        log.at(times.get("end"))
        log.result(call_id, error or state.get("output"), status_of(error, state.get("metadata")))
        log.user(answers_in(part["tool"], state.get("metadata")))
