"""The facts and records behind one decision."""

from collections.abc import Sequence

from msgspec import Struct

from toprope.core.decisions import Decision
from toprope.core.events import Event
from toprope.facts.registry import FactValue, lookup
from toprope.runtime.session import Session

_REPEATS = ("text", "cwd", "home")


class ExplainedEffect(Struct, frozen=True):
    name: str
    facts: dict[str, FactValue]
    matched: tuple[str, ...]
    exempt: tuple[str, ...]
    """Records that were triggered, but let off by an exemption."""


class Explanation(Struct, frozen=True):
    decision: Decision
    facts: dict[str, FactValue]
    """Those that hold for the whole event. Flags that are false are left out."""
    effects: tuple[ExplainedEffect, ...]


def explain(session: Session, events: Sequence[Event]) -> Explanation:
    """Explain the last event, after the session has seen the others."""
    for event in events[:-1]:
        session.feed(event)
    views = session.examine(events[-1])
    point, engine = views[0].subject.point, session.engine
    candidates = [each for each in engine.compiled if point in each.record.at and not each.record.is_sentence]
    shared: dict[str, FactValue] = {}
    effects = []
    for view in views:
        own: dict[str, FactValue] = {}
        for name, value in view.frozen().items():
            if value is not False and name not in _REPEATS and (fact := lookup(name)):
                (own if fact.per_effect else shared)[name] = value
        triggered = [candidate for candidate in candidates if candidate.triggered(view)]
        matched = tuple(each.record.id for each in triggered if not each.exempt(view))
        exempt = tuple(each.record.id for each in triggered if each.exempt(view))
        effects.append(ExplainedEffect(str(view.subject.effect) if point == "call" else point, own, matched, exempt))
    return Explanation(session.decide(views), shared, tuple(effects))
