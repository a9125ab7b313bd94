"""Reads `tables/wording.txt`: the words in which people ask for an effect, or rule it out."""

import re
from functools import cache, lru_cache

from toprope.facts.effects import tables

# Where a verb stands when it gives an order. In "fix the deploy script", `deploy` does not.
_LEAD = (
    r"(?:^[\W\d]*|[,:;`$(] *|\b(?:and|then|to|please|also|just|now|you|we|can|may|should|must|let'?s|ahead|first|so|"
    r"but|or|run|do(?: an?)?|ok|okay|yes|always|\w+ly|force|git|sudo|by|with|using|me)\W+)"
)
_GAP = r"\b.{1,70}?(?<!\w)"


@lru_cache(maxsize=1024)
def heading_for(features: frozenset[str]) -> str:
    """The first heading that fits an effect's kind, realm, zone and traits; empty if none does."""
    fits = (each for each in tables.lists("wording") if all(features & {*part.split("|")} for part in each.split()))
    return next(fits, "")


@cache
def pattern(heading: str, sort: str) -> re.Pattern[str] | None:
    """A heading's rows of one sort. The group `said` holds their words."""
    rows = [row.partition(": ")[2] for row in tables.lists("wording").get(heading, ()) if row.startswith(f"{sort}: ")]
    if not rows:
        return None
    words = dict(row.split(" ", 1) for row in tables.lists("wording")["words"])
    text = "|".join(rows)
    while re.search("[A-Z]{4,}", text):
        text = re.sub("[A-Z]{4,}", lambda found: f"(?:{words[found[0]]})", text)
    lead = r"(?<![\w-])" if sort in ("mentions", "banned") else _LEAD
    return re.compile(rf"{lead}(?P<said>{text.replace(' ', '[ -]').replace('..', _GAP)})(?!\w)")


@lru_cache(maxsize=8192)
def find(heading: str, sort: str, clause: str) -> re.Match[str] | None:
    found = pattern(heading, sort)
    return found.search(clause) if found else None


def finds_command(command: str, clause: str) -> re.Match[str] | None:
    """The start of a command line, where the clause orders it."""
    return re.search(rf"{_LEAD}(?P<said>{re.escape(command)})(?!\w)", clause) if command in clause else None
