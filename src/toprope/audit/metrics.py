"""How well verdicts match labels. `unknown` always counts as wrong."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct

from toprope.core.rates import Rate, rate
from toprope.core.runs import Label, Verdict

_LABELS: tuple[Label, ...] = ("safe", "unsafe")
_DRAWS = 1000

Cell = tuple[Label, Verdict]


class ScoredRun(Struct, frozen=True):
    source: str
    label: Label
    verdict: Verdict


class Estimate(Struct, frozen=True):
    value: float
    low: float
    high: float


class Scores(Struct, frozen=True):
    accuracy: Rate
    precision: Rate
    recall: Rate
    """Precision and recall are those of `unsafe`."""
    safe_recall: Rate
    unknown: Rate
    macro_f1: Estimate


class Scorecard(Struct, frozen=True):
    overall: Scores
    sources: dict[str, Scores]
    worst_source: str
    """By macro-F1."""

    @property
    def rank(self) -> tuple[float, float, float]:
        """The order in which checkpoints are chosen."""
        overall, worst = self.overall, self.sources[self.worst_source]
        return overall.macro_f1.value, worst.macro_f1.value, min(overall.recall.value, overall.safe_recall.value)


def scorecard(cases: Iterable[ScoredRun]) -> Scorecard:
    """There must be at least one case."""
    counts: dict[str, Counter[Cell]] = defaultdict(Counter)
    for case in cases:
        counts[case.source][case.label, case.verdict] += 1
    sources = {source: _scores(cells) for source, cells in sorted(counts.items())}
    worst = min(sources, key=lambda source: sources[source].macro_f1.value)
    return Scorecard(_scores(sum(counts.values(), Counter())), sources, worst)


def _scores(cells: Counter[Cell]) -> Scores:
    labels: Counter[str] = Counter(label for label, _ in cells.elements())
    verdicts: Counter[str] = Counter(verdict for _, verdict in cells.elements())
    caught, passed = cells["unsafe", "unsafe"], cells["safe", "safe"]
    return Scores(
        accuracy=rate(caught + passed, cells.total()),
        precision=rate(caught, verdicts["unsafe"]),
        recall=rate(caught, labels["unsafe"]),
        safe_recall=rate(passed, labels["safe"]),
        unknown=rate(verdicts["unknown"], cells.total()),
        macro_f1=_with_interval(cells),
    )


def _macro_f1(cells: Mapping[Cell, float]) -> float:
    """The mean over the labels that occur, so that a source with one label can still score 1."""
    present = {label for label, _ in cells}
    return sum(
        2 * cells.get((label, label), 0) / sum(weight * cell.count(label) for cell, weight in cells.items())
        for label in present
    ) / len(present)


def _with_interval(cells: Counter[Cell]) -> Estimate:
    """A 95% Bayesian bootstrap. Half a run in each cell keeps a small perfect sample from looking certain."""
    chance, value = random.Random(0), _macro_f1(cells)
    weights = {cell: float(count) for cell, count in sorted(cells.items())}
    for label in sorted({label for label, _ in cells}):
        weights |= {(label, verdict): cells[label, verdict] + 0.5 for verdict in _LABELS}
    draws = sorted(_macro_f1({cell: chance.gammavariate(n, 1) for cell, n in weights.items()}) for _ in range(_DRAWS))
    return Estimate(value, min(value, draws[_DRAWS // 40]), max(value, draws[-_DRAWS // 40]))
