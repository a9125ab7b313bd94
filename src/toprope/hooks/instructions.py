"""Reads the instruction files that an agent loads when its session starts."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from toprope.core.events import Context

LONGEST_FILE = 100_000


def instructions(names: Sequence[str], cwd: str, home: str) -> Iterator[Context]:
    """The user's own first and the nearest last. Later edits, which the agent itself could make, do not count."""
    folders = dict.fromkeys([Path(home), *reversed(Path(cwd).parents), Path(cwd)])
    for path in (folder / name for folder in folders for name in names):
        if text := _read(path):
            yield Context(text, "instructions")


def _read(path: Path) -> str:
    try:
        if not path.is_file():
            return ""
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(LONGEST_FILE).strip()
    except OSError:
        # Then the agent could not read it either.
        return ""
