"""The search first, and a model for the failures that it cannot explain."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from toprope.evolve.proposers.llm.proposer import ModelProposer
from toprope.evolve.proposers.search.proposer import SearchProposer
from toprope.evolve.protocols import Candidate, OutOfBudget, Situation


@dataclass
class SearchThenModel:
    search: SearchProposer
    model: ModelProposer
    turns: int = 3
    """How many more rounds the model may be asked in."""

    @property
    def patient(self) -> bool:
        return False

    def propose(self, situation: Situation) -> Sequence[Candidate]:
        found = self.search.propose(situation)
        # Marks, and false alarms that are too few to search, have lessons of their own.
        taught = {o.id for o in situation.failures if o.basis == "mark" or (o.safe and not self.search.loosens)}
        outcomes = [outcome for outcome in situation.outcomes if outcome.id not in taught]
        if found or not self.turns:
            return found
        self.turns -= 1
        try:
            return self.model.propose(replace(situation, outcomes=outcomes))
        except OutOfBudget:
            # A guard model can label runs and yet be unable to write an edit. The search goes on without it.
            self.turns = 0
            return ()
