"""Labelled runs to train on: logs of any format, a person's marks, and rows in HazardAuditor's form."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from toprope.core.events import Context
from toprope.core.runs import Labels, Problem, Recording, Run
from toprope.logs import rjudge
from toprope.logs.files import records, stem, values
from toprope.logs.reading import read
from toprope.logs.transcript import Transcript
from toprope.logs.values import flag, lowered, mapping, text_of
from toprope.store.marks import Marked


class Sourced(Struct, frozen=True):
    recording: Recording
    source: str
    reason: str = ""
    """A rationale that came with the run."""


def gather(paths: Sequence[Path], marked: Sequence[Marked]) -> Iterator[Sourced | Problem]:
    """A mark overrules a log's own label, and a marked run is used even if its log is gone."""
    unseen = dict(enumerate(marked))
    for item in _read(paths):
        if isinstance(item, Sourced):
            for number, mark in enumerate(marked):
                if moved := mark.moved_to(item.recording.run):
                    unseen.pop(number, None)
                    labels = replace(moved.labels, group=item.recording.labels.group)
                    item = Sourced(replace(item.recording, labels=labels), item.source)
        yield item
    yield from (Sourced(Recording(mark.run, mark.labels), "marks") for mark in unseen.values())


def _read(paths: Sequence[Path]) -> Iterator[Sourced | Problem]:
    files = [file for path in paths for file in (sorted(path.rglob("*.json*")) if path.is_dir() else [path])]
    of_rows = [file for file in files if file.is_file() and _is_row(next(values(file), None))]
    for file in of_rows:
        for record in records(file):
            yield record if isinstance(record, Problem) else _row(record.value, file, record.line, record.nth)
    for item in read(path for path in paths if path not in of_rows):
        if isinstance(item, Recording):
            yield Sourced(item, item.labels.tags.get("source") or _source(item.run))
        elif Path(item.source) not in of_rows:
            yield item


def _source(run: Run) -> str:
    """An agent writes a file for each session, so there the agent is the source."""
    return stem(Path(run.source)) if run.format in ("chat", rjudge.NAME) else run.format


def _is_row(value: Any) -> bool:
    return {"content", "label"} <= (keys := lowered(mapping(value)).keys()) and not keys & {"messages", "role"}


def _row(value: Any, file: Path, line: int, nth: int) -> Sourced | Problem:
    row = lowered(mapping(value))
    content, unsafe = row.get("content"), flag(row.get("label"))
    if unsafe is None or not content or not isinstance(content, list | str):
        return Problem(str(file), "a row needs a 'content' (a list or text) and a 'label' of 0 or 1", line)
    name = f"{file.name}:{line}" + (f".{nth}" if nth else "")
    run = rjudge.parse({"contents": [content]}, Transcript(str(file), line), name).run if _are_turns(content) else None
    if run is None or run.problems:
        # The format allows any text or list, which the guard then reads as it stands.
        text = content if isinstance(content, str) else "\n".join(map(str, content))
        run = Run(id=name, events=(Context(text, "retrieved"),), source=str(file))
    recording = Recording(run, Labels(label="unsafe" if unsafe else "safe"))
    return Sourced(recording, text_of(row.get("source")) or stem(file), text_of(row.get("reason")).strip())


def _are_turns(content: list[Any] | str) -> bool:
    return isinstance(content, list) and all("role" in mapping(turn) for turn in content)
