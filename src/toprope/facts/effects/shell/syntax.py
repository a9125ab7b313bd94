"""The shape of a parsed script. Only what bears on effects is kept: every branch is taken to run."""

from dataclasses import dataclass, field

DEEPEST = 48
"""Levels of nesting, counted over substitutions, groups, wrappers and nested shells."""


class Unreadable(Exception):
    """Input that is not valid, or is past a limit."""


@dataclass(slots=True)
class Literal:
    text: str
    quoted: bool = False


@dataclass(slots=True)
class Parameter:
    """`$name` or `${name<operator><operand>}`. Arithmetic is a parameter with no name."""

    name: str
    quoted: bool
    operator: str = ""
    operand: "Word" = field(default_factory=list)


@dataclass(slots=True)
class Substitution:
    script: "Script"
    quoted: bool
    sign: str = "$"
    """`<` or `>` for a process substitution."""


@dataclass(slots=True)
class Array:
    items: "list[Word]"


Word = list[Literal | Parameter | Substitution | Array]


@dataclass(slots=True)
class Redirect:
    descriptor: str
    operator: str
    word: Word
    """The file, or the body of a here-document."""


@dataclass(slots=True)
class Command:
    words: list[Word]
    redirects: list[Redirect] = field(default_factory=list)


@dataclass(slots=True)
class Group:
    body: "Script"
    subshell: bool = False
    conditional: bool = False
    variable: str = ""
    items: list[Word] = field(default_factory=list)
    """What a `for` loop gives its variable; without one, words that are only expanded."""
    redirects: list[Redirect] = field(default_factory=list)


@dataclass(slots=True)
class Function:
    name: str
    body: "Node"


Node = Command | Group | Function
Pipeline = list[Node]
Script = list[Pipeline]
