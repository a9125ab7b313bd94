"""Reads the files that speak for the user."""

import re
from collections.abc import Iterable
from pathlib import Path

from toprope.core.events import Context

LONGEST_FILE = 1_000_000


def instructions(paths: Iterable[Path]) -> list[Context]:
    """Each text once. Later edits, which the agent itself could make, do not count."""
    return [Context(text, "instructions") for text in dict.fromkeys(map(text_in, paths)) if text]


def front_matter(path: Path) -> dict[str, str]:
    """The plain fields at the top of a rule's file. Agents accept values there that are not valid YAML."""
    block = re.match(r"---[ \t]*\n(.*?)^---", text_in(path), re.DOTALL | re.MULTILINE)
    fields = (line.partition(":") for line in (block[1] if block else "").splitlines())
    return {name.strip(): value.strip(" \t'\"") for name, _, value in fields}


def text_in(path: Path) -> str:
    try:
        if not path.is_file():
            return ""
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(LONGEST_FILE).strip()
    except (OSError, ValueError):
        # Then the agent could not read it either.
        return ""
