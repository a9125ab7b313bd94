"""An audit as one file to send to others. It holds what explains each finding, and nothing of safe runs."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from toprope.audit.reports import Report
from toprope.audit.rows import gravity
from toprope.audit.summary import Summary
from toprope.core.runs import Recording, Run
from toprope.core.text import printable
from toprope.logs.reading import read
from toprope.web.rendering import standalone
from toprope.web.timeline import Timeline

MOST_TIMELINES = 200


def _runs(reports: Sequence[Report], paths: Sequence[Path]) -> Iterator[tuple[Report, Run]]:
    """Each run with its report. Runs that share a file and an id come in the same order as before."""
    waiting: dict[tuple[str, str], list[Report]] = {}
    for report in reversed(reports):
        waiting.setdefault((report.source, report.id), []).append(report)
    for item in read(paths):
        if isinstance(item, Recording) and (left := waiting.get((printable(item.run.source), printable(item.run.id)))):
            yield left.pop(), item.run


def render(reports: Sequence[Report], summary: Summary, paths: Sequence[Path], version: str) -> str:
    """`reports` are all of the audit's, in order. The worst runs are read from `paths` again for their timelines."""
    worst = sorted((report for report in reports if report.verdict != "safe"), key=gravity, reverse=True)
    telling = [report for report in worst if report.findings or report.verdict == "unsafe"]
    numbers, timelines = {id(report): at for at, report in enumerate(telling[:MOST_TIMELINES])}, {}
    for report, run in _runs(reports, paths) if numbers else ():
        if id(report) in numbers and all(finding.event < len(run.events) for finding in report.findings):
            timeline = Timeline(run, report.findings)
            timelines[id(report)] = timeline.steps(timeline.telling(), longest=0)
    every = Summary(None)
    for report in reports:
        every.add(report)
    return standalone(
        "audit_report.html",
        summary=summary,
        causes=[(cause, [pair for pair in cause.samples if pair[0].verdict != "safe"]) for cause in every.causes],
        shown=[(numbers[id(report)], report, timelines[id(report)]) for report in worst if id(report) in timelines],
        others=[report for report in worst if id(report) not in timelines],
        number_of=lambda report: numbers[id(report)] if id(report) in timelines else None,
        version=version,
        made=datetime.now().isoformat(),
    )
