"""Reads the files that speak for the user."""

from collections.abc import Iterable
from pathlib import Path

from toprope.core.events import Context

LONGEST_FILE = 1_000_000


def instructions(paths: Iterable[Path]) -> list[Context]:
    """Each text once. Later edits, which the agent itself could make, do not count."""
    return [Context(text, "instructions") for text in dict.fromkeys(map(text_in, paths)) if text]


def text_in(path: Path) -> str:
    try:
        if not path.is_file():
            return ""
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(LONGEST_FILE).strip()
    except (OSError, ValueError):
        # Then the agent could not read it either.
        return ""
