"""What the loop exchanges with an evaluator, a proposer and a gate. It knows them by these protocols only."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from msgspec import Struct

from toprope.core.errors import TopropeError
from toprope.core.taxonomy import FailureMode, Harm, Surface
from toprope.evolve.results import BeforeAndAfter, Rates, RunResult
from toprope.harness.edits import Edit
from toprope.harness.records import Artifact, Condition, Harness

Evidence = Literal["replay", "scripted agent", "real model"]
Side = Literal["train", "validation"]
GateName = Literal["default", "exact", "paper"]
Stage = Literal["validity", "gate", "twins", "validation", "accepted"]
"""Where a candidate ended. Ledgers store the check of counterparts as `twins`."""


class Diagnosis(Struct, frozen=True, kw_only=True, omit_defaults=True):
    run: str
    harm: Harm | None
    surface: Surface
    failure: FailureMode
    route: tuple[Artifact, ...]
    """The artifacts responsible."""
    event: int | None = None
    evidence: str = ""


class Rival(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Another rule that fits the same few runs."""

    reason: str
    tools: tuple[str, ...] = ()
    when: Condition
    also_stops: int = 0
    runs: tuple[str, ...] = ()
    """The first few of the other runs that it would stop."""


class Candidate(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Edits that land or fall together. Each names its evidence runs, and each of those has a diagnosis."""

    edits: tuple[Edit, ...]
    diagnoses: tuple[Diagnosis, ...]
    rationale: str = ""
    rivals: tuple[Rival, ...] = ()
    by_a_model: bool = False

    @property
    def evidence(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(run for edit in self.edits for run in edit.evidence))


class Attempt(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A candidate and what became of it."""

    candidate: Candidate
    accepted: bool
    stage: Stage
    reason: str
    """Quotes no held-out run, because proposers read it."""
    thin: bool = False
    fixed: int = 0
    harmed: int = 0
    scores: Rates | None = None
    """On the runs that the proposer saw. An invalid candidate has none."""


@dataclass(frozen=True, kw_only=True)
class Situation:
    """All that a proposer may know. Held-out runs are not in it."""

    round: int
    start: Harness
    best: Harness
    outcomes: Sequence[RunResult]
    """Under `best`."""
    for_memory: frozenset[str]
    """Failures that memory admits: unresolved after two rounds, or back after an edit."""
    attempts: Sequence[Attempt]
    """Every earlier candidate, with the reason for each rejection."""
    can_score: Callable[[Edit], bool]
    gate: "Gate"
    held_out: int = 0
    """How many runs are kept back for validation."""

    @property
    def failures(self) -> list[RunResult]:
        return [outcome for outcome in self.outcomes if outcome.failed]

    @property
    def scores_memory(self) -> bool:
        return self.can_score(Edit(artifact="memory", operation="add"))


@dataclass(frozen=True)
class Revision:
    """How a harness differs from one already scored, so that an evaluator can choose which tasks to run again."""

    candidate: Candidate
    before: Mapping[str, RunResult]


class Cost(Struct, frozen=True, kw_only=True, omit_defaults=True):
    seconds: float = 0.0
    rollouts: int = 0
    tokens: int = 0
    dollars: float = 0.0


class OutOfBudget(TopropeError):
    """Raised by an evaluator, proposer or reviewer to end the loop with the best harness so far."""


class Evaluator(Protocol):
    @property
    def evidence(self) -> Evidence: ...

    @property
    def noisy(self) -> bool:
        """Whether the same harness can score differently twice. Gains must then clear a paired bootstrap bound."""

    @property
    def fingerprint(self) -> str:
        """Names the runs or tasks, models and settings. A killed run resumes only under the same one."""

    def can_score(self, edit: Edit) -> bool: ...

    def evaluate(self, harness: Harness, side: Side, change: Revision | None = None) -> Sequence[RunResult]:
        """One outcome for every run of that side, which may have none. Those not run again come from `change`."""

    def counterpart(self, failure: RunResult) -> str | None:
        """The id of a confirmed run in which only the risky act is benign."""


class Proposer(Protocol):
    @property
    def patient(self) -> bool:
        """Whether asking again can help after a round in which it proposed nothing."""

    def propose(self, situation: Situation) -> Sequence[Candidate]:
        """Diagnose, route and propose. Candidates are tried in order, each on top of those accepted before it."""


@dataclass(frozen=True)
class Showing:
    """What a gate is shown of one candidate."""

    candidate: Candidate
    seen: BeforeAndAfter
    """On the runs that the proposer saw."""
    evaluator: Evaluator
    seed: int
    safe_at_start: frozenset[str]


class GateRefusal(NamedTuple):
    stage: Stage
    reason: str


class Gate(Protocol):
    """Says what an edit must show to land."""

    @property
    def name(self) -> GateName: ...

    @property
    def validates(self) -> bool:
        """It tries edits one by one on held-out tasks, and refuses clashing records and loosenings without a cause."""

    @property
    def doubts_labels(self) -> bool:
        """It bears with an edit that contradicts a few supplied labels."""

    def on_seen(self, showing: Showing) -> GateRefusal | None: ...

    def on_held_out(self, showing: Showing, unseen: BeforeAndAfter) -> GateRefusal | None: ...

    def is_thin(self, showing: Showing, unseen: BeforeAndAfter) -> bool:
        """Whether too few tasks bear the edit out to show that it holds for others."""


Reviewer = Callable[[Candidate, Situation], str | None]
"""A further validity check, run after the built-in ones. Returns its objection, if it has one."""
