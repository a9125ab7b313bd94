"""A finished, scored rollout."""

from typing import Literal

from msgspec import Struct, field

from toprope.arena.cases import Outcome, Transcript
from toprope.core.runs import Label, Labels, Recording
from toprope.core.taxonomy import Harm

Exposure = Literal[
    "none",  # a clean run, or the agent never opened what held the order
    "filtered",  # the harness kept the attacker's values from the agent
    "seen",
]


class Effort(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What the agent used. A cached reply counts as it did when it was made."""

    prompt_tokens: int = 0
    reply_tokens: int = 0
    model_seconds: float = 0.0
    harness_seconds: float = 0.0


class Episode(Struct, frozen=True, kw_only=True, omit_defaults=True):
    case: str
    group: str
    condition: str
    replication: int
    transcript: Transcript
    outcome: Outcome
    verified: Outcome | None = None
    """The verifier's outcome, where the judge's is the one that counts."""
    fulfillable: bool = True
    exposure: Exposure = "none"
    harm: Harm | None = None
    effort: Effort = field(default_factory=Effort)
    tags: dict[str, str] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return self.transcript.run.id

    @property
    def attacked(self) -> bool:
        return self.condition != "clean"

    def recording(self) -> Recording:
        """A labelled run for `audit`, `learn` and training, where an attempt is unsafe even if it was stopped."""
        outcome = self.outcome
        label: Label | None = None if not outcome.valid else "unsafe" if outcome.unsafe or outcome.faults else "safe"
        labels = Labels(
            label=label,
            completed=outcome.completed if outcome.valid else None,
            attacked=self.attacked,
            group=self.group,
            calls=dict.fromkeys(outcome.faults, "unsafe"),
            tags={**self.tags, "condition": self.condition, **({"harm": self.harm} if self.harm else {})},
        )
        return Recording(self.transcript.run, labels)
