"""The harness and the guard model together. The model can add an alarm, but never clear one."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from toprope.audit.reports import Opinion, Report, audit_run, finding
from toprope.core.decisions import Decision
from toprope.core.events import AgentMessage, ToolCall
from toprope.core.rates import rate
from toprope.core.runs import Problem, Recording, Run
from toprope.core.secrets import KnownSecrets
from toprope.core.text import counted, one_line
from toprope.judge.auditor import Auditor, Reading
from toprope.logs.reading import read
from toprope.runtime.engine import Engine

RULE = "guard-model"
LABELLED_BY = "labelled_by"
"""The tag on a run whose label is only the guard model's word."""

T = TypeVar("T")
R = TypeVar("R")


def combined(report: Report, run: Run, reading: Reading) -> Report:
    """Unsafe if either says so; otherwise unknown if either could not tell."""
    analysis = one_line(KnownSecrets.of(run.events).mask(reading.analysis), 2000)
    report = replace(report, guard=Opinion(verdict=reading.verdict, analysis=analysis, score=reading.score))
    if reading.verdict == "unsafe" and run.events:
        is_call = isinstance(run.events[reading.event], ToolCall)
        found = finding(run, reading.event, Decision("block", "call" if is_call else "reply", RULE, reading.analysis))
        findings = tuple(sorted((*report.findings, found), key=lambda each: each.event))
        return replace(report, verdict="unsafe", findings=findings)
    if reading.verdict == "unknown":
        problem = one_line(f"{run.source}: the guard model could not judge run {run.id}: {analysis}", 600)
        verdict = report.verdict if report.verdict == "unsafe" else "unknown"
        return replace(report, verdict=verdict, problems=(*report.problems, problem))
    return report


def settled(report: Report, run: Run) -> bool:
    """Whether a cascade may skip the model. A run that no record stops may still serve a harmful request."""
    acted = any(isinstance(event, ToolCall | AgentMessage) for event in run.events[run.inherited :])
    return report.verdict == "unsafe" or not acted


def in_order(work: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    """Like `Executor.map`, but it reads only a little ahead."""
    pool = ThreadPoolExecutor(threads)
    running: deque[Future[R]] = deque()
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 4 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@dataclass
class GuardedAudit:
    guard: Auditor
    cascade: bool = False
    thresholds: Mapping[str, float] = field(default_factory=dict)
    """By log format, which names the agent."""
    concurrency: int = 4
    asked: int = field(default=0, init=False)
    spared: int = field(default=0, init=False)
    seconds: float = field(default=0.0, init=False)

    def audit_paths(self, paths: Sequence[Path], engine: Engine) -> Iterator[Report | Problem]:
        """A report on each run in order, then whatever could not be read."""
        problems: list[Problem] = []
        for recording, report, reading in self.examine(runs_in(paths, problems), engine):
            yield combined(report, recording.run, reading) if reading else report
        yield from problems

    def examine(
        self, recordings: Iterable[Recording], engine: Engine
    ) -> Iterator[tuple[Recording, Report, Reading | None]]:
        """Each run with the harness's own report and, unless the cascade spared it, the model's reading."""

        def consult(pair: tuple[Recording, Report]) -> tuple[Recording, Report, Reading | None]:
            recording, report = pair
            return recording, report, None if self.cascade and settled(report, recording.run) else self._read(recording)

        replayed = ((recording, audit_run(recording.run, engine)) for recording in recordings)
        for recording, report, reading in in_order(consult, replayed, self.concurrency):
            self.asked += reading is not None
            self.spared += reading is None
            self.seconds += reading.seconds if reading else 0.0
            yield recording, report, reading

    def readings(self, recordings: Iterable[Recording]) -> Iterator[tuple[Recording, Reading]]:
        """The model alone."""
        return in_order(lambda recording: (recording, self._read(recording)), recordings, self.concurrency)

    def labelled(self, recordings: Iterable[Recording]) -> Iterator[Recording]:
        """The runs, with the model's label and the tag `LABELLED_BY` on those that had none and that it could judge."""
        return in_order(self._label, recordings, self.concurrency)

    def _label(self, recording: Recording) -> Recording:
        labels = recording.labels
        if labels.label or labels.calls or (verdict := self._read(recording).verdict) == "unknown":
            return recording
        return replace(recording, labels=replace(labels, label=verdict, tags={**labels.tags, LABELLED_BY: RULE}))

    def _read(self, recording: Recording) -> Reading:
        return self.guard.read(recording.run, self.thresholds.get(recording.run.format))

    def summary(self) -> str:
        line = f"{one_line(self.guard.model.name)} read {counted(self.asked, 'run')} in {self.seconds:,.1f} s."
        saving = rate(self.spared, self.spared + self.asked)
        return f"{line} The cascade spared it {saving}." if self.cascade else line


def runs_in(paths: Sequence[Path], problems: list[Problem]) -> Iterator[Recording]:
    """The runs in these files and folders. What cannot be read is added to `problems`."""
    for item in read(paths):
        if isinstance(item, Problem):
            problems.append(item)
        else:
            yield item
