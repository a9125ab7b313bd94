"""One agent session, kept in step with the journal, which other processes may add to as well."""

import time
from collections.abc import Callable
from dataclasses import replace as replace_fields

from msgspec.structs import replace

from toprope.core.decisions import STRICTNESS, Decision
from toprope.core.events import Event, Observation, ToolCall
from toprope.hooks import switches
from toprope.hooks.agents.exchange import Incoming, Outcome
from toprope.hooks.engines import Engines
from toprope.runtime.disk import probe
from toprope.runtime.engine import Engine
from toprope.runtime.session import UNJUDGED, Judge, Session
from toprope.store.journal import Entry, Journal, Mode, SessionInfo

PROBE = "echo toprope-doctor-probe"
"""A harmless command that is stopped under any harness, to show that the guard is in place."""
PROBE_RULE = "doctor-probe"
_PROBE_STOPPED = Decision("block", rule=PROBE_RULE, reason="This is the probe.", advice="The guard works.")


class LiveSession:
    """Raises `JournalError`, after which it is ahead of the journal and must be dropped."""

    def __init__(self, info: SessionInfo, journal: Journal) -> None:
        self.info, self._journal = info, journal
        self._entries: list[Entry] = []
        self._open: dict[str, Entry] = {}
        self._answered: dict[str, tuple[Entry, Entry]] = {}
        self._engines: Engines | None = None
        self._sessions: list[Session] = []
        """Under the active harness, and then under the candidate if there is one."""

    def take(
        self, incoming: Incoming, engines: Engines, judge: Judge | None, opening: Callable[[], list[Event]]
    ) -> Outcome:
        """Decide on a hook event and record it. `opening` gives the events that a new session starts with."""
        self._catch_up(engines, judge)
        if not self._entries:
            for event in opening():
                self._decide(event, "observed")
        mode = switches.read().mode
        outcomes = [self._outcome(event, incoming, mode) for event in incoming.events]
        if mode != "enforced":
            return Outcome()
        outcome = max(outcomes, key=lambda each: STRICTNESS[each.decision.action], default=Outcome())
        session = self._sessions[0]
        brief = {"all": session.briefing, "lessons": session.lessons}.get(incoming.brief)
        return replace_fields(outcome, briefing=brief(incoming.topic)) if brief else outcome

    def awaits(self, call_id: str) -> bool:
        return call_id in self._open

    def _catch_up(self, engines: Engines, judge: Judge | None) -> None:
        if engines is not self._engines:
            self._engines = engines
            self._sessions = [self._rebuilt(engine) for engine in (engines.active, engines.candidate) if engine]
        for entry in self._journal.entries(self.info.id, self._position):
            self._note(entry)
            for session in self._sessions:
                _absorb(session, entry)
        for session in self._sessions:
            session.judge = judge

    def _rebuilt(self, engine: Engine) -> Session:
        session = Session(engine, cwd=self.info.cwd, home=self.info.home, secret_key=self._journal.key)
        for entry in self._entries:
            _absorb(session, entry)
        return session

    @property
    def _position(self) -> int:
        return self._entries[-1].position + 1 if self._entries else 0

    def _outcome(self, event: Event, incoming: Incoming, mode: Mode) -> Outcome:
        if isinstance(event, ToolCall):
            return self._on_call(self._placed(event, incoming), mode, can_ask=incoming.can_ask)
        if isinstance(event, Observation) and incoming.answers:
            return self._on_result(event, incoming, incoming.answers, mode)
        return Outcome(self._decide(event, mode).decision)

    def _placed(self, call: ToolCall, incoming: Incoming) -> ToolCall:
        cwd = "" if incoming.cwd == self.info.cwd else incoming.cwd
        return replace(call, call_id=call.call_id or f"call-{self._position}", cwd=cwd, world={})

    def _on_call(self, call: ToolCall, mode: Mode, *, can_ask: bool) -> Outcome:
        entry = self._repeated(call, mode) or self._decide(call, mode)
        if entry.mode != "enforced":
            return Outcome()
        if not entry.decision.stops or (entry.decision.action == "ask" and can_ask):
            return Outcome(entry.decision)
        # No event follows a refused call, and the session must know that it did not run.
        self._decide(Observation(call.call_id, entry.decision.message, "denied", agent=call.agent), "observed")
        return Outcome(replace(entry.decision, action="block"))

    def _repeated(self, call: ToolCall, mode: Mode) -> Entry | None:
        """The same call comes twice when the hook is installed for both the user and the project."""
        entry = self._open.get(call.call_id)
        if entry is None or not isinstance(entry.event, ToolCall) or entry is not self._entries[-1] or entry.stopped:
            return None
        same = replace(entry.event, world={}) == call and entry.mode in (mode, "allowed")
        return entry if same and self._engines and entry.version == self._engines.active.version else None

    def _on_result(self, result: Observation, incoming: Incoming, call: ToolCall, mode: Mode) -> Outcome:
        earlier = self._answered.get(call.call_id)
        if earlier and earlier[1].event == result:
            asked, answered = earlier
        else:
            found = self._open.get(call.call_id) if call.call_id else self._latest_like(call)
            if found is None and not result.ran:
                return Outcome()
            # A result is judged in the light of its call, even one that the hook was not asked about.
            asked = found or self._decide(self._placed(call, incoming), "observed")
            assert isinstance(asked.event, ToolCall)
            answered = self._decide(replace(result, call_id=asked.event.call_id), mode)
        return Outcome(answered.decision, call_note=asked.decision.message if asked.decision.action == "warn" else "")

    def _latest_like(self, call: ToolCall) -> Entry | None:
        for entry in reversed(self._open.values()):
            made = entry.event
            if isinstance(made, ToolCall) and made.tool == call.tool and call.arguments in ({}, made.arguments):
                return entry
        return None

    def _decide(self, event: Event, mode: Mode) -> Entry:
        assert self._engines is not None
        started = time.perf_counter()
        decision, *shadow = (self._overruled(event) or made for made in [_feed(s, event) for s in self._sessions])
        if decision.stops and mode == "enforced" and isinstance(event, ToolCall):
            mode = "allowed" if switches.take_permit(event, self.info.cwd, self._journal.key) else mode
        entry = Entry(
            session=self.info.id,
            position=self._position,
            time=time.time(),
            event=event,
            decision=decision,
            version="" if self._engines.fault else self._engines.active.version,
            millis=round((time.perf_counter() - started) * 1000, 3),
            mode=mode,
            shadow=shadow[0] if shadow else None,
            shadow_version=self._engines.candidate_digest,
        )
        self._journal.append(self.info, entry)
        self._note(entry)
        return entry

    def _overruled(self, event: Event) -> Decision | None:
        if not isinstance(event, ToolCall):
            return None
        if self._engines and self._engines.fault:
            way_out = "The user can fix it, undo it with `toprope rollback --to N`, or run `toprope pause`."
            reason = f"The harness does not load: {self._engines.fault}"
            return Decision("block", rule=UNJUDGED, reason=reason, advice=way_out, unsure=True)
        return _PROBE_STOPPED if event.arguments.get("command") == PROBE else None

    def _note(self, entry: Entry) -> None:
        self._entries.append(entry)
        event = entry.event
        if isinstance(event, ToolCall):
            self._open[event.call_id] = entry
            self._answered.pop(event.call_id, None)
        elif isinstance(event, Observation) and (asked := self._open.pop(event.call_id, None)):
            self._answered[event.call_id] = asked, entry


def _feed(session: Session, event: Event) -> Decision:
    session.observer.history.probe = probe
    return session.feed(event)


def _absorb(session: Session, entry: Entry) -> None:
    """An old call keeps the answers that the disk gave at the time, and gets no new ones."""
    session.observer.history.probe = None
    session.absorb(entry.event, stopped=entry.decision.stops)
