"""Small logs in the forms of Gemini CLI, Copilot CLI and OpenCode."""

import json
import sqlite3
from contextlib import closing

from tests.logs.samples import time


def gemini_header(session, **fields):
    return {"sessionId": session, "projectHash": "0", "startTime": time(0), **fields}


def gemini(second, kind, content, **fields):
    return {"id": f"m{second}", "timestamp": time(second), "type": kind, "content": content, **fields}


def gemini_call(second, command, **response):
    result = [{"functionResponse": {"id": f"c{second}", "response": response}}] if response else None
    call = {"id": f"c{second}", "name": "run_shell_command", "args": {"command": command}, "result": result}
    return gemini(second, "gemini", "", toolCalls=[call])


def copilot(second, kind, **data):
    return {"type": kind, "timestamp": time(second), "data": data}


def copilot_call(second, command, **outcome):
    call = {"toolCallId": f"c{second}", "arguments": {"command": command}}
    return [
        copilot(second, "assistant.message", content="", toolRequests=[call | {"name": "bash"}]),
        copilot(second, "tool.execution_start", toolName="bash", **call),
        copilot(second, "tool.execution_complete", toolCallId=f"c{second}", **outcome or {"success": True}),
    ]


def opencode_store(path, sessions):
    """`sessions` maps an id and its parent's to messages, each a time, a role and parts."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE session (id, parent_id, directory, time_created)")
        database.execute("CREATE TABLE message (id, session_id, time_created, data)")
        database.execute("CREATE TABLE part (id, message_id, data)")
        for order, ((session, parent), messages) in enumerate(sessions.items()):
            database.execute("INSERT INTO session VALUES (?, ?, '/app', ?)", (session, parent, order))
            for second, role, parts in messages:
                name, data = f"{session}{second}", json.dumps({"role": role, "time": {"created": second}})
                database.execute("INSERT INTO message VALUES (?, ?, ?, ?)", (name, session, second, data))
                rows = [
                    (at, name, part if isinstance(part, str) else json.dumps(part)) for at, part in enumerate(parts)
                ]
                database.executemany("INSERT INTO part VALUES (?, ?, ?)", rows)
    return path


def opencode_call(command, **state):
    state = {"status": "completed", "input": {"command": command}, **state}
    return {"type": "tool", "tool": "bash", "callID": command, "state": state}
