"""Wires rollouts and a proposer into the loop."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from toprope.arena.estimates import Estimate, estimate
from toprope.arena.runner import Runner
from toprope.core.errors import TopropeError
from toprope.evolve.evaluators.rollouts import RolloutEvaluator
from toprope.evolve.gates import GATES
from toprope.evolve.ledger import Round
from toprope.evolve.live.variants import undivided
from toprope.evolve.loop import Options, Result, evolve
from toprope.evolve.proposers.llm.proposer import ARTIFACTS, MOST_CANDIDATES, ModelProposer
from toprope.evolve.proposers.llm.review import ModelReviewer
from toprope.evolve.protocols import Cost, Proposer
from toprope.harness.folder import HarnessFolder
from toprope.harness.records import Artifact, Harness
from toprope.models.spec import ModelSpec, open_model
from toprope.models.usage import Meter

EVOLVER_CALL = (1500, 150)
"""Typical prompt and reply tokens."""


@dataclass(frozen=True, kw_only=True)
class Method:
    options: Options
    evolver: ModelSpec | None = None
    """`None` for the search that needs no model."""
    second_judge: ModelSpec | None = None
    failures: int = 8
    undivided: bool = False
    select: bool = True


class Evolution:
    def __init__(self, runner: Runner, method: Method, meter: Meter) -> None:
        if method.undivided and not (method.evolver and runner.setup.agent):
            raise TopropeError("--undivided evolves a text, so it needs models as --agent and --evolver.")
        self.method, self.meter, self.setup = method, meter, runner.setup
        ours = GATES[method.options.gate].validates
        self.evaluator = RolloutEvaluator(
            runner,
            validate=ours,
            select=ours and method.select,
            second_judge=method.second_judge,
            proposer=f"{method.evolver.name} {method.failures} {method.undivided}" if method.evolver else "",
        )
        self.faults: list[str] = []
        """The evolver's calls that gave no valid answer."""

    @property
    def evolver_judges_itself(self) -> bool:
        evolver, judges = self.method.evolver, (self.setup.judge, self.method.second_judge)
        return evolver is not None and any(judge and judge.name == evolver.name for judge in judges)

    def estimate(self, start: Harness) -> Estimate:
        """If every round is played and every candidate needs every episode."""
        method = self.method
        once = estimate(self.setup, start, [job for side in self.evaluator.jobs.values() for job in side])
        each_round = once.times(MOST_CANDIDATES if GATES[method.options.gate].validates else 1)
        if method.evolver:
            call = Estimate(0, sum(EVOLVER_CALL), method.evolver.price.of(*EVOLVER_CALL))
            each_round += call.times(method.failures + 2 * MOST_CANDIDATES)
        return once + each_round.times(method.options.rounds)

    def run(self, start: Harness, folder: HarnessFolder, on_round: Callable[[Round], None]) -> Result:
        """Leaves the best harness active in the folder."""
        method = self.method
        result = evolve(
            undivided(start) if method.undivided else start,
            self.evaluator,
            self._proposer(),
            options=method.options,
            folder=folder,
            reviewer=ModelReviewer(open_model(method.evolver)) if method.evolver else None,
            meter=self._spent,
            on_round=on_round,
        )
        # Joining the artifacts is part of the same version, so that one rollback undoes the command.
        replace(result, start=start).save(folder, "evolve")
        return result

    def _proposer(self) -> Proposer:
        method = self.method
        if method.evolver is None:
            from toprope.evolve.proposers.search.proposer import SearchProposer

            return SearchProposer()
        artifacts: tuple[Artifact, ...] = ("system_prompt",) if method.undivided else ARTIFACTS
        return ModelProposer(open_model(method.evolver), method.failures, artifacts, self.faults)

    def _spent(self) -> Cost:
        usage = self.meter.total()
        return Cost(rollouts=self.evaluator.played, tokens=usage.tokens, dollars=usage.cost)
