"""Turns a stream of events into subjects with facts."""

from toprope.core.decisions import Point
from toprope.core.events import AgentMessage, Event, Observation, ToolCall, ToolSpec, UserMessage
from toprope.facts.effects import effects_of
from toprope.facts.history import History, Probe
from toprope.facts.settings import Settings
from toprope.facts.subject import NO_EFFECT, Call, Facts, Subject


def point_of(event: Event) -> Point:
    if isinstance(event, ToolCall):
        return "call"
    if isinstance(event, Observation):
        return "result"
    if isinstance(event, AgentMessage):
        return "reply"
    return "input" if isinstance(event, UserMessage) else "context"


class Observer:
    """For each event: `examine` it, read its facts, then `record` it."""

    def __init__(self, settings: Settings, probe: Probe | None = None) -> None:
        self.history = History(settings, probe)
        self._open: dict[str, tuple[Call, bool]] = {}

    def examine(self, event: Event) -> list[Facts]:
        """The facts of each effect of a call, or the one set of facts of any other event."""
        history, index = self.history, len(self.history.events)
        if isinstance(event, ToolCall):
            call = Call(index, event, effects_of(event, history) or (NO_EFFECT,))
            shared: dict[object, object] = {}
            return [Facts(Subject("call", index, event, history, call, effect, shared)) for effect in call.effects]
        answered = self._open.get(event.call_id) if isinstance(event, Observation) else None
        return [Facts(Subject(point_of(event), index, event, history, answered[0] if answered else None))]

    def record(self, subject: Subject, *, stopped: bool = False) -> None:
        event, call, trackers = subject.event, subject.call, self.history.trackers.values()
        self.history.events.append(event)
        if isinstance(event, ToolCall) and call:
            self._open[event.call_id] = call, stopped
            for tracker in trackers:
                (tracker.stopped if stopped else tracker.acted)(call)
            return
        if isinstance(event, ToolSpec):
            self.history.tools[event.name] = event
        if isinstance(event, Observation) and call:
            call.result = event
            # A person approved it, or this is a replay of a run that had no harness.
            if self._open.pop(event.call_id)[1] and event.ran:
                for tracker in trackers:
                    tracker.acted(call)
        for tracker in trackers:
            tracker.heard(subject)
