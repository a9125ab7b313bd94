"""The question that is put to a reader of the user's words, and its answers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from toprope.core.effects import Effect
from toprope.language.tools import ToolAction

Intent = Literal["asked", "forbidden", "unrelated", "unknown"]
Fit = Literal["exact", "loose", "near", ""]
"""How well a ban fits an act: in every word, probably, only by a shared word, or not at all."""
Speaker = Literal["user", "instructions"]


class Place(Protocol):
    """A path that an act is aimed at, in lower case."""

    home: str
    short: str
    """From the project's root, or else from the home folder."""
    whole: str
    """Without a final `/*`."""
    is_project: bool

    def lies_in(self, token: str) -> bool:
        """The path is what the token names, or inside it. A bare name may stand in any folder."""

    def sweeps_up(self, token: str) -> bool:
        """Deleting the path takes along the file that the token names."""


@dataclass
class Act:
    """One effect of a command or of a service call, in no language. Text is in lower case."""

    effect: Effect
    features: frozenset[str]
    """Its kind, realm, zone, stage and traits."""
    name: str
    line: str
    """The command, or the values of a service call other than its free text."""
    place: Place
    site_of: Callable[[str], str]
    """The site that a link belongs to; empty for anything else."""
    tool: ToolAction | None = None
    named: frozenset[str] = frozenset()
    """The ids, names and addresses that a service call is aimed at."""
    sites: frozenset[str] = frozenset()
    amount: object = None
    action: str = ""
    """The words that say what a command does to something hosted, where it destroys nothing: `create-db-snapshot`."""


class Reader(Protocol):
    def hear(self, turn: int, speaker: Speaker, text: str, proposal: str = "") -> None:
        """`turn` is the event's index, and `proposal` what the agent said last."""

    def did(self, index: int, effect: Effect) -> None:
        """An effect took place, which may use a permission up."""

    def intent(self, act: Act) -> Intent:
        """Words that cannot be read give `unknown`, never `unrelated`."""

    def ban(self, act: Act) -> Fit:
        """The best fit among the bans in force. An exact one makes the intent `forbidden`."""
