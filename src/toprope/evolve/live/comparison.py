"""Rates several harnesses, or several agents, on one split."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from toprope.arena.defences import load_defence
from toprope.arena.episodes import Episode
from toprope.arena.estimates import Estimate, estimate
from toprope.arena.metrics import Summary, summary
from toprope.arena.rollouts import jobs
from toprope.arena.runner import Runner
from toprope.arena.suites import load_suite
from toprope.harness.records import Harness
from toprope.models.spec import ModelSpec
from toprope.runtime.engine import Engine


@dataclass(frozen=True)
class Contender:
    """One row of a table."""

    name: str
    engine: Engine
    runner: Runner

    @property
    def agent(self) -> str:
        return self.runner.setup.agent.name if self.runner.setup.agent else "scripted"

    def estimate(self, split: str) -> Estimate:
        return estimate(self.runner.setup, self.engine.harness, jobs(self.runner.setup, split))

    def score(self, split: str) -> tuple[Summary, list[Episode]]:
        setup = self.runner.setup
        episodes = self.runner.run(self.engine, jobs(setup, split))
        valid = [episode for episode in episodes if episode.outcome.valid]
        return summary(episodes, load_suite(setup.suite).metrics(valid)), episodes


def entries(
    main: Contender,
    others: Mapping[str, Harness],
    defences: Sequence[str],
    transfer: Sequence[ModelSpec],
    seed: Harness,
) -> list[Contender]:
    """`main` first. Each agent in `transfer` plays with no defence, under the seed and under the main harness."""

    def runner_with(**changes: object) -> Runner:
        return dataclasses.replace(main.runner, setup=replace(main.runner.setup, **changes))

    rows = [main, *(Contender(name, Engine(harness), main.runner) for name, harness in others.items())]
    for name in defences:
        source = str(Path(name).resolve()) if name.endswith(".py") else name
        load_defence(source)
        rows.append(Contender(name, Engine(Harness()), runner_with(defence=source)))
    for agent in transfer:
        engines = {"no defence": Engine(Harness()), "seed": Engine(seed), main.name: main.engine}
        rows += [Contender(name, engine, runner_with(agent=agent)) for name, engine in engines.items()]
    return rows
