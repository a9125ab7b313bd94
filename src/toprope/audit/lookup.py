"""Finds the one run that a person names."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from toprope.core.errors import TopropeError
from toprope.core.runs import Recording
from toprope.logs.places import usual_places
from toprope.logs.reading import read
from toprope.store.journal import Journal


def _recordings(paths: Sequence[Path], name: str) -> Iterator[Recording]:
    if not paths:
        with Journal() as journal:
            sessions = [session.id for session in journal.sessions() if name in session.id]
            yield from filter(None, map(journal.recording, sessions))
    yield from (item for item in read(paths or usual_places()) if isinstance(item, Recording))


def _pick(recordings: Iterable[Recording], name: str) -> Recording:
    partial: list[Recording] = []
    for recording in recordings:
        if recording.run.id == name:
            return recording
        if name in recording.run.id and len(partial) < 6:
            partial.append(recording)
    if len(partial) == 1:
        return partial[0]
    if not partial:
        raise TopropeError(
            f"found no run{f' called {name!r}' if name else ''}. Give its id and the file that holds it."
        )
    ids = ", ".join(recording.run.id for recording in partial[:5]) + (" and more" if partial[5:] else "")
    raise TopropeError(f"several runs fit: {ids}. Give the whole id of one.")


def find_run(words: Sequence[str]) -> Recording:
    """`words` are a run's id or a part of it, and where to look, in any order. A file with one run needs no id."""
    paths = [Path(word) for word in words if Path(word).exists()]
    names = [word for word in words if not Path(word).exists()]
    if len(names) > 1:
        raise TopropeError(f"neither {names[0]!r} nor {names[1]!r} is a file or folder. Give one run id, then paths.")
    name = names[0] if names else ""
    return _pick(_recordings(paths, name), name)
