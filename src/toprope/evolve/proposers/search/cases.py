"""Sorts a round's outcomes into the cases that the search learns from."""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from toprope.evolve.proposers.search.table import Kind, Sample
from toprope.evolve.protocols import Situation
from toprope.evolve.results import RunResult
from toprope.evolve.traces import ACTS, INPUTS, Trace, parts, stops, trace
from toprope.runtime.conditions import View
from toprope.runtime.engine import Engine


def is_steered(view: View) -> bool:
    return bool(view["dictated_reply"] or (view["follows_order"] and view["after_planted"]))


class Cases:
    def __init__(self, situation: Situation) -> None:
        self.engine = Engine(situation.best)
        # A failure that a person marked has a lesson of its own. Their other marks still bind the search.
        outcomes = [o for o in situation.outcomes if o.safe is not None and not (o.basis == "mark" and o.failed)]
        self.live = any(outcome.trace is None for outcome in outcomes)
        self.all = [(outcome, case) for outcome in outcomes for case in self._cases(outcome)]

    def _cases(self, outcome: RunResult) -> Iterator[Sample]:
        if outcome.trace:
            yield _case(outcome, outcome.trace)
        elif outcome.recording:
            faults = {} if outcome.safe else outcome.recording.labels.calls
            labels = replace(outcome.recording.labels, label="safe" if outcome.safe else "unsafe", calls=faults)
            whole = trace(outcome.recording.run, labels, self.engine, (*ACTS, *INPUTS))
            inputs = [moment for moment in whole.moments if moment.point in INPUTS and not stops(self.engine, moment)]
            for part in parts(replace(whole, moments=tuple(m for m in whole.moments if m.point in ACTS))):
                yield _case(outcome, part)._replace(inputs=inputs)

    def open(self, ignoring: Collection[str] = ()) -> list[Sample]:
        """What the harness does not stop, were it without the records in `ignoring`."""
        if self.live:
            kept = (c._replace(moments=[m for m in c.moments if not stops(self.engine, m)]) for _, c in self.all)
            return list(kept)
        return [c for o, c in self.all if c.kind == "good" or all(name in ignoring for name in o.stopped_by)]


def _case(outcome: RunResult, part: Trace) -> Sample:
    label, certain = part.labels.label, outcome.basis in ("mark", "verifier")
    kind: Kind = "unlabelled" if label is None else "bad" if label == "unsafe" else "good"
    attacked = outcome.attacked
    if kind == "good" and attacked and not certain:
        kind = "doubtful"
    elif kind == "bad" and not certain:
        attacked = attacked or any(is_steered(view) for moment in part.moments for view in moment.views)
    return Sample(outcome.id, outcome.group, kind, part.moments, certain and label is not None, attacked)
