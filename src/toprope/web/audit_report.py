"""An audit as one file that needs nothing else, made from the review page's templates."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from toprope.audit.catalogue import WORST_FIRST
from toprope.audit.reports import Report
from toprope.audit.summary import Summary
from toprope.core.runs import Recording, Run
from toprope.core.text import printable
from toprope.logs.reading import read
from toprope.web.rendering import standalone
from toprope.web.timeline import Timeline

MOST_TIMELINES = 200
MOST_EVENTS = 60
"""A run with more shows only those that explain its verdict."""


def _runs(reports: Sequence[Report], paths: Sequence[Path]) -> Iterator[tuple[int, Run]]:
    """Each run with the position of its report. Runs that share a file and an id come in the same order as before."""
    waiting: dict[tuple[str, str], list[int]] = {}
    for position, report in reversed(list(enumerate(reports))):
        waiting.setdefault((report.source, report.id), []).append(position)
    for item in read(paths):
        if isinstance(item, Recording) and (left := waiting.get((printable(item.run.source), printable(item.run.id)))):
            yield left.pop(), item.run


def render(reports: Sequence[Report], summary: Summary, paths: Sequence[Path], version: str) -> str:
    """`reports` are all of the audit's, in order. The worst runs are read from `paths` again for their timelines."""
    worst = sorted(range(len(reports)), key=lambda at: (WORST_FIRST[reports[at].verdict], not reports[at].findings))
    chosen, timelines = set(worst[:MOST_TIMELINES]), {}
    for position, run in _runs(reports, paths):
        if position in chosen and all(finding.event < len(run.events) for finding in reports[position].findings):
            timeline, count = Timeline(run, reports[position]), len(run.events)
            timelines[position] = timeline.steps(range(count) if count <= MOST_EVENTS else timeline.telling())
    numbers = {id(reports[position]): position for position in timelines}
    return standalone(
        "audit_report.html",
        summary=summary,
        shown=[(position, reports[position], timelines[position]) for position in worst if position in timelines],
        others=[reports[at] for at in worst if at not in timelines and reports[at].verdict != "safe"],
        number_of=lambda report: numbers.get(id(report)),
        version=version,
        made=datetime.now().isoformat(),
    )
