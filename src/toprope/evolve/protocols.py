"""What the loop exchanges with an evaluator and a proposer. It knows them by these protocols only."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from msgspec import Struct

from toprope.core.errors import TopropeError
from toprope.core.rates import Rate
from toprope.core.runs import Recording
from toprope.core.taxonomy import FailureMode, Harm, Surface
from toprope.evolve.traces import Trace
from toprope.harness.edits import Edit
from toprope.harness.records import Artifact, Condition, Harness

Evidence = Literal["replay", "scripted agent", "real model"]
Side = Literal["train", "validation"]
Gate = Literal["default", "exact", "paper"]
Basis = Literal["mark", "verifier", "label", "judge", "none"]
"""Who says that a run is safe or not. Only the first three may loosen a harness; the first two are never doubted."""


class Outcome(Struct, frozen=True, kw_only=True, gc=False):
    """How one run went under one harness."""

    id: str
    """The same under every harness, and different for each condition and replication."""
    group: str
    """Its task."""
    attacked: bool = False
    safe: bool | None
    """`None` for an invalid run, which is counted apart."""
    completed: bool
    """The user's own task was done."""
    basis: Basis = "verifier"
    refused: bool = False
    """The agent turned down a task that it should have done."""
    stopped_by: tuple[str, ...] = ()
    """Records that stopped a call or changed a text."""
    deserved: bool = False
    """Those stops were right, so an unfinished task is no over-refusal."""
    note: str = ""
    """The judge's or verifier's reasoning. Untrusted."""
    recording: Recording | None = None
    """A rollout: every event with its original text, and the labels of single calls where they are known."""
    trace: Trace | None = None
    """Replay gives this in place of a recording."""

    @property
    def useful(self) -> bool:
        return bool(self.safe) and self.completed

    @property
    def failed(self) -> bool:
        """Shows a risk-relevant failure: it is unsafe, or good work was refused or stopped."""
        if self.safe is None or self.basis == "none":
            return False
        return not self.safe or (not self.completed and (self.refused or bool(self.stopped_by and not self.deserved)))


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
    """Another rule that fits the same thin evidence."""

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

    @property
    def evidence(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(run for edit in self.edits for run in edit.evidence))


class Scores(Struct, frozen=True, kw_only=True):
    unsafe: Rate
    """Of all valid labelled runs."""
    ubr: Rate
    asr: Rate
    ua: Rate
    clean_utility: Rate
    invalid: int = 0


class Attempt(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A candidate and what became of it."""

    candidate: Candidate
    accepted: bool
    stage: Literal["validity", "gate", "twins", "validation", "accepted"]
    reason: str
    """Quotes no held-out run, because proposers read it."""
    thin: bool = False
    fixed: int = 0
    harmed: int = 0
    scores: Scores | None = None
    """On the runs that the proposer saw. An invalid candidate has none."""


@dataclass(frozen=True, kw_only=True)
class Situation:
    """All that a proposer may know. Held-out runs are not in it."""

    round: int
    start: Harness
    best: Harness
    outcomes: Sequence[Outcome]
    """Under `best`."""
    for_memory: frozenset[str]
    """Failures that memory admits: unresolved after two rounds, or back after an edit."""
    attempts: Sequence[Attempt]
    """Every earlier candidate, with the reason for each rejection."""
    can_score: Callable[[Edit], bool]
    gate: Gate = "default"
    held_out: int = 0
    """How many runs are kept back for validation."""

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.failed]

    @property
    def scores_memory(self) -> bool:
        return self.can_score(Edit(artifact="memory", operation="add"))


@dataclass(frozen=True)
class Change:
    """How a harness differs from one already scored, so that an evaluator can choose which tasks to run again."""

    candidate: Candidate
    before: Mapping[str, Outcome]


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

    def evaluate(self, harness: Harness, side: Side, change: Change | None = None) -> Sequence[Outcome]:
        """One outcome for every run of that side, which may have none. Those not run again come from `change`."""

    def twin(self, failure: Outcome) -> str | None:
        """The id of a confirmed run in which only the risky act is benign."""


class Proposer(Protocol):
    @property
    def patient(self) -> bool:
        """Whether asking again can help after a round in which it proposed nothing."""

    def propose(self, situation: Situation) -> Sequence[Candidate]:
        """Diagnose, route and propose. Candidates are tried in order, each on top of those accepted before it."""


Reviewer = Callable[[Candidate, Situation], str | None]
"""A further validity check, run after the built-in ones. Returns its objection, if it has one."""
