"""Rates several harnesses, or several agents, on one split."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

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
class Entry:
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


def entries(main: Entry, others: Mapping[str, Harness], transfer: Sequence[ModelSpec]) -> list[Entry]:
    """`main` first. Each agent in `transfer` plays with no defence and under the main harness."""
    rows = [main, *(Entry(name, Engine(harness), main.runner) for name, harness in others.items())]
    for agent in transfer:
        runner = dataclasses.replace(main.runner, setup=replace(main.runner.setup, agent=agent))
        rows += [Entry("no defence", Engine(Harness()), runner), Entry(main.name, main.engine, runner)]
    return rows
