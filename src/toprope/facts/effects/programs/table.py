"""Reads `tables/programs/*.txt`. The form of a row is described in docs/commands.md."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache

from toprope.facts.effects import tables
from toprope.facts.effects.programs.arguments import Arguments

Test = Callable[[Arguments], bool]


@dataclass(frozen=True, slots=True)
class Action:
    verb: str
    """An effect's kind, or one of the ways to go on, such as `run` and `sql`."""
    words: tuple[str, ...]
    """For an effect, its realm and then its traits."""
    target: str


@dataclass(frozen=True, slots=True)
class ProgramRow:
    operands: tuple[re.Pattern[str] | None, ...]
    """`None` skips any number of operands."""
    tests: tuple[Test, ...]
    actions: tuple[Action, ...]
    final: bool

    def match(self, arguments: Arguments) -> int | None:
        """How many operands the row takes up, if it fits."""
        taken = self._match_from(0, arguments)
        if taken is None and self.operands and arguments.operands[1:] and arguments.may_be_value(0):
            return self._match_from(1, arguments)
        return taken

    def _match_from(self, taken: int, arguments: Arguments) -> int | None:
        skipping = False
        for pattern in self.operands:
            if pattern is not None:
                places = range(taken, len(arguments.operands))[: None if skipping else 1]
                found = next((place for place in places if pattern.fullmatch(arguments.operands[place])), None)
                if found is None:
                    return None
                taken = found + 1
            skipping = pattern is None
        return taken if all(test(arguments) for test in self.tests) else None


@dataclass(frozen=True, slots=True)
class Program:
    name: str
    """The first name in its heading."""
    valued: frozenset[str]
    dry: frozenset[str]
    rows: tuple[ProgramRow, ...]


def _test(token: str) -> Test:
    if token[0] == "!":
        opposite = _test(token[1:])
        return lambda arguments: not opposite(arguments)
    if token[0] == "~":
        anywhere = re.compile(token[1:], re.I | re.S)
        return lambda arguments: any(map(anywhere.fullmatch, arguments.argv))
    names, equals, wanted = token.partition("=")
    options, value = names.split("|"), re.compile(wanted, re.I | re.S)
    if equals:
        return lambda arguments: any(map(value.fullmatch, arguments.values(*options)))
    return lambda arguments: arguments.has(*options)


def _action(text: str) -> Action:
    head, _, target = text.partition("@")
    verb, *words = head.split()
    return Action(verb, tuple(words), target.strip())


def _row(line: str) -> ProgramRow:
    left, arrow, right = re.split(r"(?:^|\s)([=+]>)\s", line, maxsplit=1)
    tokens = left.split()
    operands = [None if token == "..." else re.compile(token, re.I) for token in tokens if token[0] not in "-!~"]
    tests = [_test(token) for token in tokens if token[0] in "-!~"]
    return ProgramRow(tuple(operands), tuple(tests), tuple(map(_action, right.split(";"))), arrow == "=>")


@cache
def headings() -> dict[str, tuple[str, str]]:
    """For each name of a program: its first name, and its section's text."""
    found: dict[str, tuple[str, str]] = {}
    for path in sorted((tables.FOLDER / "programs").glob("*.txt")):
        for heading, text in tables.sections(path).items():
            found |= dict.fromkeys(heading.split(), (heading.split()[0], text))
    return found


@cache
def _program(name: str, text: str) -> Program:
    settings: dict[str, list[str]] = {"valued:": [], "dry:": [], "like:": []}
    rows = []
    for line in tables.rows(text):
        first, *rest = line.split()
        if first in settings:
            settings[first] += rest
        else:
            rows.append(_row(line))
    rows += [row for other in settings["like:"] for row in lookup(other).rows]
    return Program(name, frozenset(settings["valued:"]), frozenset(settings["dry:"]), tuple(rows))


@lru_cache(maxsize=2048)
def lookup(name: str) -> Program:
    """`python3.12` is `python`, and `mkfs.ext4` is `mkfs`. A program that is not listed gets the section `*`."""
    known = headings()
    spellings = (name, re.sub(r"[-\d.]+$", "", name), "mkfs" if name.startswith("mkfs.") else "*", "*")
    return _program(*next(known[each] for each in spellings if each in known))
