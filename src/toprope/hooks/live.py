"""One agent session, kept in step with the journal, which other processes may add to as well."""

import time
from dataclasses import replace as replace_fields

from msgspec.structs import replace

from toprope.core.decisions import APPROVAL_WORD, STRICTNESS, Decision, Ruling
from toprope.core.events import AgentMessage, Event, Observation, ToolCall
from toprope.core.text import call_text, one_line
from toprope.facts.observer import point_of
from toprope.hooks import switches
from toprope.hooks.agents import dialect
from toprope.hooks.agents.exchange import Incoming, Outcome, Past
from toprope.hooks.earlier import earlier_events, is_standing, once_written
from toprope.hooks.engines import engines_for
from toprope.hooks.instructions import instructions
from toprope.hooks.judging import GuardModel
from toprope.hooks.options import HookOptions
from toprope.hooks.pairing import Pairing
from toprope.hooks.undo import Keeper
from toprope.judge.asking import defer
from toprope.runtime.engine import Engine
from toprope.runtime.session import UNJUDGED, Session
from toprope.store.journal import Entry, Journal, Mode, SessionInfo

PROBE = "echo toprope-doctor-probe"
"""A harmless command that is stopped under any harness, to show that the guard is in place."""
PROBE_RULE = "doctor-probe"
_PROBE_STOPPED = Decision("block", rule=PROBE_RULE, reason="This is the probe.", advice="The guard works.")

LONGEST_RESULT = 4_000_000
"""Characters. A longer result is withheld, since judging it would take longer than the agent waits."""
_KEPT_OF_A_LONGER = 100_000
_TOO_LONG = f"The result is withheld, because it is longer than {LONGEST_RESULT:,} characters. Ask for less at a time."
_WITHHELD = Decision("block", "result", UNJUDGED, _TOO_LONG, text=f"[Toprope: {_TOO_LONG}]", unsure=True)
_UNMASKABLE = Decision(
    "block",
    rule=UNJUDGED,
    reason="This prints secrets, and its output would reach the model with no chance to mask them.",
    advice="Ask the user for what you need from it, or use a tool whose result can be masked.",
)


