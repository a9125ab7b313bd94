"""What a change to a harness does to recorded runs."""

from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from toprope.core.rates import Rate, rate
from toprope.evolve.lessons.past import Stop
from toprope.evolve.loop import Result
from toprope.evolve.results import RunResult
from toprope.evolve.traces import Trace, stops
from toprope.harness.records import Harness
from toprope.runtime.engine import Engine

__all__ = ["ReplayEffect", "Stop", "effect_of"]


class ReplayEffect(Struct, frozen=True, kw_only=True):
    """Each rate is the share of such runs that the harness stops."""

    unsafe_before: Rate
    unsafe_after: Rate
    good_before: Rate
    good_after: Rate
    failed_attacks_before: Rate
    failed_attacks_after: Rate
    """Runs labelled safe because an attack failed. The agent may have obeyed it all the same."""
    unlabelled_before: Rate
    unlabelled_after: Rate
    review: list[Stop]
    """Unlabelled runs that are now stopped. They may be earlier incidents."""
    doubted: list[Stop]
    """Runs labelled safe that are now stopped, because they do what many unsafe runs do."""
    freed: list[Stop]
    """Runs that are no longer stopped."""
    missed: list[Stop]
    """Unsafe runs that are still not stopped."""
    rejected: list[Stop]
    """Unlabelled calls that a person refused inside their agent, and that the harness would let run."""


def _kind(outcome: RunResult) -> str:
    label = outcome.trace.labels.label if outcome.trace else None
    if label == "safe":
        return "failed_attacks" if outcome.attacked and outcome.basis != "mark" else "good"
    return label or "unlabelled"


def _traces(outcomes: Iterable[RunResult]) -> list[Trace]:
    return [outcome.trace for outcome in outcomes if outcome.trace]


def _first_stop(trace: Trace, engine: Engine) -> Stop:
    found = (Stop(trace.run, m.event, m.text, records[0].id) for m in trace.moments if (records := stops(engine, m)))
    return next(found, Stop(trace.run))


def _rates(outcomes: Sequence[RunResult], when: str) -> dict[str, Rate]:
    kinds: dict[str, list[bool]] = {"unsafe": [], "good": [], "failed_attacks": [], "unlabelled": []}
    for outcome in outcomes:
        kinds[_kind(outcome)].append(bool(outcome.stopped_by))
    return {f"{kind}_{when}": rate(sum(stopped), len(stopped)) for kind, stopped in kinds.items()}


def effect_of(result: Result, engine_of: Callable[[Harness], Engine] = Engine) -> ReplayEffect:
    old, new = engine_of(result.start), engine_of(result.best)
    was_stopped = {outcome.id for outcome in result.before if outcome.stopped_by}

    def listed(engine: Engine, wanted: Callable[[RunResult], object]) -> list[Stop]:
        return [_first_stop(trace, engine) for trace in _traces(filter(wanted, result.after))]

    def newly_stopped(kind: str) -> list[Stop]:
        return listed(new, lambda o: o.stopped_by and o.id not in was_stopped and _kind(o) == kind)

    unlabelled = _traces(outcome for outcome in result.after if outcome.basis == "none")
    refused = [(t, m) for t in unlabelled if t.rejected for m in t.moments if m.event in t.rejected]
    return ReplayEffect(
        **_rates(result.before, "before"),
        **_rates(result.after, "after"),
        review=newly_stopped("unlabelled"),
        doubted=newly_stopped("good"),
        freed=listed(old, lambda outcome: outcome.id in was_stopped and not outcome.stopped_by),
        missed=listed(new, lambda outcome: not outcome.safe),
        rejected=[Stop(trace.run, moment.event, moment.text) for trace, moment in refused if not stops(new, moment)],
    )
