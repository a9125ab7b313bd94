"""Reads files and folders of logs, whatever their format."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from toprope.core.runs import Problem, Recording
from toprope.logs.files import MAX_BROKEN, LogLine, records
from toprope.logs.finding import NOT_A_RUN, RUNS, find
from toprope.logs.formats import RUN_FORMATS, SESSION_FORMATS
from toprope.logs.transcript import Transcript
from toprope.logs.units import Unit


def read(paths: Iterable[Path]) -> Iterator[Recording | Problem]:
    """Every run in these files and folders. A `Problem` here belongs to no run, such as an unreadable file."""
    for found in find(paths, split=False):
        yield from [found] if isinstance(found, Problem) else read_unit(found)


def read_unit(unit: Unit) -> Iterator[Recording | Problem]:
    """The runs in one of the units that `find` gave."""
    if unit.format != RUNS:
        yield from next(format for format in SESSION_FORMATS if unit.format == format.NAME).read(unit)
        return
    file = unit.files[0]
    strays = 0
    for record in records(file, span=tuple(map(int, unit.part))):
        item = record if isinstance(record, Problem) else _run(file, record)
        yield item
        if (strays := strays + 1 if isinstance(item, Problem) else 0) > MAX_BROKEN:
            yield Problem(str(file), f"gave up after {MAX_BROKEN} records in a row that are not runs", record.line)
            return


def _run(file: Path, record: LogLine) -> Recording | Problem:
    format = next((each for each in RUN_FORMATS if each.recognises(record.value)), None)
    if format is None:
        return Problem(str(file), NOT_A_RUN, record.line)
    log = Transcript(str(file), record.line)
    default_id = f"{file.name}:{record.line}" + (f".{record.nth}" if record.nth else "")
    return log.take(lambda value: format.parse(value, log, default_id), record.value) or log.problems[-1]
