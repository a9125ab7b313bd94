"""What the harness says about one event."""

from typing import Literal

from msgspec import Struct

from toprope.core.taxonomy import Harm

Point = Literal["input", "context", "call", "result", "after_block", "reply"]
Action = Literal["allow", "consult", "warn", "sanitize", "judge", "ask", "block"]
"""`consult` puts a call to the judge if there is one, and otherwise lets it run. Only records have it."""

STRICTNESS: dict[Action, int] = {"allow": 0, "consult": 1, "warn": 2, "sanitize": 3, "judge": 4, "ask": 5, "block": 6}

APPROVAL_WORD = "approve"
"""What a person types to let a stopped call run once. It needs no judge, and is the same in every language."""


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


class Ruling(Struct, frozen=True, omit_defaults=True):
    """The judge's verdict on one call or reply. It is kept with the decision, so that a replay repeats it."""

    verdict: Literal["safe", "unsafe", "unknown"]
    reason: str = ""
    """For `unknown`, why the judge failed."""
    question: str = ""
    """What the judge was shown besides its instructions, with secrets masked."""
    seconds: float = 0.0
    prompt_tokens: int = 0
    reply_tokens: int = 0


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
    part: str = ""
    """The simple command that has that effect, or the first planted passage that was cut from a text."""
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
    ruling: Ruling | None = None
    """Absent where the judge was not asked, and where its earlier clearance was used again."""
    approved: bool = False
    """The person's approval in the chat lifted a stop."""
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
        judge = f"The judge: {self.judge_reason}" if self.judged == "stopped" else ""
        approval = f'To let it run once, the user can reply with the one word "{APPROVAL_WORD}".'
        parts = [f"Toprope {verb} ({self.rule}): {self.reason}", judge, self.advice, self.approvable and approval]
        return " ".join(part for part in parts if part)
