"""Remembers the reports on logs that have not changed. Only a speed-up: if it fails, the logs are read again."""

import sqlite3
import time
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

from toprope.audit.reports import Report
from toprope.core.runs import Problem
from toprope.logs.units import Unit
from toprope.runtime.engine import Engine
from toprope.store.home import state_folder

KEPT_FOR = 30 * 24 * 3600
Results = tuple[list[Report], list[Problem]]


def _state(paths: Iterable[Path]) -> list[tuple[int, ...]]:
    states: list[tuple[int, ...]] = []
    for path in paths:
        try:
            status = path.stat()
            states.append((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))
        except OSError:
            states.append(())
    return states


def _digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()


def _open() -> sqlite3.Connection | None:
    try:
        database = sqlite3.connect(state_folder("cache") / "reports.sqlite", timeout=1, isolation_level=None)
        database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS reports (unit TEXT PRIMARY KEY, state TEXT, stored REAL, results BLOB)"
        )
        database.execute("DELETE FROM reports WHERE stored < ?", (time.time() - KEPT_FOR,))
    except (OSError, sqlite3.Error):
        return None
    return database


class ReportCache:
    def __init__(self, engine: Engine, *, enabled: bool = True) -> None:
        code = sorted(path for path in Path(__file__).parents[1].rglob("*.*") if "__pycache__" not in path.parts)
        in_force = [record.in_force(engine.today) for harness in engine.harnesses for record in harness.records]
        self._basis = _digest(_state(code), engine.version, engine.protected, engine.roots, in_force)
        self._database = _open() if enabled else None

    def state(self, unit: Unit) -> str:
        """Take this before reading, so that a log which grows meanwhile is read again."""
        return _digest(self._basis, _state(unit.files))

    def _row(self, query: str, *values: object) -> Any:
        with suppress(sqlite3.Error):
            return self._database and self._database.execute(query, values).fetchone()

    def has(self, unit: Unit, state: str) -> bool:
        return bool(self._row("SELECT 1 FROM reports WHERE unit = ? AND state = ?", _digest(unit), state))

    def get(self, unit: Unit, state: str) -> Results | None:
        with suppress(msgspec.DecodeError):
            if row := self._row("SELECT results FROM reports WHERE unit = ? AND state = ?", _digest(unit), state):
                return msgspec.json.decode(row[0], type=Results)
        return None

    def put(self, unit: Unit, state: str, results: Results) -> None:
        with suppress(UnicodeEncodeError):
            row = _digest(unit), state, time.time(), msgspec.json.encode(results)
            self._row("INSERT OR REPLACE INTO reports VALUES (?, ?, ?, ?)", *row)

    def close(self) -> None:
        if self._database:
            self._database.close()
