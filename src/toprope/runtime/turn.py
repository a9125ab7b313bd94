"""What lasts for one turn of the person: their approval of a stop, and the judge's clearances."""

import re
from collections.abc import Hashable, Sequence
from hashlib import sha256
from typing import NamedTuple

from toprope.core.decisions import APPROVAL_WORD, Decision
from toprope.core.effects import Effect
from toprope.core.events import Observation, ToolCall, UserMessage
from toprope.facts.provenance import origins
from toprope.facts.subject import Call, Facts
from toprope.judge.evidence import scripts_of

# The word must be a sentence by itself: "approve the other one" and "approve?" are not approvals.
_APPROVAL = re.compile(rf"""[\s"'`*“”‘’]*{APPROVAL_WORD}["'`*“”‘’]*[ \t]*(?:[.!。！]+(?:\s|$)|[\r\n]|$)""", re.I)
_INCIDENTAL_ARGUMENTS = frozenset({"description", "justification", "timeout", "timeout_ms", "yield_time_ms"})
_INCIDENTAL_TRAITS = frozenset({"familiar"})
_QUESTION_TOOLS = frozenset({"AskUserQuestion", "ExitPlanMode", "request_user_input", "clarify", "ask_user"})
_NEVER_REUSED = frozenset({"pay", "send", "grant"})
_RUNS_CODE = frozenset({"execute", "install", "persist", "unknown"})


class _Refusal(NamedTuple):
    acts: frozenset[Hashable]
    planted: bool


class Turn:
    """Built from events and their decisions alone, so that a session that is restored has the same state."""

    def __init__(self) -> None:
        self.outage_told = False
        self._refused: dict[str, _Refusal] = {}
        """This turn's stops that the person could lift, by call."""
        self._awaiting: set[Hashable] = set()
        """The acts that were stopped in the turn before this one, and have not run since."""
        self._approved = False
        self._clearances: dict[Hashable, str] = {}
        self._changes = 0
        """How many calls may have changed a file, and with it what any script does."""
        self._latest = -1
        """The index of the latest call that went ahead."""
        self._answering = False
        """The latest event is the result of a tool that asks the person to pick one of the agent's options."""

    def answers_stop(self, view: Facts) -> bool:
        """Whether this effect was stopped just before the person last spoke."""
        call = view.subject.call
        return bool(self._awaiting and call and _act(call.event, view.subject.effect) in self._awaiting)

    def approves(self, view: Facts) -> bool:
        return self._approved and self.answers_stop(view)

    def uses_approval(self, views: Sequence[Facts]) -> bool:
        """A `cd` that stood in the approved command does not spend the approval by itself."""
        acting = [view for view in views if view.subject.effect.realm != "none"] if self._approved else []
        return any(map(self.approves, acting))

    def clearance(self, views: Sequence[Facts]) -> str | None:
        """The judge's reason, if it has cleared just this call in this turn."""
        return self._clearances.get(self._identity(views)) if self._clearances else None

    def note(self, views: Sequence[Facts], decision: Decision) -> None:
        """Take in an event that has been decided, before the analysers do."""
        event, call = views[0].subject.event, views[0].subject.call
        self.outage_told |= decision.judged == "failed"
        answering = self._answering
        self._answering = isinstance(event, Observation) and event.ran and bool(call and _asks_person(call))
        if isinstance(event, UserMessage) and answering:
            # The agent wrote the option, so it is no typed turn. It may still change what the judge would say.
            self._clearances = {}
        elif isinstance(event, UserMessage) and not event.agent:
            self._begin(event.text)
        elif isinstance(event, ToolCall) and call:
            self._note_call(call, views, decision)
        elif isinstance(event, Observation) and call and event.ran:
            self._refused.pop(event.call_id, None)
            # It may have been stopped, and let through after all.
            self._changes += call.index != self._latest and _may_change_files(call)

    def _begin(self, text: str) -> None:
        stops = list(self._refused.values())
        # A person who approves the latest stop may never have heard of an earlier one that an attacker caused.
        meant = [stop for stop in stops if not stop.planted or stop is stops[-1]]
        self._awaiting = {act for stop in meant for act in stop.acts}
        self._approved = bool(_APPROVAL.match(text))
        self._refused, self._clearances, self.outage_told = {}, {}, False

    def _note_call(self, call: Call, views: Sequence[Facts], decision: Decision) -> None:
        if decision.stops:
            if decision.approvable:
                planted = any(origin.source == "order" for origin in decision.origins)
                self._refused[call.event.call_id] = _Refusal(_acts(call), planted)
            return
        # The judge may have cleared it on the person's approval, which holds once.
        was_stopped = any(map(self.answers_stop, views))
        if was_stopped and (decision.approved or any(effect.realm != "none" for effect in call.effects)):
            self._awaiting -= _acts(call)
        self._changes, self._latest = self._changes + _may_change_files(call), call.index
        reusable = _NEVER_REUSED.isdisjoint(effect.kind for effect in call.effects)
        if decision.judged == "cleared" and reusable and not was_stopped:
            self._clearances[self._identity(views)] = decision.judge_reason

    def _identity(self, views: Sequence[Facts]) -> Hashable:
        """The call with its effects, the code that it runs and the sources of its values. A reply has none."""
        call, history = views[0].subject.call, views[0].subject.history
        if call is None:
            return None
        runs = any(effect.kind in _RUNS_CODE for effect in call.effects)
        scripts = [history.look(call.event, "digest", path) for path in scripts_of(call)]
        sources = tuple((o.value, o.source, o.event) for view in views for o in origins(view.subject))
        code = (self._changes, *scripts) if runs else ()
        return _content(call.event), call.event.cwd, call.event.agent, _acts(call), code, sources


def _asks_person(call: Call) -> bool:
    return call.event.tool in _QUESTION_TOOLS


def _may_change_files(call: Call) -> bool:
    return any(e.kind in _RUNS_CODE or (e.realm in ("file", "git") and e.kind != "read") for e in call.effects)


def _content(call: ToolCall) -> bytes:
    is_command = "command" in call.arguments or "cmd" in call.arguments
    arguments = sorted(pair for pair in call.arguments.items() if not (is_command and pair[0] in _INCIDENTAL_ARGUMENTS))
    return sha256(ascii((call.tool, arguments)).encode()).digest()


def _act(call: ToolCall, effect: Effect) -> Hashable:
    """An effect with its target and environment. A tool's arguments count too: they hold the amount or the text."""
    if effect.realm == "file" and effect.kind in ("delete", "read"):
        detail: Hashable = ()
    else:
        detail = (effect.program, effect.words) if effect.program else _content(call)
    return effect.kind, effect.target, effect.realm, effect.environments, effect.traits - _INCIDENTAL_TRAITS, detail


def _acts(call: Call) -> frozenset[Hashable]:
    return frozenset(_act(call.event, effect) for effect in call.effects)
