"""Runs batches of episodes on a pool."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from toprope.arena.episodes import Episode
from toprope.arena.pools import LocalPool, Pool
from toprope.arena.rollouts import Job, Setup, judge, needs_judge, play
from toprope.core.errors import TopropeError
from toprope.core.text import one_line
from toprope.runtime.engine import Engine

OUTAGE = 40
"""So many invalid episodes in a row mean that an endpoint is down, and the rest are not tried."""

_Job = TypeVar("_Job")
Progress = Callable[[Iterable[Episode], int, str], Iterable[Episode]]
"""Passes episodes through, given their number and what is being done."""


@dataclass(frozen=True)
class Runner:
    setup: Setup
    pool: Pool = field(default_factory=LocalPool)
    progress: Progress = lambda episodes, total, label: episodes

    def run(self, engine: Engine, jobs: Sequence[Job]) -> list[Episode]:
        """In the jobs' order. Judging follows all the playing, so that a shared server keeps its prompt prefix."""
        episodes = self._each(partial(play, self.setup, engine), jobs, "Playing")
        waiting = [episode for episode in episodes if needs_judge(self.setup, episode)]
        if not (waiting and self.setup.judge):
            return episodes
        scored = self._each(partial(judge, self.setup.suite, self.setup.judge), waiting, "Judging")
        by_id = {episode.id: episode for episode in scored}
        return [by_id.get(episode.id, episode) for episode in episodes]

    def _each(self, work: Callable[[_Job], Episode], jobs: Sequence[_Job], label: str) -> list[Episode]:
        episodes, streak = list[Episode](), 0
        with closing(self.pool.map(work, jobs)) as results:
            for episode in self.progress(results, len(jobs), label):
                episodes.append(episode)
                latest = episode.judged or episode.verified
                streak = streak + 1 if latest and not latest.valid else 0
                if latest and streak == OUTAGE:
                    cause = one_line(latest.reasoning, 400)
                    raise TopropeError(f"{OUTAGE} episodes in a row were invalid. Fix this and run it again: {cause}")
        return episodes
