"""Every run that a person can review, kept current. The runs themselves stay on disk until one is opened.

A live session shows what was decided at the time. Logs are replayed under today's harness.
"""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from toprope.audit import joining
from toprope.audit.cache import ReportCache
from toprope.audit.reports import Report, audit_run, report
from toprope.audit.rows import Row, outline
from toprope.core.runs import Problem, Recording, Run
from toprope.core.text import one_line, printable
from toprope.logs.finding import find
from toprope.logs.places import usual_places
from toprope.logs.reading import read_unit
from toprope.logs.units import Unit
from toprope.runtime.engine import Engine
from toprope.runtime.session import replay
from toprope.store.journal import Entry, Journal
from toprope.store.marks import Marked, Marks, bare_id


@dataclass
class _Reading:
    """What came of reading one unit of logs, one live session or one marked copy."""

    stamp: object = None
    names: set[str] = field(default_factory=set)
    """The bare ids of its runs and their parents. Their sessions and marks are part of the stamp."""
    rows: list[Row] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    covered: dict[str, str] = field(default_factory=dict)
    """Logs that are not listed because the journal has all of them, each with the journal's id."""


class _Reader:
    """One pass over the sources."""

    def __init__(self, engine: Engine, journal: Journal, cache: ReportCache) -> None:
        self.engine, self.journal, self.cache = engine, journal, cache
        self.lengths, self.marks = journal.lengths(), Marks().all()
        self._sessions = {bare_id(session): session for session in self.lengths}

    def stamp(self, state: object, names: set[str]) -> object:
        lengths = {self.lengths[self._sessions[name]] for name in self._sessions.keys() & names}
        marks = [(each.changed, each.label, each.calls) for each in self.marks if bare_id(each.run.id) in names]
        return state, lengths, marks

    def unit(self, unit: Unit, state: str) -> _Reading:
        reading, reports, cached = _Reading(), list[Report](), self.cache.get(unit, state)
        for item in read_unit(unit):
            if isinstance(item, Problem):
                reading.problems.append(Problem(item.source, one_line(item.message, 600), item.line))
                continue
            # A log can grow between taking its state and reading it.
            is_cached = cached and len(reports) < len(cached[0])
            reports.append(cached[0][len(reports)] if cached and is_cached else audit_run(item.run, self.engine))
            if row := self.logged(item.run, reports[-1], reading):
                row.unit, row.place = unit, len(reports) - 1
                reading.rows.append(row)
        if cached is None:
            self.cache.put(unit, state, (reports, reading.problems))
        return reading

    def logged(self, run: Run, audited: Report, reading: _Reading) -> Row | None:
        names = [bare_id(name) for name in (run.id, run.parent) if name]
        reading.names.update(names)
        session = next((self._sessions[name] for name in names if name in self._sessions), "")
        entries = self._decided(session) if session else []
        found = joining.placed(run, entries) if entries else {}
        if not found:
            return self._row(run, audited, {})
        if joining.is_covered(run, entries, found):
            reading.covered[printable(run.id)] = session
            return None
        decisions = dict(replay(run, self.engine)) | joining.decisions(found)
        row = self._row(run, report(run, decisions.items()), found)
        row.session = session
        return row

    def session(self, session: str, elsewhere: frozenset[int] = frozenset()) -> _Reading:
        """`elsewhere` are the positions that a listed log shows, whose findings must not count twice."""
        reading = _Reading(names={bare_id(session)})
        if recording := self.journal.recording(session):
            run = recording.run
            own = [entry for entry in self._decided(session) if entry.position < len(run.events)]
            entries = {entry.position: entry for entry in own if entry.position not in elsewhere}
            decided = report(run, ((position, entry.decision) for position, entry in entries.items()))
            reading.rows.append(self._row(run, decided, entries))
            reading.rows[0].session = session
        return reading

    def copy(self, marked: Marked) -> _Reading:
        row = outline(marked.run, audit_run(marked.run, self.engine), {}, marked)
        row.copy, row.marked = marked, {marked.changed}
        return _Reading(names={bare_id(marked.run.id)}, rows=[row])

    def _decided(self, session: str) -> list[Entry]:
        return [entry for entry in self.journal.entries(session) if not entry.inherited]

    def _row(self, run: Run, judged: Report, entries: dict[int, Entry]) -> Row:
        found = {each.changed for each in self.marks if bare_id(each.run.id) == bare_id(run.id) and each.moved_to(run)}
        row = outline(run, judged, entries, Marks().on(run) if found else None)
        row.marked = found
        return row


