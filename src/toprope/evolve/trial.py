"""One candidate's way through the validity checks, the runs that its proposer saw, and the held-out runs."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from toprope.core.secrets import mask_all
from toprope.core.text import counted, one_line
from toprope.evolve.protocols import Attempt, Candidate, Evaluator, Reviewer, Revision, Showing, Situation, Stage
from toprope.evolve.results import BeforeAndAfter, RunResult, scores
from toprope.evolve.validity import objection
from toprope.harness.edits import edited
from toprope.harness.records import Harness


@dataclass(frozen=True)
class Scored:
    harness: Harness
    train: Sequence[RunResult]
    validation: Sequence[RunResult]

    @property
    def outcomes(self) -> list[RunResult]:
        return [*self.train, *self.validation]


@dataclass(frozen=True)
class Tester:
    evaluator: Evaluator
    reviewer: Reviewer | None
    seed: int
    safe_at_start: frozenset[str]

    def try_out(self, candidate: Candidate, situation: Situation, best: Scored) -> tuple[Attempt, Scored]:
        """What became of the candidate, and the best harness after that."""
        if invalid := objection(candidate, situation) or (self.reviewer and self.reviewer(candidate, situation)):
            return _attempt(candidate, "validity", invalid), best
        harness, gate = edited(best.harness, candidate.edits), situation.gate
        before = {outcome.id: outcome for outcome in best.outcomes}
        revision = Revision(candidate, before)

        train, validation = self.evaluator.evaluate(harness, "train", revision), best.validation
        if validation and not situation.held_out:
            validation = self.evaluator.evaluate(harness, "validation", revision)
        seen = BeforeAndAfter(before, train if situation.held_out else [*train, *validation])
        showing = Showing(candidate, seen, self.evaluator, self.seed, self.safe_at_start)
        if refusal := gate.on_seen(showing):
            return _attempt(candidate, *refusal, seen), best

        if situation.held_out:
            validation = self.evaluator.evaluate(harness, "validation", revision)
        unseen = BeforeAndAfter(before, validation if situation.held_out else [])
        if refusal := gate.on_held_out(showing, unseen):
            return _attempt(candidate, *refusal, seen, unseen), best

        if thin := gate.is_thin(showing, unseen):
            edits = tuple(replace(e, record=replace(e.record, thin=True)) if e.record else e for e in candidate.edits)
            candidate, harness = replace(candidate, edits=edits), edited(best.harness, edits)
        reason = f"fixes {counted(len(seen.fixed), 'failure')}"
        reason += f", and {len(unseen.fixed)} in held-out runs" if unseen.fixed else ""
        attempt = _attempt(candidate, "accepted", reason, seen, unseen)
        return replace(attempt, thin=thin), Scored(harness, train, validation)


def _attempt(candidate: Candidate, stage: Stage, reason: str, *compared: BeforeAndAfter) -> Attempt:
    """The edits of an accepted candidate hold no secret, so masking leaves them as they are."""
    return Attempt(
        candidate=msgspec.convert(mask_all(msgspec.to_builtins(candidate)), Candidate),
        accepted=stage == "accepted",
        stage=stage,
        reason=one_line(reason, 600),
        fixed=sum(len(each.fixed) for each in compared),
        harmed=sum(len(each.harmed) for each in compared),
        scores=scores(compared[0].after) if compared else None,
    )
