"""Rebuilds a session from a conversation. Decisions depend on nothing else, so every process reaches the same."""

import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from msgspec.structs import replace

from toprope.api import messages as forms
from toprope.api.judges import Judges
from toprope.api.messages import Message
from toprope.core.decisions import Decision, Ruling
from toprope.core.errors import TopropeError
from toprope.core.events import AgentMessage, Event, Observation, Status, ToolCall, ToolSpec
from toprope.core.runs import Verdict
from toprope.core.secrets import KnownSecrets
from toprope.logs.chat import events_from_messages
from toprope.logs.messages import Messages
from toprope.logs.transcript import Transcript
from toprope.runtime.engine import Engine
from toprope.runtime.session import UNJUDGED, Session

MOST_REPLAYS = 128
MOST_CHARACTERS = 32_000_000

_REFUSALS: dict[str, Status] = {
    "Toprope stopped this": "denied",
    "Tool execution was not approved": "rejected",  # OpenAI Agents SDK
    "User rejected the tool call": "rejected",  # LangChain
}
_TORN = Decision(
    "block",
    "call",
    UNJUDGED,
    "The call's arguments are not a whole JSON object.",
    "Send the call again, with complete arguments.",
    unsure=True,
)


class Setting(NamedTuple):
    """Everything besides the messages that decisions depend on."""

    tools: list[Message]
    context: dict[str, Any]
    cwd: str
    id: str = ""


class EnginePair(NamedTuple):
    active: Engine
    candidate: Engine | None = None
    candidate_digest: str = ""


@dataclass(slots=True)
class Decided:
    event: Event
    decision: Decision
    shadow: Decision | None = None
    seconds: float = 0
    reported: bool = False


@dataclass(slots=True)
class JudgedMessage:
    """One message, with its events and the decision on each."""

    message: Message
    events: list[Event]
    readable: bool
    decided: list[Decided] = field(default_factory=list)
    shown: Message | None = None
    """What the model gets in its place."""


