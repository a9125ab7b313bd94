"""Lets a stopped call through, and makes sure that a person is the one who asks."""

import hashlib
import os
import re
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import msgspec

from toprope.core.errors import TopropeError
from toprope.core.events import Observation, ToolCall
from toprope.core.secrets import mask_all
from toprope.core.text import call_text, one_line
from toprope.facts.values import by_name
from toprope.harness.edits import Edit, edited
from toprope.harness.folder import HarnessFolder
from toprope.harness.history import Version
from toprope.harness.records import Condition, Harness, Record
from toprope.harness.trust import choose
from toprope.hooks import switches
from toprope.runtime.loading import engine_for, load_checked
from toprope.runtime.session import Session
from toprope.store.home import home
from toprope.store.journal import Entry, Journal, SessionInfo

# What each agent sets in the shells that it starts.
_AGENT_VARIABLES = ("CLAUDECODE", "CODEX_THREAD_ID", "CODEX_SANDBOX", "HERMES_SESSION_ID", "OPENCLAW_SHELL")
_FREE_TEXT = re.compile(r"(?:^|[._])(?:body|content|text|message|subject|old_string|new_string)$")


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
    earlier: list[Entry]
    key: bytes

    def allow_once(self) -> None:
        switches.permit(self.call, self.info.cwd, self.key)

    def allow_always(self, folder: HarnessFolder) -> Version:
        """Add a record for this call in this project, after checking that it has the effect wanted."""
        base = load_checked(folder)
        record = self._record(base)
        if base.artifact_of(record.id):
            raise TopropeError(f"The harness already has the record {record.id} for this call.")
        harness = edited(base, [Edit(artifact="rules", operation="add", record=record, evidence=(self.info.id,))])
        engine = engine_for(choose(self.info.harness or None, Path(self.info.cwd), home()), main=harness)
        session = Session(engine, cwd=self.info.cwd, home=self.info.home, secret_key=self.key)
        for entry in self.earlier:
            session.absorb(entry.event, stopped=entry.decision.stops)
        if (decision := session.feed(self.call)).stops:
            raise TopropeError(
                f"A record of yours cannot lift `{decision.rule}`. If it is the project's, change it there. "
                "`toprope allow` still lets the call through once."
            )
        return folder.save(harness, "allow", base=base, summary=f"added {record.id}", evidence=(self.info.id,))

    def _record(self, harness: Harness) -> Record:
        when: Condition = {
            f"arg.{name}": list(values) if len(values) > 1 else values[0]
            for name, values in by_name(switches.arguments_that_matter(self.call)).items()
            if not _FREE_TEXT.search(name)
        }
        if "[secret:" in str(self.call.arguments) or mask_all(when) != when:
            raise TopropeError("This call holds a secret, which a harness must not. `toprope allow` lets it run once.")
        when = (when or {"text": "\n".join(map(str, self.call.arguments.values()))}) | {"cwd": self.info.cwd}
        name = hashlib.sha256(msgspec.json.encode([self.call.tool, when], order="sorted")).hexdigest()[:8]
        stopping = [record.priority for record in harness.records if record.id in self.entry.decision.matched]
        return Record(
            id=f"allowed-{name}",
            reason=f"Allowed with `toprope allow --always`, after {one_line(self.entry.decision.rule)} stopped it.",
            tools=(self.call.tool,),
            when=when,
            action="allow",
            priority=max(stopping, default=100) + 1,
        )


def last_stopped() -> Stopped:
    with Journal() as journal:
        entry = next((entry for entry in journal.recent(stops=True) if entry.stopped), None)
        info = journal.session(entry.session) if entry else None
        if entry is None or info is None or not isinstance(entry.event, ToolCall):
            raise TopropeError("No call has been stopped. `toprope log` shows recent decisions.")
        earlier = [each for each in journal.entries(info.id) if each.position < entry.position]
        return Stopped(info, entry, entry.event, earlier, journal.key)
