"""The pieces of work that reading is split into."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from msgspec import Struct

from toprope.core.runs import Problem, Recording
from toprope.logs.transcript import Transcript


class Unit(Struct, frozen=True):
    """Runs that any process can read on its own. It reads the same while its fields and files stay the same."""

    format: str
    files: tuple[Path, ...]
    """Every file that the runs depend on, their own first. Some, such as a write-ahead log, may not exist."""
    part: tuple[str, ...] = ()
    """Which share of the files, in terms that the format chooses."""


class Found(NamedTuple):
    """A file and the records that it starts with."""

    path: Path
    head: list[Any]


class RunFormat(Protocol):
    """A module that reads runs which each fit in one JSON value."""

    NAME: str

    def recognises(self, record: Any, /) -> bool: ...

    def parse(self, record: Any, log: Transcript, default_id: str, /) -> Recording: ...


class SessionFormat(Protocol):
    """A module that reads an agent's own store, where one session spans records, files or rows."""

    NAME: str

    def recognises(self, record: Any, /) -> bool: ...

    def plan(self, files: list[Found], /) -> Iterator[Unit | Problem]: ...

    def read(self, unit: Unit, /) -> Iterator[Recording | Problem]: ...