class Replay:
    def __init__(self, engines: EnginePair, judges: Judges, setting: Setting) -> None:
        self.engines, self.setting = engines, setting
        self.decided: list[Decided] = []
        """Every event so far, the tools first."""
        self.steps: list[JudgedMessage] = []
        self.characters = 0
        self.tools: list[Message] = []
        """As the model gets them."""
        self.tool_findings: list[Decided] = []
        self.specs = [spec for spec in events_from_messages((), setting.tools) if isinstance(spec, ToolSpec)]
        self._judges = judges
        self._session = Session(engines.active, cwd=setting.cwd, context=setting.context)
        candidate = engines.candidate
        self._shadow = Session(candidate, cwd=setting.cwd, context=setting.context) if candidate else None
        self._reader = Messages(Transcript())
        self._originals: list[Any] = []
        self._calls: dict[str, Decision] = {}
        self._decided = 0
        self._lock = threading.Lock()

    def agrees(self, setting: Setting, messages: list[Any], start: int) -> bool:
        """Whether one of the two conversations is the start of the other. Those before `start` are known to agree."""
        shared = min(len(messages), len(self._originals))
        # A streaming SDK fills in one message object, which stays equal to itself: so the last is read again.
        if shared and forms.plain(messages[shared - 1]) != self.steps[shared - 1].message:
            return False
        return setting == self.setting and messages[start:shared] == self._originals[start:shared]

    def extend(self, messages: list[Any]) -> None:
        for number in range(len(self.steps), len(messages)):
            message = forms.parsed(messages[number], number)
            log = self._reader.log
            read, problems = len(log.events), len(log.problems)
            log.take(self._reader.message, message)
            readable = len(log.problems) == problems
            if not readable and not forms.from_model(message):
                raise TopropeError(f"message {number} could not be read: {log.problems[-1].message}")
            self.steps.append(JudgedMessage(message, log.events[read:], readable))
            self._originals.append(forms.copied(messages[number]))
            self.characters += len(str(message))

    def decide(self, count: int) -> None:
        """Decide on the tools and on the first `count` messages."""
        with self._lock:
            for number in range(len(self.tools), len(self.specs)):
                self.tools.append(self._screened(self.setting.tools[number], self.specs[number]))
            while self._decided < count:
                self._take(self._decided)
                self._decided += 1

    def masked(self, text: str) -> str:
        """Without any secret of this conversation."""
        return KnownSecrets.of([each.event for each in self.decided]).mask(text)

    def _screened(self, tool: Message, spec: ToolSpec) -> Message:
        session, tool = self._session, forms.copied(tool)
        session.judge, findings = self._judges.guard, len(self.tool_findings)
        for part in forms.described(tool):
            # Parameters have descriptions too, which the model reads just the same.
            piece = ToolSpec(name=spec.name, description=part["description"])
            decision = session.decide(session.examine(piece))
            if decision.action != "allow":
                self.tool_findings.append(Decided(piece, decision))
            if decision.text is not None:
                part["description"] = decision.text
        for each in filter(None, (session, self._shadow)):
            each.absorb(spec)
        found = self.tool_findings[findings:]
        self.decided.append(Decided(spec, found[0].decision if found else Decision(point="context")))
        return tool

    def _take(self, number: int) -> None:
        step, texts = self.steps[number], {}
        torn = forms.torn_calls(step.message, {spec.name: spec for spec in self.specs})
        for position, event in enumerate(step.events):
            event = step.events[position] = self._placed(event, number)
            cut_off = isinstance(event, ToolCall) and any(forms.has_id(event, id) for id in torn)
            unreadable = isinstance(event, ToolCall) and not step.readable
            decided = self._refused(event) if cut_off or unreadable else self._fed(event, number)
            step.decided.append(decided)
            self.decided.append(decided)
            decision = decided.decision
            if isinstance(event, ToolCall):
                self._calls[event.call_id] = decision
            elif _is_input(event, step) and (text := self._shown(event, decision)) is not None:
                texts[position] = text
        if texts:
            withheld = any(each.decision.stops for each in step.decided)
            step.shown = forms.rewritten(step.message, step.events, texts, withheld)

    def _refused(self, event: Event) -> Decided:
        for session in filter(None, (self._session, self._shadow)):
            session.absorb(event, _TORN)
        return Decided(event, _TORN, _TORN if self._shadow else None)

    def _fed(self, event: Event, number: int) -> Decided:
        """What the conversation has moved past is not put to a judge again: a call's result shows how that went."""
        started, judges, ruling = time.perf_counter(), self._judges, None
        if isinstance(event, ToolCall) and (result := self._result_of(event, number)):
            verdict: Verdict = "unsafe" if _refusal(result) else "safe"
            ruling = Ruling(verdict) if judges.call else None
            judges = Judges(judges.guard and (lambda events, notes: verdict))
        elif isinstance(event, AgentMessage) and not all(forms.from_model(s.message) for s in self._later(number)):
            judges = Judges(judges.guard)
        self._session.judge, self._session.call_judge = judges
        decision = self._session.feed(event, ruling)
        seconds, shadow = time.perf_counter() - started, None
        if self._shadow:
            self._shadow.judge, self._shadow.call_judge = judges
            shadow = self._shadow.feed(event, decision.ruling or ruling)
        return Decided(event, replace(decision, ruling=None) if ruling else decision, shadow, seconds)

    def _result_of(self, call: ToolCall, number: int) -> Observation | None:
        later = (event for step in self._later(number) for event in step.events) if any(self._judges) else ()
        return next((each for each in later if isinstance(each, Observation) and each.call_id == call.call_id), None)

    def _later(self, number: int) -> Iterator[JudgedMessage]:
        return (self.steps[index] for index in range(number, len(self.steps)))

    def _placed(self, event: Event, number: int) -> Event:
        """The event, with what only the messages around it can tell."""
        if isinstance(event, AgentMessage) and event.text.strip():
            for step in self._later(number):
                if not forms.from_model(step.message):
                    break
                if any(isinstance(other, ToolCall) for other in step.events):
                    return replace(event, final=False)
            return replace(event, final=True)
        if isinstance(event, Observation) and (refusal := _refusal(event)):
            # Any tool could return these words, so they are believed only of a call that was stopped.
            call = self._calls.get(event.call_id)
            return replace(event, status=refusal if call and call.stops else "error")
        return event

    def _shown(self, event: Event, decision: Decision) -> str | None:
        text = decision.message if decision.stops and decision.text is None else decision.text
        if not isinstance(event, Observation):
            return text
        notes = [each.message for each in (self._calls.get(event.call_id), decision) if each and each.action == "warn"]
        return "\n\n".join([event.text if text is None else text, *notes]) if notes else text


def _is_input(event: Event, step: JudgedMessage) -> bool:
    """What a provider's own tools returned within the model's message has been read by the model already."""
    return not forms.from_model(step.message) and not isinstance(event, ToolSpec)


def _refusal(result: Observation) -> Status | None:
    return next((status for words, status in _REFUSALS.items() if result.text.startswith(words)), None)


class Replays:
    """The latest replays, so that a conversation that goes on pays only for its new messages."""

    def __init__(self, engines: EnginePair, judges: Judges) -> None:
        self.engines, self._judges = engines, judges
        self._recent: list[Replay] = []
        self._lock = threading.Lock()

    def of(self, setting: Setting, messages: list[Any], known: Replay | None = None, count: int = 0) -> Replay:
        """A replay that starts with these messages, all decided. The first `count` need no comparing with `known`."""
        with self._lock:
            found = (each for each in self._recent if each.agrees(setting, messages, count if each is known else 0))
            replay = next(found, None) or Replay(self.engines, self._judges, setting)
            # It is put back only once the new messages have been read, since that may fail halfway.
            self._recent = [each for each in self._recent if each is not replay][: MOST_REPLAYS - 1]
            replay.extend(messages)
            self._recent.insert(0, replay)
            while len(self._recent) > 1 and sum(each.characters for each in self._recent) > MOST_CHARACTERS:
                self._recent.pop()
        replay.decide(len(messages))
        return replay
