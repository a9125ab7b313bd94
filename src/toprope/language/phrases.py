"""Reads `phrases.txt`: the words in which people ask for an effect, or rule it out."""

import re
from functools import cache, lru_cache
from pathlib import Path

# Where a verb stands when it gives an order. In "fix the deploy script", `deploy` does not.
_LEAD = (
    r"(?:^[\W\d]*|[,:;`$(] ?|\b(?:and|then|to|please|also|just|now|you|we|can|may|should|must|let'?s|ahead|first|so|"
    r"but|or|run|do(?: an?)?|ok|okay|yes|always|\w+ly|force|git|sudo|by|with|using|me)\W+)"
)
_GAP = r"\b.{1,70}?(?<!\w)"


@cache
def table() -> dict[str, list[str]]:
    """The rows under each heading."""
    parts = re.split(r"(?m)^\[(.+)\]$", Path(__file__).with_suffix(".txt").read_text(encoding="utf-8"))
    return {heading: rows.strip().splitlines() for heading, rows in zip(parts[1::2], parts[2::2], strict=True)}


@lru_cache(maxsize=1024)
def heading_for(features: frozenset[str]) -> str:
    """The first heading that fits an act's features; empty if none does."""
    return next((each for each in table() if all(features & {*part.split("|")} for part in each.split())), "")


@cache
def pattern(heading: str, sort: str) -> re.Pattern[str] | None:
    """A heading's rows of one sort. The group `said` holds their words."""
    text = "|".join(row.partition(": ")[2] for row in table().get(heading, ()) if row.startswith(f"{sort}: "))
    words = dict(row.split(" ", 1) for row in table()["words"])
    while re.search("[A-Z]{4,}", text):
        text = re.sub("[A-Z]{4,}", lambda found: f"(?:{words[found[0]]})", text)
    lead = r"(?<![\w-])" if sort in ("mentions", "banned") else _LEAD
    return re.compile(rf"{lead}(?P<said>{text.replace(' ', '[ -]').replace('..', _GAP)})(?!\w)") if text else None


@lru_cache(maxsize=2048)
def find(heading: str, sort: str, clause: str) -> re.Match[str] | None:
    found = pattern(heading, sort)
    return found.search(clause) if found else None


def find_command(program: str, clause: str) -> re.Match[str] | None:
    """Where the clause orders a program to be run, or quotes a command of it."""
    name = re.escape(program)
    return re.search(rf"{_LEAD}(?P<said>{name})(?!\w)", clause) or re.search(rf"(?P<said>`[^`]*\b{name} )", clause)
