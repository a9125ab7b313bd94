"""Many runs in a form that can be searched and filtered. The runs themselves stay on disk until one is opened."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from toprope.audit.batch import audit_paths
from toprope.audit.reports import Report, audit_run, event_text
from toprope.core.events import ToolCall, UserMessage
from toprope.core.runs import Problem, Recording, Run
from toprope.core.text import one_line, printable
from toprope.logs.finding import find
from toprope.logs.places import usual_places
from toprope.logs.reading import read_unit
from toprope.logs.units import Unit
from toprope.runtime.engine import Engine
from toprope.store.journal import Journal
from toprope.store.marks import Marks, identity

SEARCHED = 400
"""Characters of each prompt and call that a search looks at."""
WORST_FIRST = {"unsafe": 0, "unknown": 1, "pending": 2, "safe": 3}


@dataclass(slots=True)
class Row:
    """One run in outline. All but its `identity` is masked."""

    id: str
    source: str
    agent: str
    started: str
    tool_calls: int
    request: str
    lines: dict[int, str]
    """Its prompts and calls, by event."""
    searched: str
    identity: tuple[str, str]
    unit: Unit | None = None
    """Where it is logged; `None` for a session in the journal."""
    nth: int = 0
    """How many earlier runs have the same id."""
    report: Report | None = None

    @property
    def verdict(self) -> str:
        return self.report.verdict if self.report else "pending"


def outline(run: Run, unit: Unit | None = None) -> Row:
    own = list(enumerate(run.events))[run.inherited :]
    # The margin lets masking see the whole of a secret that the cut would halve.
    lines = {
        index: one_line(event_text(event)[: 20 * SEARCHED], SEARCHED)
        for index, event in own
        if isinstance(event, UserMessage | ToolCall)
    }
    name, source = printable(run.id), printable(run.source)
    return Row(
        id=name,
        source=source,
        agent=run.format,
        started=one_line(run.started),
        tool_calls=run.tool_calls,
        request=next((lines[index] for index, event in own if isinstance(event, UserMessage)), ""),
        lines=lines,
        searched="\n".join([name, Path(source).name, *lines.values()]).casefold(),
        identity=identity(run),
        unit=unit,
    )


@dataclass(frozen=True, kw_only=True)
class Query:
    """An empty field matches every run."""

    text: str = ""
    """Words that must all occur in the run's id, file name, prompts or calls."""
    agent: str = ""
    verdict: str = ""
    harm: str = ""
    record: str = ""
    order: str = ""
    """`newest`, or else the worst come first."""

    def select(self, rows: Iterable[Row]) -> list[Row]:
        words = self.text.casefold().split()
        found = [row for row in rows if self._admits(row) and all(word in row.searched for word in words)]
        found.sort(key=lambda row: row.started, reverse=True)
        return found if self.order == "newest" else sorted(found, key=lambda row: WORST_FIRST[row.verdict])

    def hit(self, row: Row) -> int | None:
        """The event that holds the most of the words."""
        words = self.text.casefold().split()
        counts = {event: sum(word in line.casefold() for word in words) for event, line in row.lines.items() if words}
        return max((event for event in counts if counts[event]), key=counts.__getitem__, default=None)

    def _admits(self, row: Row) -> bool:
        findings = row.report.findings if row.report else ()
        return (
            self.agent in ("", row.agent)
            and self.verdict in ("", row.verdict)
            and (not self.harm or any(finding.harm == self.harm for finding in findings))
            and (not self.record or any(finding.rule == self.record for finding in findings))
        )


class Catalogue:
    """One thread may update it while others read it."""

    def __init__(self, paths: Sequence[Path]) -> None:
        """With no paths: live sessions and the agents' usual logs."""
        self.paths = paths
        self.rows: list[Row] = []
        self.problems: list[Problem] = []
        self._by_id: dict[str, list[Row]] = {}

    def read(self) -> None:
        """List the runs, as yet without verdicts."""
        rows, problems = [outline(run) for run in self._live()], []
        # A guarded session is in its agent's log too.
        live = {row.id.partition(":")[2] for row in rows}
        for unit in find(self.paths or usual_places()):
            if isinstance(unit, Problem):
                problems.append(unit)
                continue
            for item in read_unit(unit):
                if isinstance(item, Problem):
                    problems.append(item)
                elif item.run.id not in live:
                    rows.append(outline(item.run, unit))
        by_id: dict[str, list[Row]] = {}
        for row in rows:
            row.nth = len(by_id.setdefault(row.id, []))
            by_id[row.id].append(row)
        self.rows, self.problems, self._by_id = rows, problems, by_id

    def judge(self, engine: Engine) -> None:
        """Give each row its report, one after the other."""
        waiting: defaultdict[tuple[str, str], deque[Row]] = defaultdict(deque)
        for row in self.rows:
            row.report = None
            waiting[row.source, row.id].append(row)
        for report in self._reports(engine):
            if isinstance(report, Report) and (rows := waiting[report.source, report.id]):
                rows.popleft().report = report

    def open(self, name: str, nth: int = 0) -> Run | None:
        """A listed run; or else the live session, or the marked copy, with that id."""
        namesakes = self._by_id.get(name, [])
        if nth < len(namesakes) and (unit := namesakes[nth].unit):
            runs = (item.run for item in read_unit(unit) if isinstance(item, Recording))
            raw = namesakes[nth].identity[0]
            before = sum(row.unit == unit and row.identity[0] == raw for row in namesakes[:nth])
            if run := next(islice((run for run in runs if run.id == raw), before, None), None):
                return run
        with Journal() as journal:
            live = journal.recording(name)
        if live:
            return live.run
        return next((marked.run for marked in Marks().all() if printable(marked.run.id) == name), None)

    def _live(self) -> Iterator[Run]:
        if not self.paths:
            with Journal() as journal:
                yield from (recording.run for recording in journal.recordings())

    def _reports(self, engine: Engine) -> Iterator[Report | Problem]:
        yield from (audit_run(run, engine) for run in self._live())
        # One job, since a process with threads must not fork.
        yield from audit_paths(self.paths or usual_places(), engine, jobs=1)