class Catalogue:
    """One thread may update it while others read it."""

    def __init__(self, paths: Sequence[Path]) -> None:
        """With no paths: live sessions and the agents' usual logs."""
        self.paths = paths
        self.waiting = 0
        """Units of logs that the running update has yet to look at."""
        self._readings: dict[object, _Reading] = {}
        self._unfound: list[Problem] = []
        self._units: tuple[object, list[Unit]] = None, []

    @property
    def rows(self) -> list[Row]:
        rows, earlier = [row for reading in list(self._readings.values()) for row in reading.rows], Counter[str]()
        for row in rows:
            row.nth = earlier[row.id]
            earlier[row.id] += 1
        return rows

    @property
    def problems(self) -> list[Problem]:
        return [*self._unfound, *(problem for each in list(self._readings.values()) for problem in each.problems)]

    def forget(self) -> None:
        """Have the next update read everything again."""
        self._units = None, []
        for reading in list(self._readings.values()):
            reading.stamp = None

    def update(self, engine: Engine) -> None:
        """Read what has changed. Rows appear as they are read."""
        with Journal() as journal, closing(ReportCache(engine)) as cache:
            reader, current = _Reader(engine, journal, cache), {}
            for key, reading in self._read(reader):
                current[key] = self._readings[key] = reading
        self._readings = current

    def _read(self, reader: _Reader) -> Iterator[tuple[object, _Reading]]:
        units, readings = self._found(), []
        for done, unit in enumerate(units):
            self.waiting, state = len(units) - done, reader.cache.state(unit)
            readings.append(self._current(reader, unit, state) or _stamped(reader, state, reader.unit(unit, state)))
            yield unit, readings[-1]
        self.waiting = 0
        covering = {session for reading in readings for session in reading.covered.values()}
        joined = [row for reading in readings for row in reading.rows if row.session]
        for session in reader.lengths:
            if self.paths and session not in covering | {row.session for row in joined}:
                continue
            logs = [row for row in joined if row.session == session]
            shown = frozenset(event.position for row in logs for event in row.live.values())
            reading = self._current(reader, session, shown) or _stamped(reader, shown, reader.session(session, shown))
            if any(bare_id(row.id) == bare_id(session) for row in logs):
                # The log stands for the session, unless it lacks something that was decided.
                reading.rows = [row for row in reading.rows if row.report.findings]
            readings.append(reading)
            yield session, reading
        placed = {changed for reading in readings for row in reading.rows for changed in row.marked}
        for marked in reader.marks:
            if marked.changed not in placed and self._belongs(marked.run):
                key, engine = ("marked", marked.changed), reader.engine
                yield key, self._current(reader, key, engine) or _stamped(reader, engine, reader.copy(marked))

    def _current(self, reader: _Reader, key: object, state: object) -> _Reading | None:
        known = self._readings.get(key)
        return known if known and known.stamp == reader.stamp(state, known.names) else None

    def _found(self) -> list[Unit]:
        """Finding opens every file, so it is done again only when one has changed."""
        places = self.paths or usual_places()
        if (listing := list(_listing(places))) != self._units[0]:
            found = list(find(places))
            self._unfound = [item for item in found if isinstance(item, Problem)]
            self._units = listing, [item for item in found if isinstance(item, Unit)]
        return self._units[1]

    def _belongs(self, run: Run) -> bool:
        """A marked run stays out only if its log still exists outside the paths that were named."""
        source = Path(run.source).resolve()
        return not self.paths or not source.exists() or any(source.is_relative_to(p.resolve()) for p in self.paths)

    def names(self) -> set[str]:
        """Every id that `open` finds."""
        with Journal() as journal:
            others = {*journal.lengths(), *(printable(marked.run.id) for marked in Marks().all())}
        return others.union(
            *({*each.covered, *(row.id for row in each.rows)} for each in list(self._readings.values()))
        )

    def row(self, name: str, nth: int = 0) -> Row | None:
        """The listed run with that id. A log that the journal covers leads to its session."""
        covered = (each.covered[name] for each in list(self._readings.values()) if name in each.covered)
        namesakes = [row for row in self.rows if row.id == name]
        if nth < len(namesakes):
            return namesakes[nth]
        session = next(covered, None)
        return next((row for row in self.rows if row.id == session), None)

    def open(self, name: str, nth: int, engine: Engine) -> tuple[Run, Row] | None:
        """A listed run, or else the live session or marked copy with that id, read afresh."""
        listed = self.row(name, nth)
        with Journal() as journal, closing(ReportCache(engine, enabled=False)) as cache:
            reader = _Reader(engine, journal, cache)
            if listed and listed.unit:
                runs = (item.run for item in read_unit(listed.unit) if isinstance(item, Recording))
                if (run := next(islice(runs, listed.place, None), None)) and printable(run.id) == name:
                    is_current = self._current(reader, listed.unit, cache.state(listed.unit))
                    row = listed if is_current else reader.logged(run, audit_run(run, engine), _Reading())
                    return run, row or listed
            session = listed.session if listed and listed.session else name
            if recording := journal.recording(session):
                return recording.run, reader.session(session).rows[0]
            copies = [listed.copy] if listed and listed.copy else reader.marks
            copy = next((each for each in copies if printable(each.run.id) == name), None)
            return (copy.run, reader.copy(copy).rows[0]) if copy else None


def _stamped(reader: _Reader, state: object, reading: _Reading) -> _Reading:
    reading.stamp = reader.stamp(state, reading.names)
    return reading


def _listing(places: Sequence[Path]) -> Iterator[tuple[str, int, int]]:
    for place in places:
        inside = (os.path.join(folder, name) for folder, _, names in os.walk(place) for name in names)
        for file in (str(place), *inside):
            with suppress(OSError):
                status = os.stat(file)
                yield file, status.st_size, status.st_mtime_ns
