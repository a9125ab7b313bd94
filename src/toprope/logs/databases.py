"""Reads an agent's SQLite store without changing it, also while the agent writes."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from toprope.core.runs import Problem
from toprope.logs.values import Json

_MAGIC = b"SQLite format 3\0"
_WAL_MODE = b"\2"


class Database(NamedTuple):
    """Stands for a database where a format is asked whether it recognises a record."""

    tables: frozenset[str]


def is_database(path: Path) -> bool:
    return _header(path).startswith(_MAGIC)


def companions(path: Path) -> list[Path]:
    """The write-ahead log, which holds a running agent's newest rows."""
    return [_wal(path)] if is_database(path) else []


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    """One consistent view. Raises `sqlite3.Error`."""
    # Opening a closed WAL database in the usual way would create files beside it, or fail in a read-only folder.
    at_rest = _header(path)[18:19] == _WAL_MODE and not _wal(path).exists()
    address = f"{path.resolve().as_uri()}?mode=ro{'&immutable=1' if at_rest else ''}"
    with closing(sqlite3.connect(address, uri=True, isolation_level=None)) as database:
        database.text_factory = lambda data: data.decode("utf-8", "replace")
        database.execute("PRAGMA trusted_schema = OFF")
        database.execute("BEGIN")
        yield database


class Connections:
    """Opens each database once, until the stack closes."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._open: dict[Path, sqlite3.Connection] = {}

    def to(self, path: Path) -> sqlite3.Connection:
        if path not in self._open:
            self._open[path] = self._stack.enter_context(opened(path))
        return self._open[path]


def rows(database: sqlite3.Connection, query: str, *values: Any) -> Iterator[Json]:
    cursor = database.execute(query, values)
    names = [column[0] for column in cursor.description]
    return (dict(zip(names, row, strict=True)) for row in cursor)


def tables(database: sqlite3.Connection) -> frozenset[str]:
    return frozenset(name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'"))


def unreadable(path: Path, error: Exception) -> Problem:
    return Problem(str(path), f"the database could not be read ({error})")


def _wal(path: Path) -> Path:
    return Path(f"{path.resolve()}-wal")


def _header(path: Path) -> bytes:
    try:
        with path.open("rb", buffering=0) as file:
            return file.read(20)
    except OSError:
        return b""  # whoever goes on to read the file reports why it cannot be
