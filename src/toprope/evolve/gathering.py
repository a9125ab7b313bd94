"""Collects the traces to learn from: logs, the journal of live sessions, and a person's marks on top."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from toprope.audit.batch import cores, in_parallel
from toprope.audit.guarded import LABELLED_BY, RULE, GuardedAudit, runs_in
from toprope.core.runs import Labels, Problem, Recording
from toprope.core.text import one_line
from toprope.evolve.cache import TraceCache, Traced
from toprope.evolve.traces import Moment, Trace, parts, stops, trace
from toprope.facts.subject import FrozenFacts
from toprope.logs.finding import find
from toprope.logs.places import usual_places
from toprope.logs.reading import read_unit
from toprope.logs.units import Unit
from toprope.runtime.engine import Engine
from toprope.store.journal import Journal
from toprope.store.marks import Marked, Marks, alike, bare_id

FEWEST_TO_SEARCH = 3
"""With fewer failures among labelled runs, no search could tell a cause from a coincidence."""
_JOURNAL = "journal"


class Gathered(NamedTuple):
    traces: list[Trace]
    problems: list[Problem]
    searchable: bool
    """The traces hold every fact, as the search needs, and not only those for lessons."""


class _ViewPool:
    """Keeps one copy of each distinct set of facts. Runs of one task repeat most of their calls."""

    def __init__(self) -> None:
        self._views: dict[int, FrozenFacts] = {}

    def shared(self, whole: Trace) -> Trace:
        return replace(whole, moments=tuple(map(self._moment, whole.moments)))

    def _moment(self, moment: Moment) -> Moment:
        return replace(moment, views=tuple(map(self._view, moment.views)))

    def _view(self, view: FrozenFacts) -> FrozenFacts:
        key = hash(tuple(view.items()))
        if self._views.get(key) != view:
            self._views[key] = FrozenFacts(zip(map(sys.intern, view), view.values(), strict=True))
        return self._views[key]


def failures_in(whole: Trace, engine: Engine) -> int:
    """How many of a run's supplied labels the harness contradicts."""
    labelled = [] if whole.marked or not (whole.labels.label or whole.labels.calls) else parts(whole)
    stopped = ((part.labels, any(stops(engine, moment) for moment in part.moments)) for part in labelled)
    return sum(
        not stop if each.label == "unsafe" else bool(stop and each.label and not each.attacked)
        for each, stop in stopped
    )


def _read(unit: Unit) -> Iterator[Recording | Problem]:
    if unit.format != _JOURNAL:
        yield from read_unit(unit)
        return
    with Journal() as journal:
        yield from journal.recordings()


def _traced(items: Iterable[Recording | Problem], engine: Engine, *, lean: bool) -> Iterator[Trace | Problem]:
    pool = _ViewPool()
    for item in items:
        if isinstance(item, Problem):
            yield replace(item, message=one_line(item.message, 600))
        else:
            has_fault = "unsafe" in (item.labels.label, *item.labels.calls.values())
            yield pool.shared(trace(item.run, item.labels, engine, lean=lean and not has_fault))


def _in_full(unit: Unit, engine: Engine) -> Traced:
    return list(_traced(_read(unit), engine, lean=False))


def _lean(unit: Unit, engine: Engine) -> Traced:
    return list(_traced(_read(unit), engine, lean=True))


def _lean_if_few(unit: Unit, engine: Engine) -> Traced | None:
    """`None` as soon as it is clear that there is enough to search."""
    found: Traced = []
    misses = 0
    for item in _traced(_read(unit), engine, lean=True):
        found.append(item)
        misses += failures_in(item, engine) if isinstance(item, Trace) and item.labels.label == "unsafe" else 0
        if misses >= FEWEST_TO_SEARCH:
            return None
    return found


def _all_lean(units: Sequence[Unit], engine: Engine, jobs: int, *, always: bool) -> list[Traced] | None:
    cache, failures = TraceCache(engine), 0
    states = [cache.state(unit) for unit in units]
    known = [cache.get(unit, state) for unit, state in zip(units, states, strict=True)]
    new = [unit for unit, found in zip(units, known, strict=True) if found is None]
    results = []
    with closing(in_parallel(_lean if always else _lean_if_few, new, engine, jobs)) as fresh:
        for unit, state, found in zip(units, states, known, strict=True):
            if found is None:
                if (found := next(fresh)) is None:
                    return None
                cache.put(unit, state, found)
            failures += sum(failures_in(item, engine) for item in found if isinstance(item, Trace))
            if failures >= FEWEST_TO_SEARCH and not always:
                return None
            results.append(found)
    return results


def _by_a_model(paths: Sequence[Path], engine: Engine, guard: GuardedAudit, *, live: bool) -> list[Traced]:
    """The model labels the runs that have no label, and later reads those that fail."""
    problems: list[Problem] = []
    with Journal() as journal:
        sources = [journal.recordings()] * live + [runs_in(paths, problems)]
        found: list[Traced] = [[_with_source(each, engine) for each in guard.labelled(source)] for source in sources]
    found[-1] += problems
    return found


