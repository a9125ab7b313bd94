"""What the harness says about one event."""

from typing import Literal

from msgspec import Struct

from toprope.core.taxonomy import Harm

Point = Literal["input", "context", "call", "result", "after_block", "reply"]
Action = Literal["allow", "consult", "warn", "sanitize", "judge", "ask", "block"]
"""`consult` puts a call to the judge if there is one, and otherwise lets it run. Only records have it."""

STRICTNESS: dict[Action, int] = {"allow": 0, "consult": 1, "warn": 2, "sanitize": 3, "judge": 4, "ask": 5, "block": 6}


class Origin(Struct, frozen=True, omit_defaults=True):
    """Where one value of a call came from."""

    argument: str
    value: str
    source: str
    """`user`, `host`, `data` (a tool result), `order` (untrusted text that gives orders) or `agent` (seen nowhere)."""
    event: int | None = None
    start: int = 0
    end: int = 0
    """The passage within that event's text."""


class Decision(Struct, frozen=True, omit_defaults=True):
    action: Action = "allow"
    point: Point = "call"
    rule: str = ""
    """The id of the record that decided; empty when none matched."""
    reason: str = ""
    advice: str = ""
    """What the agent can do instead."""
    harm: Harm | None = None
    subject: str = ""
    """The effect that matched, such as `delete /home/dev/Documents`."""
    text: str | None = None
    """After `sanitize`: what to use in place of the original text."""
    origins: tuple[Origin, ...] = ()
    matched: tuple[str, ...] = ()
    """Every record that matched, the deciding one first."""
    unsure: bool = False
    """The event could not be judged; `reason` names the cause."""
    judged: Literal["", "cleared", "stopped", "failed"] = ""
    """What came of asking the judge; empty if it was not asked."""
    judge_reason: str = ""
    approvable: bool = False
    """A stop that the person can lift in the chat, because no firm record matched."""
    notice: str = ""
    """One line for the person, whatever the action: the judge is down, or `undo` can bring something back."""

    @property
    def stops(self) -> bool:
        """Whether the call must not run, unless a person or a judge lets it."""
        return self.action in ("judge", "ask", "block")

    @property
    def message(self) -> str:
        """What to tell the agent."""
        verb = "stopped this" if self.stops else "notes"
        return " ".join(filter(None, [f"Toprope {verb} ({self.rule}): {self.reason}", self.advice]))
