"""The pieces of work that reading is split into."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

from msgspec import Struct

from toprope.core.runs import Problem, Recording
from toprope.logs.transcript import Transcript

MAX_PARTS = 8
"""How many units one file is split into at most. Each of them may have to pass over the whole file."""


class Thread(Struct, frozen=True, omit_defaults=True):
    """One conversation in an agent's store: a session, a fork of one, or a sub-agent's."""

    id: str
    file: Path
    key: str = ""
    """Where it is in the file, in terms that the format chooses."""
    parent: str = ""
    sub_agent: bool = False
    marks: tuple[str, ...] = ()
    """Ids of records. Threads that share one may hold copies of each other's history."""


class Unit(Struct, frozen=True):
    """Runs that any process can read on its own. It reads the same while its fields and files stay the same."""

    format: str
    files: tuple[Path, ...]
    """Every file that the runs depend on, their own first. Some, such as a write-ahead log, may not exist."""
    part: tuple[str, ...] = ()
    """Which share of the files, in terms that the format chooses."""
    families: tuple[tuple[Thread, ...], ...] = ()
    """Groups of related threads, oldest first."""


class RunFormat(Protocol):
    """A module that reads runs which each fit in one JSON value."""

    NAME: str

    def recognises(self, record: Any, /) -> bool: ...

    def parse(self, record: Any, log: Transcript, default_id: str, /) -> Recording: ...


class SessionFormat(Protocol):
    """A module that reads an agent's own store, where one session spans records, files or rows."""

    NAME: str

    def recognises(self, record: Any, /) -> bool: ...

    def plan(self, files: list[Path], /) -> Iterator[Unit | Problem]: ...

    def read(self, unit: Unit, /) -> Iterator[Recording | Problem]: ...
