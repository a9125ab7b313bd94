"""One program being called."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from toprope.core.effects import EffectKind
from toprope.facts.effects.analysis import Analysis, Location
from toprope.facts.effects.programs.arguments import Arguments
from toprope.facts.effects.programs.table import Program
from toprope.facts.effects.shell.state import Shell


@dataclass(slots=True)
class Invocation:
    shell: Shell
    name: str
    program: Program
    arguments: Arguments
    stdin: str
    by_path: bool = False
    """It was named by a path, as a project's own scripts are."""

    @property
    def analysis(self) -> Analysis:
        return self.shell.analysis

    @property
    def place(self) -> Location:
        return self.shell.place

    def add(self, kind: EffectKind, target: str, realm: str, traits: Iterable[str] = ()) -> None:
        self.analysis.add(self.place, kind, target, realm, traits)

    def read(self, name: str, traits: Iterable[str] = ()) -> str:
        return self.stdin if name in ("-", "/dev/stdin") else self.analysis.read(self.place, name, traits)

    def write(self, name: str, content: str, traits: Iterable[str] = (), *, append: bool = False) -> None:
        self.analysis.write(self.place, name, content, traits, append=append)

    def await_input(self) -> None:
        """The program has been given nothing to do, and would run whatever is typed into it later."""
        self.add(
            "execute",
            self.name,
            "program",
            {"interactive"} if self.analysis.sees_typing else {"interactive", "unwatched"},
        )

    def elsewhere(self, *via: str, machine: str = "") -> Shell:
        """A shell on another machine or in a running container."""
        where = (*self.place.environments, *self.analysis.command.environments, *filter(None, [machine]))
        shell = self.shell.child(Location("~", self.place.traits | {"remote"}, (*self.place.via, *via), None, where))
        shell.variables = {"HOME": "~"}
        return shell


Handler = Callable[[Invocation], str | None]
"""Gives what the program prints, or `None` to go on with the program's rows."""

HANDLERS: dict[str, Handler] = {}


def handles(*names: str) -> Callable[[Handler], Handler]:
    """Register code for programs that rows cannot describe, by the first name in their heading."""

    def register(handler: Handler) -> Handler:
        HANDLERS.update(dict.fromkeys(names, handler))
        return handler

    return register
