"""Keeps the lean traces of logs that have not changed. Only a speed-up: if it fails, the logs are read again."""

import time
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from toprope.audit.cache import KEPT_FOR, ReportCache
from toprope.core.decisions import Point
from toprope.core.events import ToolCall
from toprope.core.files import write_atomic
from toprope.core.runs import Labels, Problem
from toprope.evolve.traces import LESSON_FACTS, Moment, Trace
from toprope.facts.registry import Scalar
from toprope.facts.subject import FrozenFacts
from toprope.harness.records import Condition, Harness, Record
from toprope.logs.units import Unit
from toprope.runtime.engine import Engine
from toprope.store.home import home, state_folder

Traced = list[Trace | Problem]
_StoredMoment = tuple[int, Point, list[int], str, tuple[str, ...], str, ToolCall | None]


class _StoredUnit(Struct):
    state: str
    views: list[dict[str, Scalar | tuple[Scalar, ...]]]
    runs: list[tuple[str, Labels, list[_StoredMoment], tuple[int, ...], bool]]
    problems: list[Problem]


def _names(condition: Any) -> Iterator[str]:
    if isinstance(condition, list | tuple):
        yield from (name for part in condition for name in _names(part))
    elif isinstance(condition, dict):
        for name, test in condition.items():
            yield from _names(test) if name in ("all", "any", "not") else [str(name).partition(".")[0]]


def _is_lesson(condition: Condition) -> bool:
    return LESSON_FACTS.issuperset(_names(condition)) and "'fact'" not in str(condition)


def _without_lessons(harness: Harness) -> Harness:
    """A lean trace has every fact that a lesson can test, so learning one leaves it as good as it was."""
    triggers = tuple(
        Record(
            id=r.id,
            reason="",
            at=r.at,
            tools=r.tools,
            when=r.when,
            patterns=r.patterns,
            unless=tuple(exemption for exemption in r.unless if not _is_lesson(exemption)),
            action=r.action,
            status=r.status,
            expires=r.expires,
        )
        for r in harness.records
        if not (r.thin and not r.patterns and _is_lesson({"all": [r.when, *r.unless]}))
    )
    return Harness(rules=triggers, tool_policy=replace(harness.tool_policy, policies=(), detectors=()))


class TraceCache:
    def __init__(self, engine: Engine) -> None:
        main, *project = map(_without_lessons, engine.harnesses)
        basis = Engine(main, tightened_by=next(iter(project), None), protected=engine.protected, roots=engine.roots)
        self.state = ReportCache(basis, enabled=False).state
        for path in (home() / "cache" / "traces").glob("*"):
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - KEPT_FOR:
                    path.unlink()

    def _path(self, unit: Unit) -> Path:
        return home() / "cache" / "traces" / sha256(ascii(unit).encode()).hexdigest()[:32]

    def get(self, unit: Unit, state: str) -> Traced | None:
        try:
            stored = msgspec.msgpack.decode(self._path(unit).read_bytes(), type=_StoredUnit)
            if stored.state != state:
                return None
            views = [FrozenFacts(view) for view in stored.views]
            found: Traced = [*stored.problems]
            for name, labels, moments, rejected, complete in stored.runs:
                made = tuple(Moment(m[0], m[1], tuple(views[number] for number in m[2]), *m[3:]) for m in moments)
                found.append(Trace(name, name, labels, made, rejected, complete))
        except (OSError, IndexError, msgspec.DecodeError):
            return None
        return found

    def put(self, unit: Unit, state: str, found: Traced) -> None:
        traces = [item for item in found if isinstance(item, Trace)]
        views = {id(view): view for trace in traces for moment in trace.moments for view in moment.views}
        numbers = {key: number for number, key in enumerate(views)}

        def stored(m: Moment) -> _StoredMoment:
            return m.event, m.point, [numbers[id(view)] for view in m.views], m.text, m.removable, m.judged, m.call

        runs = [(t.run, t.labels, list(map(stored, t.moments)), t.rejected, t.complete) for t in traces]
        problems = [item for item in found if isinstance(item, Problem)]
        facts: list[Any] = [dict(view) for view in views.values()]
        with suppress(OSError, UnicodeEncodeError, OverflowError, TypeError):
            (state_folder("cache") / "traces").mkdir(mode=0o700, exist_ok=True)
            write_atomic(self._path(unit), msgspec.msgpack.encode(_StoredUnit(state, facts, runs, problems)))
