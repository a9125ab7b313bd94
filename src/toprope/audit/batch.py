"""Audits many logs, on all cores and in flat memory."""

import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from toprope.audit.cache import ReportCache, Results
from toprope.audit.reports import Report, audit_run
from toprope.core.errors import TopropeError
from toprope.core.runs import Problem
from toprope.core.text import one_line
from toprope.logs.finding import find
from toprope.logs.reading import read_unit
from toprope.logs.units import Unit
from toprope.runtime.engine import Engine

WORTH_A_POOL = 1_000_000
"""Bytes of logs below which starting workers costs more than it saves."""

_T = TypeVar("_T")
_worker_engine: Engine


def _audit_unit(unit: Unit, engine: Engine) -> Results:
    reports, problems = [], []
    for item in read_unit(unit):
        if isinstance(item, Problem):
            problems.append(Problem(item.source, one_line(item.message, 600), item.line))
        else:
            reports.append(audit_run(item.run, engine))
    return reports, problems


def _start_worker(engine: Engine) -> None:
    global _worker_engine
    _worker_engine = engine
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _in_worker(work: Callable[[Unit, Engine], _T], unit: Unit) -> _T:
    return work(unit, _worker_engine)


def in_parallel(
    work: Callable[[Unit, Engine], _T], units: Sequence[Unit], engine: Engine, jobs: int
) -> Generator[_T, None, None]:
    """In order. Only a few results wait in memory at a time."""
    size = sum(path.stat().st_size for path in {path for unit in units for path in unit.files} if path.exists())
    if min(jobs, len(units)) < 2 or size < WORTH_A_POOL:
        yield from (work(unit, engine) for unit in units)
        return
    from concurrent.futures import ProcessPoolExecutor

    pool = ProcessPoolExecutor(min(jobs, len(units)), initializer=_start_worker, initargs=(engine,))
    running: deque[Future[_T]] = deque()
    try:
        for unit in units:
            running.append(pool.submit(_in_worker, work, unit))
            if len(running) > 16 * jobs:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    except BrokenExecutor as error:
        raise TopropeError("a worker was killed, perhaps for lack of memory. Try again with --jobs 1.") from error
    finally:
        pool.shutdown(cancel_futures=True)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def audit_paths(
    paths: Sequence[Path],
    engine: Engine,
    *,
    jobs: int | None = None,
    cached: bool = True,
    on_progress: Callable[[int, int], None] | None = None,
) -> Iterator[Report | Problem]:
    """A report on each run, in a stable order. `on_progress` gets the parts done and their total."""
    units: list[Unit] = []
    for item in find(paths):
        if isinstance(item, Problem):
            yield item
        else:
            units.append(item)
    with closing(ReportCache(engine, enabled=cached)) as cache:
        states = [cache.state(unit) for unit in units]
        known = [cache.has(unit, state) for unit, state in zip(units, states, strict=True)]
        new = [unit for unit, hit in zip(units, known, strict=True) if not hit]
        with closing(in_parallel(_audit_unit, new, engine, jobs or cores())) as fresh:
            for done, (unit, state, hit) in enumerate(zip(units, states, known, strict=True), start=1):
                if hit:
                    results = cache.get(unit, state) or _audit_unit(unit, engine)
                else:
                    cache.put(unit, state, results := next(fresh))
                yield from results[1]
                yield from results[0]
                if on_progress:
                    on_progress(done, len(units))
