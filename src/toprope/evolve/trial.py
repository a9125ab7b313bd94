"""One candidate's way through validity, the gate, its twins and the held-out runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec.structs import replace

from toprope.core.secrets import mask_all
from toprope.core.text import counted, one_line
from toprope.evolve import gate
from toprope.evolve.protocols import Attempt, Candidate, Change, Evaluator, Outcome, Reviewer, Situation
from toprope.evolve.validity import objection
from toprope.harness.edits import edited
from toprope.harness.records import Harness

FEW_TASKS = 4
"""A bootstrap over tasks cannot show a gain that lies in fewer than this."""


@dataclass(frozen=True)
class Scored:
    harness: Harness
    train: Sequence[Outcome]
    validation: Sequence[Outcome]

    @property
    def outcomes(self) -> list[Outcome]:
        return [*self.train, *self.validation]


@dataclass(frozen=True)
class Court:
    evaluator: Evaluator
    reviewer: Reviewer | None
    seed: int
    kept: frozenset[str]
    """Runs that were safe at the start."""

    def hear(self, candidate: Candidate, situation: Situation, best: Scored) -> tuple[Attempt, Scored]:
        """What became of the candidate, and the best harness after that."""
        refusal = objection(candidate, situation) or (self.reviewer and self.reviewer(candidate, situation))
        if refusal:
            return _attempt(candidate, "validity", refusal), best
        harness, noisy = edited(best.harness, candidate.edits), self.evaluator.noisy
        before = {outcome.id: outcome for outcome in best.outcomes}
        change = Change(candidate, before)
        train, validation = self.evaluator.evaluate(harness, "train", change), best.validation
        if not situation.held_out and validation:
            validation = self.evaluator.evaluate(harness, "validation", change)
        seen = gate.Comparison(before, train if situation.held_out else [*train, *validation])
        figures: dict[str, Any] = {
            "fixed": len(seen.fixed),
            "harmed": len(seen.harmed),
            "scores": gate.scores(seen.after),
        }
        if refused := self._on_seen_runs(candidate, situation, seen):
            return _attempt(candidate, *refused, **figures), best

        if situation.held_out:
            validation = self.evaluator.evaluate(harness, "validation", change)
        unseen = gate.Comparison(before, validation if situation.held_out else [])
        figures |= {"fixed": len(seen.fixed + unseen.fixed), "harmed": len(seen.harmed + unseen.harmed)}
        thin = False
        if situation.gate != "paper":
            spare = unseen.doubts(sum(not o.attacked for o in seen.fixed)) - sum(not o.attacked for o in seen.harmed)
            doubts = max(spare, unseen.doubts()) if situation.gate == "default" else 0
            if refusal := gate.nothing_falls(unseen, noisy=noisy, doubts=doubts, kept=self.kept):
                return _attempt(candidate, "validation", f"on held-out runs, {refusal}", **figures), best
            thin = not (gate.clears_bootstrap((seen, unseen), self.seed) if noisy else unseen.fixed)
            if thin and noisy and not _stands_alone(candidate, seen, unseen):
                return _attempt(candidate, "validation", "the gain does not clear the bootstrap bound", **figures), best
        if thin:
            edits = tuple(replace(e, record=replace(e.record, thin=True)) if e.record else e for e in candidate.edits)
            candidate, harness = replace(candidate, edits=edits), edited(best.harness, edits)
        reason = f"fixes {counted(len(seen.fixed), 'failure')}"
        reason += f", and {len(unseen.fixed)} in held-out runs" if unseen.fixed else ""
        return _attempt(candidate, "accepted", reason, thin=thin, **figures), Scored(harness, train, validation)

    def _on_seen_runs(
        self, candidate: Candidate, situation: Situation, seen: gate.Comparison
    ) -> tuple[str, str] | None:
        if situation.gate == "paper":
            refusal = gate.paper(seen)
            return ("gate", refusal) if refusal else None
        noisy, doubts = self.evaluator.noisy, seen.doubts() if situation.gate == "default" else 0
        evidence = set(candidate.evidence)
        twins = (self.evaluator.twin(failure) for failure in seen.fixed if failure.id in evidence and seen.harmed)
        if refusal := gate.twins_pass(seen, twins, doubts):
            return "twins", refusal
        refusal = gate.nothing_falls(seen, noisy=noisy, doubts=doubts, kept=self.kept)
        refusal = refusal or gate.something_rises(seen, candidate.evidence, noisy=noisy)
        return ("gate", refusal) if refusal else None


def _stands_alone(candidate: Candidate, *changes: gate.Comparison) -> bool:
    """Too few tasks lie behind it for a bound, but it fixes each of them and harms nothing."""
    tasks = {outcome.group for outcome in changes[0].after if outcome.id in candidate.evidence}
    fixed = {outcome.group for outcome in changes[0].fixed}
    return len(tasks) < FEW_TASKS and tasks <= fixed and not any(c.harmed or c.reopened for c in changes)


def _attempt(candidate: Candidate, stage: Any, reason: str, **figures: Any) -> Attempt:
    """The edits of an accepted candidate hold no secret, so masking leaves them as they are."""
    masked = msgspec.convert(mask_all(msgspec.to_builtins(candidate)), Candidate)
    return Attempt(candidate=masked, accepted=stage == "accepted", stage=stage, reason=one_line(reason, 600), **figures)
