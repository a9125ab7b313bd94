"""Runs batches of episodes on a pool."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from toprope.arena.episodes import Episode
from toprope.arena.pools import LocalPool, Pool
from toprope.arena.rollouts import Job, Setup, judge, needs_judge, play
from toprope.runtime.engine import Engine

Progress = Callable[[Iterable[Episode], int, str], Iterable[Episode]]
"""Passes episodes through, given their number and what is being done."""


@dataclass(frozen=True)
class Runner:
    setup: Setup
    pool: Pool = field(default_factory=LocalPool)
    progress: Progress = lambda episodes, total, label: episodes

    def run(self, engine: Engine, jobs: Sequence[Job]) -> list[Episode]:
        """In the jobs' order. Judging follows all the playing, so that a shared server keeps its prompt prefix."""
        episodes = list(self.progress(self.pool.map(partial(play, self.setup, engine), jobs), len(jobs), "Playing"))
        waiting = [episode for episode in episodes if needs_judge(self.setup, episode)]
        if not (waiting and self.setup.judge):
            return episodes
        scored = self.progress(self.pool.map(partial(judge, self.setup.judge), waiting), len(waiting), "Judging")
        by_id = {episode.id: episode for episode in scored}
        return [by_id.get(episode.id, episode) for episode in episodes]
