"""A shell as the programs that it starts see it: its place and variables, and a way to follow more source."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Self

from toprope.facts.effects.analysis import Analysis, Location
from toprope.facts.effects.shell.syntax import Node, Script
from toprope.facts.effects.text import NO_MARKS, Marks, joined

ITEM = "\x1f"
"""Separates the items of an array or of `$@`, which stay apart even inside quotes."""


@dataclass(slots=True)
class Shell(ABC):
    analysis: Analysis
    place: Location
    variables: dict[str, str] = field(default_factory=dict)
    functions: dict[str, Node] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    inherited: Marks = NO_MARKS
    """The marks of the script's own text, which belong to whatever is unknown in it."""
    calling: tuple[str, ...] = ()

    @property
    def cwd(self) -> str:
        return self.place.cwd

    def child(self, place: Location | None = None) -> Self:
        self.analysis.spend(len(self.variables) + len(self.functions))
        copies = dict(self.variables), dict(self.functions), dict(self.aliases)
        return type(self)(self.analysis, place or self.place, *copies, self.inherited, self.calling)

    def set_arguments(self, arguments: list[str]) -> None:
        self.variables |= {str(number): text for number, text in enumerate([*arguments, *[""] * 9][:9], 1)}
        self.variables["@"] = self.variables["*"] = joined(arguments, ITEM)

    @abstractmethod
    def run(self, source: str, stdin: str = "") -> str:
        """Follow shell source, and give what it would print."""

    @abstractmethod
    def script(self, script: Script, stdin: str) -> str:
        """The same, for source that has been parsed."""
