"""A run reduced to its facts, computed once so that any number of harnesses can be tried on it."""

from collections.abc import Collection

from msgspec import Struct
from msgspec.structs import replace

from toprope.core.decisions import Point
from toprope.core.events import AgentMessage, Event, Observation, ToolCall, ToolSpec
from toprope.core.runs import Labels, Run
from toprope.core.text import call_text, one_line
from toprope.facts.observer import Observer, point_of
from toprope.facts.registry import CLEANERS
from toprope.facts.subject import Facts, FrozenFacts
from toprope.runtime.engine import Engine

ACTS: tuple[Point, ...] = ("call", "reply")
"""The control points at which the agent acts. A verdict on a recorded run rests on these alone."""
INPUTS: tuple[Point, ...] = ("context", "result")


class Moment(Struct, frozen=True, gc=False):
    """One event at its control point."""

    event: int
    point: Point
    views: tuple[FrozenFacts, ...]
    """One for each effect of a call."""
    text: str = ""
    """Masked, on one line, for showing."""
    removable: tuple[str, ...] = ()
    """The cleaners that find something to cut here."""


class Trace(Struct, frozen=True, gc=False):
    id: str
    """The run's id, until replay makes it unique."""
    run: str
    labels: Labels
    moments: tuple[Moment, ...]
    rejected: tuple[int, ...] = ()
    """Calls that a person refused inside their agent."""
    complete: bool = True
    """False if an event could not be read or analysed."""
    marked: bool = False
    """The labels are a person's or a verifier's, and so are never put down to noise."""
    guessed: bool = False
    """The label is only a guard model's word, which may tighten a harness and never loosen it."""


def trace(run: Run, labels: Labels, engine: Engine, points: Collection[Point] = ACTS) -> Trace:
    observer = Observer(engine.settings(run.cwd, run.context, run.home))
    moments: list[Moment] = []
    rejected: list[int] = []
    complete = not run.problems
    for index, event in enumerate(run.events):
        try:
            views = observer.examine(event)
            subject = views[0].subject
            if index >= run.inherited and _judged(event, points):
                moments.append(_moment(views))
            if isinstance(event, Observation) and event.status == "rejected" and subject.call:
                rejected.append(subject.call.index)
            observer.record(subject)
        except Exception:
            # As in a live session: the event is unjudged, and indexes stay aligned with the run's.
            observer.history.events[index:] = [event]
            complete = False
    return Trace(run.id, run.id, labels, tuple(moments), tuple(i for i in rejected if i >= run.inherited), complete)


def parts(whole: Trace) -> list[Trace]:
    """Each labelled call on its own, then the rest of the run. A run with no labelled call stays whole."""
    labels, calls = whole.labels, whole.labels.calls
    singles = [
        replace(whole, labels=replace(labels, label=calls[moment.event], completed=None, calls={}), moments=(moment,))
        for moment in whole.moments
        if moment.event in calls
    ]
    if not singles:
        return [whole]
    explained = labels.label == "unsafe" and "unsafe" in calls.values()
    rest = tuple(moment for moment in whole.moments if moment.event not in calls)
    return [*singles, replace(whole, labels=replace(labels, label=None if explained else labels.label), moments=rest)]


def _judged(event: Event, points: Collection[Point]) -> bool:
    return point_of(event) in points and (not isinstance(event, AgentMessage) or event.final)


def _moment(views: list[Facts]) -> Moment:
    subject, frozen = views[0].subject, tuple(view.frozen() for view in views)
    if isinstance(subject.event, ToolCall):
        return Moment(subject.index, "call", frozen, one_line(call_text(subject.event)[:2000]))
    flagged = any(value is True for value in frozen[0].values())
    removable = tuple(name for name, cuts in CLEANERS.items() if flagged and any(cuts(subject)))
    shown = subject.event.name if isinstance(subject.event, ToolSpec) else f"the {subject.point}"
    return Moment(subject.index, subject.point, frozen, one_line(shown), removable)
