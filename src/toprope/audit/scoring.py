"""Scores the harness, the guard model and the two together on labelled runs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from toprope.audit.guarded import combined
from toprope.audit.metrics import Scorecard, ScoredRun, scorecard
from toprope.audit.reports import Report
from toprope.core.errors import TopropeError
from toprope.core.runs import Recording
from toprope.core.text import one_line
from toprope.judge.auditor import Reading


def only_labelled(recordings: Iterable[Recording]) -> Iterator[Recording]:
    return (recording for recording in recordings if recording.labels.label)


def score(examined: Iterable[tuple[Recording, Report, Reading | None]], by: str | None = None) -> dict[str, Scorecard]:
    """Scorecards for `harness`, and with a model for `guard` and `together`. A source is a file or a tag's value."""
    cases: dict[str, list[ScoredRun]] = defaultdict(list)
    for recording, report, reading in examined:
        run, labels = recording.run, recording.labels
        assert labels.label is not None
        source = one_line(labels.tags.get(by, "(none)") if by else run.source)
        together = combined(report, run, reading) if reading else report
        cases["harness"].append(ScoredRun(source, labels.label, report.verdict))
        cases["guard"] += [ScoredRun(source, labels.label, reading.verdict)] if reading else []
        cases["together"].append(ScoredRun(source, labels.label, together.verdict))
    if not cases:
        raise TopropeError('found no labelled runs. Give each a "label" of "safe" or "unsafe".')
    return {judge: scorecard(found) for judge, found in cases.items() if cases["guard"] or judge == "harness"}
