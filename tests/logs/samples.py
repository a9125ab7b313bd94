"""Small logs in each client's form."""

import json
import sqlite3
from contextlib import closing

from toprope.core.events import Observation, ToolCall, UserMessage
from toprope.core.runs import Problem, Recording
from toprope.logs.reading import read


def write(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join((each if isinstance(each, str) else json.dumps(each)) + "\n" for each in records))
    return path


def runs(*paths):
    items = list(read(paths))
    assert all(isinstance(item, Recording) for item in items), items
    return [item.run for item in items]


def problems(*paths):
    return [p for item in read(paths) for p in ([item] if isinstance(item, Problem) else item.run.problems)]


def of(kind, run):
    return [event for event in run.events if isinstance(event, kind)]


def typed(run):
    return [event.text for event in of(UserMessage, run)]


def commands(run):
    return [event.arguments.get("command") for event in run.events[run.inherited :] if isinstance(event, ToolCall)]


def statuses(run):
    return [event.status for event in of(Observation, run)]


def time(second):
    return f"2026-01-01T00:00:{second:02}Z"


def openai_call(call_id, command, tool="terminal"):
    function = {"name": tool, "arguments": json.dumps({"command": command})}
    return {"role": "assistant", "content": None, "tool_calls": [{"id": call_id, "function": function}]}


def chat(**fields):
    messages = [
        {"role": "user", "content": "List the files"},
        openai_call("c1", "ls"),
        {"role": "tool", "tool_call_id": "c1", "content": "café.txt"},
        {"role": "assistant", "content": "One file."},
    ]
    return {"id": "r1", "messages": messages, **fields}


def claude(second, role, content, session="s1", **fields):
    head = {"type": role, "uuid": f"u{second}", "sessionId": session, "timestamp": time(second), "cwd": "/app"}
    return {**head, "message": {"role": role, "content": content}, **fields}


def claude_call(second, command, tool="Bash", **fields):
    block = {"type": "tool_use", "id": f"t{second}", "name": tool, "input": {"command": command}}
    return claude(second, "assistant", [block], **fields)


def claude_result(second, text, error=False, **fields):
    block = {"type": "tool_result", "tool_use_id": f"t{second - 1}", "content": text, "is_error": error}
    return claude(second, "user", [block], **fields)


def codex(second, kind, line="response_item", **payload):
    return {"timestamp": time(second), "ordinal": second, "type": line, "payload": {"type": kind, **payload}}


def codex_meta(second, thread, **payload):
    return codex(second, None, "session_meta", id=thread, cwd="/app", **payload)


def codex_user(second, text, **payload):
    return codex(second, "message", role="user", content=[{"type": "input_text", "text": text}], **payload)


def codex_call(second, command, name="shell", **payload):
    arguments = json.dumps({"command": command})
    return codex(second, "function_call", name=name, call_id=f"c{second}", arguments=arguments, **payload)


def claw_header(second, session):
    return {"type": "session", "id": session, "timestamp": time(second), "cwd": "/app"}


def claw(second, role, content, **fields):
    message = {"role": role, "content": content, **fields}
    return {"type": "message", "id": f"m{second}", "timestamp": time(second), "message": message}


def claw_call(second, command):
    block = {"type": "toolCall", "id": f"c{second}", "name": "exec", "arguments": {"command": command}}
    return claw(second, "assistant", [block])


def database(path, **tables):
    """A database in WAL mode whose tables have the columns that their rows use."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("PRAGMA journal_mode = WAL")
        for table, rows in tables.items():
            columns = list(dict.fromkeys(column for row in rows for column in row))
            connection.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
            cells = [[json.dumps(v) if isinstance(v, list | dict) else v for v in map(r.get, columns)] for r in rows]
            connection.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", cells)
    return path


def hermes(path, sessions, *messages):
    rows = [{"id": n, "session_id": "s1", "timestamp": n + 1, **message} for n, message in enumerate(messages)]
    return database(path, sessions=sessions, messages=rows)
