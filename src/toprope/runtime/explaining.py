"""The facts and records behind one decision."""

from msgspec import Struct
from msgspec.structs import replace

from toprope.core.decisions import Decision
from toprope.core.runs import Run
from toprope.facts.registry import FactValue, lookup
from toprope.facts.subject import Facts
from toprope.runtime.engine import JUDGED, Engine, invites_judge
from toprope.runtime.session import replay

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
    for_judge: bool = False
    """A judge, if there were one, would be asked."""


def explain(run: Run, index: int, engine: Engine) -> Explanation:
    """Explain one event of a run, decided just as an audit decides it."""
    explained: list[Explanation] = []

    def watch(views: list[Facts], decision: Decision) -> None:
        if views[0].subject.index == index:
            explained.append(_explanation(views, decision, engine))

    # An inherited event is decided only when it is the one to explain.
    start = replace(run, events=run.events[: index + 1], inherited=min(run.inherited, index))
    *_, (_, decision) = replay(start, engine, watch=watch)
    return explained[0] if explained else Explanation(decision, {}, ())


def _explanation(views: list[Facts], decision: Decision, engine: Engine) -> Explanation:
    point = views[0].subject.point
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
    return Explanation(decision, shared, tuple(effects), _goes_to_judge(views, engine))


def _goes_to_judge(views: list[Facts], engine: Engine) -> bool:
    point = views[0].subject.point
    records = [match.record for match in engine.match(point, views, consulting=True)] if point in JUDGED else []
    return any(map(invites_judge, records)) and not any(record.is_firm for record in records)
