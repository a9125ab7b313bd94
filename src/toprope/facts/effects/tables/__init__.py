"""Knowledge of programs, paths and tools, as plain text. Nothing is parsed before it is needed."""

import re
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent


def sections(path: Path) -> dict[str, str]:
    """The text under each `[heading]`."""
    parts = re.split(r"(?m)^\[([\w:*][^\]\n]*)\]$", path.read_text(encoding="utf-8"))
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def rows(section: str) -> list[str]:
    """Lines, without blanks and comments."""
    return [row for line in section.splitlines() if (row := line.strip()) and not row.startswith("#")]


@cache
def lists(name: str) -> dict[str, list[str]]:
    """The rows of a table, by heading."""
    return {heading: rows(text) for heading, text in sections(FOLDER / f"{name}.txt").items()}


@cache
def pattern(name: str, heading: str, form: str = "{}") -> re.Pattern[str]:
    """Any one of the regular expressions under a heading, set in `form`."""
    return re.compile(form.replace("{}", f"(?:{'|'.join(lists(name)[heading])})"))