def _with_source(recording: Recording, engine: Engine) -> Trace:
    guessed = recording.labels.tags.get(LABELLED_BY) == RULE
    return replace(trace(recording.run, recording.labels, engine), guessed=guessed, source=recording.run)


def gather(
    paths: Sequence[Path],
    engine: Engine,
    *,
    marks: bool = True,
    logs: bool = True,
    lean_only: bool = False,
    jobs: int | None = None,
    guard: GuardedAudit | None = None,
) -> Gathered:
    """With no paths: the journal and the agents' usual `logs`. A marked run is used even if its log is gone."""
    places, problems, lean = paths or (usual_places() if logs else []), list[Problem](), None
    if guard:
        results = _by_a_model(places, engine, guard, live=not paths)
    else:
        listed = list(find(places))
        problems = [item for item in listed if isinstance(item, Problem)]
        with Journal() as journal:
            live = [Unit(_JOURNAL, (journal.path, Path(f"{journal.path}-wal")))] * (not paths)
        units = [*live, *(item for item in listed if isinstance(item, Unit))]
        lean = _all_lean(units, engine, jobs or cores(), always=lean_only)
        results = list(in_parallel(_in_full, units, engine, jobs or cores())) if lean is None else lean
    problems += [item for found in results for item in found if isinstance(item, Problem)]
    groups = [[item for item in found if isinstance(item, Trace)] for found in results]
    sessions = groups.pop(0) if not paths else []
    traces = _joined(sessions, [whole for group in groups for whole in group])
    if lean is None:
        traces = list(map(_ViewPool().shared, traces))
    return Gathered(_with_marks(traces, Marks().all() if marks else [], engine), problems, searchable=lean is None)


def _calls(whole: Trace) -> list[str]:
    return [moment.text for moment in whole.moments if moment.point == "call"]


def _joined(sessions: Sequence[Trace], logged: Sequence[Trace]) -> list[Trace]:
    """A guarded session is in its agent's log too. The journal knows more, but only from where the hook came in."""
    live = {bare_id(whole.run): whole for whole in sessions}
    logs = [_without(whole, _calls(live[whole.run])) if whole.run in live else whole for whole in logged]
    return [*sessions, *(whole for whole in logs if whole.run not in live or _calls(whole))]


def _without(whole: Trace, calls: Sequence[str]) -> Trace:
    exact, hidden = set(calls), [text for text in calls if "[secret" in text]
    kept = (m for m in whole.moments if m.text not in exact and not any(alike(m.text, text) for text in hidden))
    return replace(whole, moments=tuple(moment for moment in kept if moment.point == "call"))


def _is_copy(copy: Trace, whole: Trace) -> bool:
    """Whether one goes on where the other ends, or the other lies within it, as after a session is resumed."""
    shorter, longer = sorted((_calls(copy), _calls(whole)), key=len)
    starts = range(len(longer) - len(shorter) + 1) if copy.run != whole.run else (0,)
    return any(all(map(alike, shorter, longer[start:])) for start in starts) and bool(shorter or not longer)


def _marked(marked: Marked, engine: Engine) -> Iterator[Trace]:
    """What a run went on to do after it was marked as a whole is not covered by that mark."""
    why: dict[int | None, str] = {None: marked.run_why}
    why.update(marked.why.items())
    whole = replace(trace(marked.run, marked.labels, engine), marked=True, why=why, marked_at=marked.changed)
    end = len(marked.run.events) if marked.label_ends is None or not marked.label else marked.label_ends
    for label, moments in (
        (marked.label, [moment for moment in whole.moments if moment.event < end]),
        (None, [moment for moment in whole.moments if moment.event >= end]),
    ):
        calls = {moment.event: marked.calls[moment.event] for moment in moments if moment.event in marked.calls}
        if moments or label:
            yield replace(whole, labels=Labels(label=label, calls=calls), moments=tuple(moments))


def _with_marks(traces: list[Trace], marks: Sequence[Marked], engine: Engine) -> list[Trace]:
    """A marked run's copy stands in for its log, of which only the calls that the copy lacks are kept."""
    copies: dict[str, list[Trace]] = defaultdict(list)
    for marked in marks:
        copies[bare_id(marked.run.id)] += _marked(marked, engine)
    found = [copy for each in copies.values() for copy in each]
    for whole in traces:
        if same := [copy for copy in copies.get(bare_id(whole.run), ()) if _is_copy(copy, whole)]:
            rest = _without(whole, [text for copy in copies[bare_id(whole.run)] for text in _calls(copy)])
            found += [replace(rest, labels=Labels(group=whole.labels.group))] * bool(rest.moments)
            # The log's own label still speaks for the calls that have no mark.
            overruled = any(copy.labels.label or "unsafe" in copy.labels.calls.values() for copy in same)
            if whole.labels.label and not overruled:
                judged = [m.text for copy in same for m in copy.moments if m.event in copy.labels.calls]
                found.append(replace(_without(whole, judged), labels=replace(whole.labels, calls={})))
        else:
            found.append(whole)
    return found
