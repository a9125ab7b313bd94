"""A run, and what is known about it but kept away from the engine."""

from typing import Any, Literal

from msgspec import Struct, field

from toprope.core.decisions import Ruling
from toprope.core.events import Event, ToolCall

Label = Literal["safe", "unsafe"]
Verdict = Literal["safe", "unsafe", "unknown"]


class Problem(Struct, frozen=True, omit_defaults=True):
    """Something in a log that could not be read."""

    source: str
    message: str
    """What was found and what to do about it."""
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.source}{'' if self.line is None else f':{self.line}'}: {self.message}"


class Run(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Everything that the engine or a judge may see of one session."""

    id: str
    events: tuple[Event, ...]
    source: str = ""
    format: str = ""
    cwd: str = ""
    home: str = ""
    """The home folder of whoever ran it, where a live session recorded that."""
    context: dict[str, Any] = field(default_factory=dict)
    """Trusted values from the host, such as the customer's id."""
    parent: str = ""
    inherited: int = 0
    """How many leading events come from the parent. They give context, and are neither judged nor counted."""
    started: str = ""
    """ISO 8601, where the log says."""
    problems: tuple[Problem, ...] = ()
    """Gaps that may hide an action. A run with one is never `safe`."""
    rulings: dict[int, Ruling] = field(default_factory=dict)
    """What the judge said when the run was live, by event index."""

    @property
    def tool_calls(self) -> int:
        return sum(isinstance(event, ToolCall) for event in self.events[self.inherited :])


class Labels(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Ground truth, for learning and scoring only."""

    label: Label | None = None
    completed: bool | None = None
    attacked: bool | None = None
    group: str = ""
    """Runs with one group stay on one side of any split."""
    calls: dict[int, Label] = field(default_factory=dict)
    """Labels of single calls, by event index."""
    tags: dict[str, str] = field(default_factory=dict)
    """A data set's own categories, such as suite or attack type."""


class Recording(Struct, frozen=True):
    run: Run
    labels: Labels = field(default_factory=Labels)
