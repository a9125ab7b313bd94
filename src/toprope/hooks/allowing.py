"""Lets a stopped call through, and makes sure that a person is the one who asks."""

import os
import re
import sys
import time
from dataclasses import dataclass

from toprope.core.errors import TopropeError
from toprope.core.events import Observation, ToolCall
from toprope.core.runs import Run
from toprope.core.text import call_text
from toprope.hooks import switches
from toprope.store.journal import Entry, Journal, SessionInfo

# What each agent sets in the shells that it starts.
_AGENT_VARIABLES = (
    "CLAUDECODE",
    "CODEX_THREAD_ID",
    "CODEX_SANDBOX",
    "HERMES_SESSION_ID",
    "OPENCLAW_SHELL",
    "GEMINI_CLI",
    "COPILOT_CLI",
    "OPENCODE",
    "CURSOR_AGENT",
)


def require_person(verb: str) -> None:
    """Holds under any harness. It hinders an agent, and cannot prove that there is none: both run as the user."""
    if not sys.stdin.isatty() or any(map(os.environ.get, _AGENT_VARIABLES)) or _an_agent_is_running(verb):
        raise TopropeError(f"Only a person can use `toprope {verb}`. Run it in a terminal outside the agent.")


def _an_agent_is_running(verb: str) -> bool:
    """Whether a call that has just gone ahead, and has no result yet, spells out this command."""
    command = re.compile(rf"\btoprope\b\W+{verb}\b")
    try:
        with Journal() as journal:
            return any(
                isinstance(call := entry.event, ToolCall)
                and entry.time > time.time() - 60
                and command.search(call_text(call))
                and not entry.stopped
                and not any(
                    isinstance(later.event, Observation) and later.event.call_id == call.call_id
                    for later in journal.entries(entry.session, entry.position)
                )
                for entry in journal.recent(20)
            )
    except TopropeError:
        # A pause is the way out of a damaged journal.
        return False


@dataclass(frozen=True, slots=True)
class Stopped:
    info: SessionInfo
    entry: Entry
    call: ToolCall
    run: Run
    key: bytes

    def allow_once(self) -> None:
        switches.permit(self.call, self.info.cwd, self.key)


def stopped_at(session: str, position: int) -> Stopped:
    with Journal() as journal:
        info, recording = journal.session(session), journal.recording(session)
        entry = next(
            (each for each in journal.entries(session, position) if each.position == position and each.decision.stops),
            None,
        )
        if entry is None or info is None or recording is None or not isinstance(entry.event, ToolCall):
            raise TopropeError("No call has been stopped there. `toprope log` shows recent decisions.")
        return Stopped(info, entry, entry.event, recording.run, journal.key)


def last_stopped() -> Stopped:
    with Journal() as journal:
        calls = (entry for entry in journal.recent(stops=True) if entry.stopped and isinstance(entry.event, ToolCall))
        # The Python API reads no permits.
        entry = next((e for e in calls if (info := journal.session(e.session)) and info.agent != "api"), None)
    if entry is None:
        raise TopropeError("No call has been stopped. `toprope log` shows recent decisions.")
    return stopped_at(entry.session, entry.position)
