"""The conversation so far, from an agent's own log."""

from collections.abc import Sequence
from pathlib import Path

from toprope.core.events import Event
from toprope.core.runs import Recording


def logged(files: Sequence[Path]) -> Sequence[Event]:
    """The events of the run in the first file. The others may hold its start. A log that is not there has none."""
    if not files or not files[0].is_file():
        return ()
    from toprope.logs.reading import read

    runs = [each.run for each in read(files) if isinstance(each, Recording)]
    return next((run.events for run in runs if run.source == str(files[0])), ())
