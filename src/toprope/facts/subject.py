"""The thing being judged, and its facts."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from toprope.core.decisions import Point
from toprope.core.effects import Effect
from toprope.core.events import Event, Observation, ToolCall, ToolSpec
from toprope.facts.history import History
from toprope.facts.registry import FACTS, FactValue

_T = TypeVar("_T")
NO_EFFECT = Effect("read", realm="none")


@dataclass(slots=True)
class Call:
    """A call with its analysis."""

    index: int
    event: ToolCall
    effects: tuple[Effect, ...]
    """Never empty: a call that does nothing has `NO_EFFECT`."""
    result: Observation | None = None


@dataclass(slots=True)
class Subject:
    """One event at one control point; for a call, one of its effects."""

    point: Point
    index: int
    event: Event
    history: History
    """The session before this event."""
    call: Call | None = None
    """The call being judged, or the one that a result answers."""
    effect: Effect = NO_EFFECT
    shared: dict[Any, Any] = field(default_factory=dict)
    """One cache for all the effects of an event."""

    @property
    def text(self) -> str:
        if isinstance(self.event, ToolSpec):
            return self.event.description
        return "" if isinstance(self.event, ToolCall) else self.event.text

    @property
    def arguments(self) -> dict[str, Any]:
        return self.call.event.arguments if self.call else {}

    def once(self, analyse: Callable[["Subject"], _T]) -> _T:
        """Run an analysis that several facts need only once for the event."""
        if analyse not in self.shared:
            self.shared[analyse] = analyse(self)
        result: _T = self.shared[analyse]
        return result


class Facts(dict[str, FactValue]):
    """A subject's facts, computed on first use. Valid until the session takes its next event."""

    __slots__ = ("subject",)

    def __init__(self, subject: Subject) -> None:
        self.subject = subject

    def __missing__(self, name: str) -> FactValue:
        family, _, member = name.partition(".")
        fact, subject = FACTS[family], self.subject
        value: FactValue
        if subject.point not in fact.points:
            value = None
        elif name in subject.shared:
            value = subject.shared[name]
        else:
            value = fact.compute(subject, member) if fact.keys else fact.compute(subject)
            if not fact.per_effect:
                subject.shared[name] = value
        self[name] = value
        return value

    def frozen(self) -> "FrozenFacts":
        """Every fact that is present, detached from the session."""
        names: list[str] = []
        for fact in FACTS.values():
            if self.subject.point in fact.points:
                names += [f"{fact.name}.{key}" for key in fact.keys(self.subject)] if fact.keys else [fact.name]
        return FrozenFacts({name: value for name in names if (value := self[name]) is not None and value != ()})


class FrozenFacts(dict[str, FactValue]):
    """Facts kept for later. An absent one reads as `None`."""

    __slots__ = ()

    def __missing__(self, name: str) -> FactValue:
        return None
