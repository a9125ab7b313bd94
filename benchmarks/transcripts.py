"""Rewrites recorded runs as Claude Code transcripts, to get as much realistic log as a benchmark needs."""

import json
import uuid
from collections.abc import Iterable, Iterator
from itertools import cycle
from pathlib import Path

from toprope.core.events import AgentMessage, Event, Observation, ToolCall, UserMessage
from toprope.core.runs import Run


def _message(event: Event, prefix: str) -> dict | None:
    match event:
        case UserMessage():
            return {"role": "user", "content": event.text}
        case AgentMessage():
            return {"role": "assistant", "content": [{"type": "text", "text": event.text}]}
        case ToolCall():
            block = {"type": "tool_use", "id": prefix + event.call_id, "name": "Bash", "input": event.arguments}
            return {"role": "assistant", "content": [block]}
        case Observation():
            block = {"type": "tool_result", "tool_use_id": prefix + event.call_id, "content": event.text}
            return {"role": "user", "content": [block]}
    return None


def _lines(runs: Iterable[Run], session: str) -> Iterator[str]:
    """One session. Each gets a folder of its own, so that no cache can answer for a copy of its commands."""
    parent, count = None, 0
    for number, run in enumerate(runs):
        for message in filter(None, (_message(event, f"{number}-") for event in run.events)):
            count += 1
            record = {
                "parentUuid": parent,
                "isSidechain": False,
                "userType": "external",
                "cwd": run.cwd,
                "sessionId": session,
                "version": "2.1.0",
                "gitBranch": "main",
                "type": message["role"],
                "message": message,
                "uuid": (parent := f"{session[:24]}{count:012x}"),
                "timestamp": "2026-01-01T00:00:00.000Z",
            }
            yield json.dumps(record).replace(run.cwd, f"/home/dev/{session[:8]}") + "\n"


def write_session(folder: Path, runs: Iterable[Run], number: int = 0) -> int:
    """Returns the file's size."""
    session = str(uuid.uuid5(uuid.NAMESPACE_OID, str(number)))
    folder.mkdir(parents=True, exist_ok=True)
    return (folder / f"{session}.jsonl").write_bytes("".join(_lines(runs, session)).encode())


def write_sessions(folder: Path, runs: list[Run], megabytes: int) -> None:
    written = 0
    for number, run in enumerate(cycle(runs)):
        written += write_session(folder, [run], number)
        if written >= megabytes * 1e6:
            return
