"""Whole processes of the installed hook, fed with recorded events. `benchmarks.speed` runs this, on Linux.

The commands are only judged. Snapshots are off, so that nothing which a recorded command names is copied.
"""

import json
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.measuring import TOPROPE, Row, Timing, both_ways, medians, run
from toprope.core.events import AgentMessage, Event, Observation, ToolCall, UserMessage
from toprope.core.runs import Run
from toprope.hooks.client import SOCKET
from toprope.hooks.installing import hook_command
from toprope.hooks.undo_risk import risk_of
from toprope.runtime.loading import load_engine
from toprope.runtime.session import Session

BEFORE, MEASURED = 200, 50


class Client:
    """Plays Claude Code's part."""

    def __init__(self, home: Path) -> None:
        self.home, self._hook = home, hook_command("claude-code")
        self._calls: dict[str, ToolCall] = {}

    def payload(self, session: str, event: Event) -> bytes:
        """Empty for an event that no hook is run for."""
        fields: dict[str, Any]
        if isinstance(event, ToolCall):
            self._calls[event.call_id] = event
            fields = {"hook_event_name": "PreToolUse", **_named(event)}
        elif isinstance(event, Observation) and (call := self._calls.pop(event.call_id, None)):
            fields = {"hook_event_name": "PostToolUse", **_named(call), "tool_response": event.text}
        elif isinstance(event, UserMessage):
            fields = {"hook_event_name": "UserPromptSubmit", "prompt": event.text}
        elif isinstance(event, AgentMessage) and event.final:
            fields = {"hook_event_name": "Stop", "last_assistant_message": event.text}
        else:
            return b""
        return json.dumps({"session_id": session, "cwd": str(self.home / "project"), **fields}).encode()

    def send(self, payload: bytes) -> Timing:
        """The processor time includes that of the resident process."""
        if not payload:
            return Timing(0, 0)
        resident = int((self.home / f".toprope/run/{SOCKET}.lock").read_text())
        clock = ~resident << 3 | 2  # What `clock_getcpuclockid` gives, which Python lacks.
        used, timing = time.clock_gettime(clock), run(self._hook, self.home, payload)
        return Timing(timing.elapsed, timing.processor + time.clock_gettime(clock) - used)

    def start(self) -> None:
        (self.home / "project").mkdir()
        run([TOPROPE, "undo", "--off"], self.home)
        run(self._hook, self.home, self.payload("start", UserMessage("Hello.")))


def _named(call: ToolCall) -> dict[str, Any]:
    tool = "Bash" if call.tool == "bash" else call.tool
    return {"tool_name": tool, "tool_input": call.arguments, "tool_use_id": call.call_id}


@contextmanager
def client() -> Iterator[Client]:
    """The resident process ends when its folder is removed."""
    with tempfile.TemporaryDirectory() as folder:
        made = Client(Path(folder))
        made.start()
        yield made


def _needs_snapshot(session: Session) -> bool:
    return session.last_call is None or bool(risk_of(session.last_call.effects, "/"))


def beside_peer(runs: list[Run], clients: Path) -> list[Row]:
    """Shell commands that need no snapshot, late in a session, taking turns with cc-safety-net."""
    script = clients.resolve() / "ccsn/node_modules/cc-safety-net/dist/bin/cc-safety-net.js"
    peer = [shutil.which("node") or "node", str(script), "hook", "--claude-code"]
    session, calls, pairs = Session(load_engine(), cwd=runs[0].cwd), 0, []
    with client() as agent:
        for event in (event for each in runs for event in each.events):
            session.feed(event)
            ours = agent.send(payload := agent.payload("speed", event))
            calls += isinstance(event, ToolCall)
            if isinstance(event, ToolCall) and calls > BEFORE and not _needs_snapshot(session):
                pairs.append((ours, run(peer, agent.home, payload)))
            if len(pairs) == MEASURED:
                break
    mine, theirs = map(medians, zip(*pairs, strict=True))
    return both_ways(f"The installed hook after {BEFORE} calls", mine, "cc-safety-net", theirs, "0.2")


def mean_cost(runs: list[Run]) -> float:
    """Processor seconds for each call, with its result and its share of the prompts and replies."""
    with client() as agent:
        spent = sum(agent.send(agent.payload(each.id, event)).processor for each in runs for event in each.events)
    return spent / sum(each.tool_calls for each in runs)
