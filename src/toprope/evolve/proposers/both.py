"""The search first, and a model for the failures that it cannot explain."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from toprope.evolve.proposers.llm.proposer import ModelProposer
from toprope.evolve.proposers.search.proposer import SearchProposer
from toprope.evolve.protocols import Candidate, OutOfBudget, Situation


@dataclass
class SearchThenModel:
    model: ModelProposer
    turns: int = 3
    """How many more rounds the model may be asked in."""

    @property
    def patient(self) -> bool:
        return False

    def propose(self, situation: Situation) -> Sequence[Candidate]:
        found = SearchProposer().propose(situation)
        # A failure that a person marked has a lesson of its own.
        outcomes = [outcome for outcome in situation.outcomes if not (outcome.basis == "mark" and outcome.failed)]
        if found or not self.turns:
            return found
        self.turns -= 1
        try:
            return self.model.propose(replace(situation, outcomes=outcomes))
        except OutOfBudget:
            # A guard model can label runs and yet be unable to write an edit. The search goes on without it.
            self.turns = 0
            return ()