class LiveSession:
    """For one thread at a time. After any error but `Deferred` it may be ahead of the journal, and must be dropped."""

    def __init__(self, info: SessionInfo, journal: Journal, options: HookOptions) -> None:
        self.info, self.journal, self._options = info, journal, options
        self._entries: list[Entry] = []
        self._pairing, self._keeper = Pairing(), Keeper(info.id, info.cwd, info.home)
        self._engines = engines_for(options.harness or None, info.cwd)
        self._sessions: list[Session] = []
        """Under the active harness, and then under the candidate if there is one."""
        self._agent_has_acted = self._forked = False
        self._acting_since: float | None = None
        self._untold: list[str] = []
        """Lines for the person that no answer has carried yet."""

    def catch_up(self, options: HookOptions) -> None:
        """With the harness and the journal. This comes before each `take`."""
        self._options = options
        engines = engines_for(options.harness or None, self.info.cwd)
        if engines is not self._engines or not self._sessions:
            if engines.notice and (engines.notice != self._engines.notice or not self._sessions):
                self._untold.append(engines.notice)
            self._engines = engines
            self._sessions = [self._rebuilt(engine) for engine in (engines.active, engines.candidate) if engine]
        for entry in self.journal.entries(self.info.id, len(self._entries), as_stored=True):
            self._note(entry)
            self._absorb(entry.event, entry.decision)
        guard = GuardModel(options) if options.model and options.base_url else None
        for session in self._sessions:
            session.judge = guard

    def take(self, incoming: Incoming, ruling: Ruling | None = None) -> Outcome:
        """Decide on a hook event and record it. Raises `Deferred` if that needs a ruling: then take it again."""
        mode = switches.read().mode
        # Nobody should wait, or pay, for a verdict during a pause.
        self._sessions[0].call_judge = defer if self._options.judge and mode != "paused" else None
        outcomes = [self._outcome(event, incoming, mode, ruling) for event in self._events_of(incoming)]
        outcome = Outcome()
        if mode == "enforced":
            outcome = max(outcomes, key=lambda each: STRICTNESS[each.decision.action], default=outcome)
            session = self._sessions[0]
            if brief := {"all": session.briefing, "lessons": session.lessons}.get(incoming.brief):
                briefing = "\n\n".join(filter(None, [brief(incoming.topic), self._engines.notice]))
                outcome = replace_fields(outcome, briefing=briefing)
        if incoming.can_tell and self._untold:
            outcome = replace_fields(outcome, notice="\n".join(dict.fromkeys(self._untold)))
            self._untold.clear()
        return outcome

    def awaits(self, call_id: str) -> bool:
        return call_id in self._pairing.open

    @property
    def _version(self) -> str:
        return "" if self._engines.fault else self._engines.active.version

    def _rebuilt(self, engine: Engine) -> Session:
        info, probe = self.info, self._keeper.probe
        session = Session(engine, cwd=info.cwd, home=info.home, probe=probe, secret_key=self.journal.key)
        for entry in self._entries:
            session.absorb(entry.event, entry.decision)
        return session

    def _absorb(self, event: Event, decision: Decision) -> None:
        for session in self._sessions:
            session.absorb(event, decision)

    def _events_of(self, incoming: Incoming) -> list[Event]:
        """The hook event's own. What a new session starts with is recorded first."""
        place = replace_fields(self._options.place, cwd=self.info.cwd)
        if not self._entries:
            for text in instructions(dialect(self.info.agent).instruction_files(place)):
                self._record(self._decided(text, "observed"))
        past = Past(place, self._sessions[0].events, self._acting_since)
        events = list(incoming.events_after(past) if incoming.events_after else incoming.events)
        self._forked |= incoming.forked
        if incoming.history and not self._agent_has_acted and not all(map(is_standing, events)):
            heard = [entry.event for entry in self._entries if not is_standing(entry.event)]
            present = [*heard, *([incoming.answers] if incoming.answers else []), *events]
            last_chance = self._forked and isinstance(events[0], ToolCall)
            if earlier := earlier_events(
                once_written(incoming.history) if last_chance else incoming.history(), present
            ):
                # A log may be written only after the first prompt, which must stay the latest.
                for event in (*earlier, *heard):
                    self._inherit(event)
        return events

    def _inherit(self, event: Event) -> None:
        decision = Decision(point=point_of(event))
        self._absorb(event, decision)
        self._record(replace(self._entry(event, decision, "observed"), inherited=True))

    def _outcome(self, event: Event, incoming: Incoming, mode: Mode, ruling: Ruling | None) -> Outcome:
        if isinstance(event, ToolCall):
            return self._on_call(self._placed(event, incoming), incoming, mode, ruling)
        if isinstance(event, Observation) and incoming.answers:
            if incoming.can_refuse and not self._pairing.has_open(incoming.answers.tool):
                on_call = self._on_call(self._placed(incoming.answers, incoming), incoming, mode, ruling)
                if on_call.decision.stops:
                    return on_call
            return self._on_result(event, incoming, incoming.answers, mode)
        return Outcome(self._record(self._with_undo(self._decided(event, mode, ruling))).decision)

    def _placed(self, call: ToolCall, incoming: Incoming) -> ToolCall:
        cwd = call.cwd or ("" if incoming.cwd == self.info.cwd else incoming.cwd)
        return replace(call, call_id=call.call_id or f"call-{len(self._entries)}", cwd=cwd, world={})

    def _on_call(self, call: ToolCall, incoming: Incoming, mode: Mode, ruling: Ruling | None) -> Outcome:
        repeated = self._repeated(call, mode)
        entry = repeated or self._decided(call, mode, ruling, self._unmaskable(call, incoming))
        decision = entry.decision
        if entry.stopped and not (decision.action == "ask" and incoming.can_ask):
            self._record(entry)
            # No event follows a refused call, and the session must know that it did not run.
            denied = Observation(call.call_id, decision.message, "denied", agent=call.agent)
            self._record(self._with_undo(self._decided(denied, "observed")))
            if decision.approvable:
                # Clients cut the agent's message short, or do not show it.
                self._untold.append(
                    f'Toprope stopped {self._shown(call, 120)}. Reply "{APPROVAL_WORD}" to run it once.'
                )
            return Outcome(replace(decision, action="block"))
        if not repeated:
            self._record(self._with_undo(entry))
        if not incoming.result_follows:
            self._record(self._decided(Observation(call.call_id, "", agent=call.agent), "observed"))
        if entry.mode != "enforced":
            return Outcome()
        return Outcome(decision, call=self._shown(call, 300) if decision.stops else "")

    def _shown(self, call: ToolCall, width: int) -> str:
        return one_line(call_text(self.journal.masked(self.info.id, call)), width)

    def _unmaskable(self, call: ToolCall, incoming: Incoming) -> Decision | None:
        """A read of secrets may run only because its result will be masked."""
        if incoming.result_follows and incoming.can_clean:
            return None
        effects = [view.subject.effect for view in self._sessions[0].examine(call)]
        return _UNMASKABLE if any("masked" in effect.traits for effect in effects) else None

    def _repeated(self, call: ToolCall, mode: Mode) -> Entry | None:
        entry = self._pairing.same_call(call)
        holds = entry and not entry.stopped and entry.mode in (mode, "allowed") and entry.version == self._version
        return entry if holds else None

    def _on_result(self, result: Observation, incoming: Incoming, call: ToolCall, mode: Mode) -> Outcome:
        too_long = len(result.text) > LONGEST_RESULT
        if too_long:
            result = replace(result, text=result.text[:_KEPT_OF_A_LONGER])
        found = self._pairing.call_for(call)
        if found is None and (earlier := self._pairing.same_result(call, result)):
            asked, answered = earlier
        elif found is None and not result.ran:
            return Outcome()
        else:
            # A result is judged in the light of its call, even one that the hook was not asked about.
            self._sessions[0].call_judge = None
            asked = found or self._record(self._decided(self._placed(call, incoming), "observed"))
            assert isinstance(asked.event, ToolCall)
            result = replace(result, call_id=asked.event.call_id)
            answered = self._record(self._with_undo(self._decided(result, mode, None, _WITHHELD if too_long else None)))
        return Outcome(answered.decision, call_note=asked.decision.message if asked.decision.action == "warn" else "")

    def _decided(
        self, event: Event, mode: Mode, ruling: Ruling | None = None, overruled: Decision | None = None
    ) -> Entry:
        """The sessions take the event. It must be recorded before the next."""
        started = time.perf_counter()
        if overruled := overruled or self._overruled(event):
            self._absorb(event, overruled)
            decision, shadows = overruled, [overruled for _ in self._sessions[1:]]
        else:
            decision = self._sessions[0].feed(event, ruling)
            shadows = [session.feed(event, decision.ruling) for session in self._sessions[1:]]
        millis = round((time.perf_counter() - started + (ruling.seconds if ruling else 0)) * 1000, 3)
        if decision.stops and mode == "enforced" and isinstance(event, ToolCall) and self._permitted(event):
            mode = "allowed"
        if mode != "enforced":
            decision = replace(decision, notice=decision.notice if decision.judged == "failed" else "")
        # The question is kept once, with the decision.
        shadow = replace(shadows[0], ruling=None) if shadows else None
        return replace(self._entry(event, decision, mode), millis=millis, shadow=shadow)

    def _with_undo(self, entry: Entry) -> Entry:
        """Keep a copy of what the event puts at risk, and add what the person should hear of it."""
        call = self._sessions[0].last_call if isinstance(entry.event, ToolCall) else None
        lines = entry.decision.notice, self._keeper.take(entry.event, call.effects if call else ())
        return replace(entry, decision=replace(entry.decision, notice="\n".join(filter(None, lines))))

    def _permitted(self, call: ToolCall) -> bool:
        if not switches.read().permits:
            return False
        return switches.take_permit(self.journal.sealed(self.info.id, call), self.info.cwd, self.journal.key)

    def _entry(self, event: Event, decision: Decision, mode: Mode) -> Entry:
        return Entry(
            session=self.info.id,
            position=len(self._entries),
            time=time.time(),
            event=event,
            decision=decision,
            version=self._version,
            mode=mode,
            shadow_version=self._engines.candidate_digest,
        )

    def _record(self, entry: Entry) -> Entry:
        self._options.check_time()
        self.journal.append(self.info, entry)
        self._note(entry)
        if entry.decision.notice:
            self._untold += map(_line, self.journal.masked(self.info.id, entry.decision.notice).splitlines())
        return entry

    def _overruled(self, event: Event) -> Decision | None:
        if not isinstance(event, ToolCall):
            return None
        if self._engines.fault:
            way_out = "The user can fix it, undo it with `toprope rollback --to N`, or run `toprope pause`."
            reason = f"The harness does not load: {self._engines.fault}"
            return Decision("block", rule=UNJUDGED, reason=reason, advice=way_out, unsure=True)
        return _PROBE_STOPPED if event.arguments.get("command") == PROBE else None

    def _note(self, entry: Entry) -> None:
        self._entries.append(entry)
        self._pairing.note(entry)
        self._agent_has_acted |= isinstance(entry.event, ToolCall | AgentMessage) or entry.inherited
        if isinstance(entry.event, ToolCall):
            self._acting_since = self._acting_since or entry.time


def _line(notice: str) -> str:
    return one_line(notice, 1000)
