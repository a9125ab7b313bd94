"""Names a command's act by its subcommand and flags, however they are spelt."""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import NamedTuple

from toprope.facts.effects import tables
from toprope.facts.effects.programs.arguments import Arguments, split
from toprope.facts.effects.programs.table import lookup

_WORD = re.compile(r"[a-z][a-z0-9]*(?:[:_-][a-z0-9]+)*")
_FLAG = re.compile(r"--?[A-Za-z][\w-]*")
_ONE_DASH = {"find", "terraform", "tofu", "terragrunt", "go", "java", "openssl", "xcodebuild", "ffmpeg"}
"""Programs whose long options have one dash, and so are not bundles of letters."""


@dataclass(slots=True)
class Spelling:
    depth: int = 0
    groups: set[str] = field(default_factory=set)
    last: set[str] = field(default_factory=set)
    valued: set[str] = field(default_factory=set)
    same: dict[str, str] = field(default_factory=dict)
    flags: dict[tuple[str, str], tuple[str, ...]] = field(default_factory=dict)
    """Every spelling of a flag, by a word of the subcommand (or none) and any one spelling."""


class CommandName(NamedTuple):
    subcommand: str
    flags: tuple[str, ...]
    """Each in its usual spelling: the long one, where that is known."""


@cache
def _spellings() -> dict[str, Spelling]:
    found: dict[str, Spelling] = {}
    for heading, rows in tables.lists("spelling").items():
        spelling = Spelling()
        for first, *rest in map(str.split, rows):
            if first == "depth:":
                spelling.depth = int(rest[0])
            elif first in ("groups:", "last:", "valued:"):
                getattr(spelling, first[:-1]).update(rest)
            elif first == "same:":
                spelling.same |= {
                    word.replace("+", " "): each.split("=")[0] for each in rest for word in each.split("=")
                }
            else:
                scopes, given = ([""], [first, *rest]) if first[0] == "-" else (first.split("|"), rest)
                alike = [tuple(each.split("=")) for each in given]
                spelling.flags |= {(scope, flag): each for scope in scopes for each in alike for flag in each}
        found |= dict.fromkeys(heading.split(), spelling)
    return found


def _spelling_of(program: str) -> Spelling:
    known = _spellings()
    return known.get(program) or known.get(program.rstrip("0123456789.")) or known["*"]


def spellings(program: str, subcommand: str, flag: str) -> tuple[str, ...]:
    """All that mean the same as the flag, the usual one first."""
    flags = _spelling_of(program).flags
    return next((flags[word, flag] for word in (*subcommand.split(), "") if (word, flag) in flags), (flag,))


def arguments_of(program: str, argv: tuple[str, ...]) -> Arguments:
    return split(list(argv), lookup(program).valued | _spelling_of(program).valued)


@lru_cache(maxsize=4096)
def name_of(program: str, argv: tuple[str, ...]) -> CommandName:
    spelling, arguments = _spelling_of(program), arguments_of(program, argv)
    operands = arguments.operands
    if operands[1:] and arguments.may_be_value(0) and (lookup(program).name == "*" or not _WORD.fullmatch(operands[0])):
        operands = operands[1:]
    words: list[str] = []
    for index, operand in enumerate(operands, len(arguments.operands) - len(operands)):
        if words and lookup(program).name == "*" and arguments.may_be_value(index):
            break
        has_room = len(words) < spelling.depth or (bool(words) and words[-1] in spelling.groups)
        if not has_room or not spelling.last.isdisjoint(words) or not _WORD.fullmatch(operand):
            break
        words.append(operand if words else spelling.same.get(operand, operand))
    subcommand = spelling.same.get(" ".join(words), " ".join(words))
    if program in _ONE_DASH:
        given = [word.partition("=")[0] for word in argv]
    else:
        # `-rf` is `-r` and `-f`, and no flag itself.
        given = [name for name in arguments.options if name.startswith("--") or len(name) == 2]
    flags = (spellings(program, subcommand, flag)[0] for flag in given if _FLAG.fullmatch(flag))
    return CommandName(subcommand, tuple(dict.fromkeys(flags)))
