"""Reads files and folders of logs, whatever their format."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from toprope.core.runs import Problem, Recording
from toprope.logs.files import records
from toprope.logs.formats import RUN_FORMATS
from toprope.logs.transcript import Transcript


def read(paths: Iterable[Path]) -> Iterator[Recording | Problem]:
    """Every run in these files and folders. A `Problem` here belongs to no run, such as an unreadable file."""
    for path in map(Path, paths):
        for file in sorted(path.rglob("*.json*")) if path.is_dir() else [path]:
            for record in records(file):
                if isinstance(record, Problem):
                    yield record
                elif format := next((each for each in RUN_FORMATS if each.recognises(record.value)), None):
                    yield format.parse(record.value, Transcript(str(file), record.line), f"{file.name}:{record.line}")
                else:
                    yield Problem(str(file), "not a run in any known format", record.line)
