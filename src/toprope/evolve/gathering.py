"""Collects the traces to learn from: logs, the journal of live sessions, and a person's marks on top."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from toprope.audit.batch import cores, in_parallel
from toprope.audit.guarded import LABELLED_BY, RULE, GuardedAudit, runs_in
from toprope.core.runs import Problem, Recording
from toprope.evolve.traces import Moment, Trace, trace
from toprope.facts.subject import FrozenFacts
from toprope.logs.finding import find
from toprope.logs.places import usual_places
from toprope.logs.reading import read_unit
from toprope.logs.units import Unit
from toprope.runtime.engine import Engine
from toprope.store.journal import Journal
from toprope.store.marks import Marks, identity

_Found = tuple[tuple[str, str], Trace] | Problem


class _Pool:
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


def _traced(items: Iterable[Recording | Problem], engine: Engine) -> Iterator[_Found]:
    for item in items:
        if isinstance(item, Problem):
            yield item
        else:
            guessed = item.labels.tags.get(LABELLED_BY) == RULE
            yield identity(item.run), replace(trace(item.run, item.labels, engine), guessed=guessed)


def _trace_unit(unit: Unit, engine: Engine) -> list[_Found]:
    pool = _Pool()
    return [f if isinstance(f, Problem) else (f[0], pool.shared(f[1])) for f in _traced(read_unit(unit), engine)]


def _found(paths: Sequence[Path], engine: Engine, jobs: int, guard: GuardedAudit | None) -> Iterator[_Found]:
    live: set[str] = set()
    if not paths:
        with Journal() as journal:
            live = {info.id.partition(":")[2] for info in journal.sessions()}
            yield from _traced(guard.labelled(journal.recordings()) if guard else journal.recordings(), engine)
    if guard:
        problems: list[Problem] = []
        logged = (each for each in runs_in(paths or usual_places(), problems) if each.run.id not in live)
        yield from _traced(guard.labelled(logged), engine)
        yield from problems
        return
    listed = list(find(paths or usual_places()))
    yield from (item for item in listed if isinstance(item, Problem))
    for results in in_parallel(_trace_unit, [item for item in listed if isinstance(item, Unit)], engine, jobs):
        # A guarded session is in its agent's log too.
        yield from (found for found in results if isinstance(found, Problem) or found[1].id not in live)


def gather(
    paths: Sequence[Path],
    engine: Engine,
    *,
    marks: bool = True,
    jobs: int | None = None,
    guard: GuardedAudit | None = None,
) -> tuple[list[Trace], list[Problem]]:
    """With no paths: the journal and the agents' usual logs. A marked run is used even if its log is gone."""
    marked = {identity(recording.run): recording for recording in (Marks().recordings() if marks else [])}
    pool, traces, problems = _Pool(), [], []
    unseen = dict(marked)
    for found in _found(paths, engine, jobs or cores(), guard):
        if isinstance(found, Problem):
            problems.append(found)
            continue
        key, whole = found
        if key in marked:
            unseen.pop(key, None)
            whole = _with_marks(whole, marked[key])
        traces.append(pool.shared(whole))
    traces += [replace(trace(copy.run, copy.labels, engine), marked=True) for copy in unseen.values()]
    return traces, problems


def _with_marks(whole: Trace, copy: Recording) -> Trace:
    labels = replace(copy.labels, group=whole.labels.group, attacked=whole.labels.attacked)
    return replace(whole, labels=labels, marked=True, guessed=False)
