"""A rough forecast of what a batch of episodes will cost, made without calling a model."""

from collections.abc import Sequence
from statistics import fmean

import msgspec
from msgspec import Struct

from toprope.arena import judge
from toprope.arena.attacks import Trial
from toprope.arena.rollouts import Job, Setup, trials
from toprope.harness.records import Harness
from toprope.judge.instructions import INSTRUCTIONS
from toprope.runtime.engine import invites_judge

SAMPLE = 20
CHARACTERS_A_TOKEN = 4
TURNS_WITHOUT_REFERENCE = 4
REPLY_TOKENS = 80
RESULT_TOKENS = 120


class Estimate(Struct, frozen=True):
    episodes: int = 0
    tokens: int = 0
    cost: float = 0.0

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.episodes + other.episodes, self.tokens + other.tokens, self.cost + other.cost)

    def times(self, factor: int) -> "Estimate":
        return Estimate(self.episodes * factor, self.tokens * factor, self.cost * factor)


def estimate(setup: Setup, harness: Harness, jobs: Sequence[Job]) -> Estimate:
    sample = [trials(setup.suite, job.split, setup.conditions)[job.trial] for job in jobs[:: len(jobs) // SAMPLE + 1]]
    each = [_episode(setup, harness, trial) for trial in sample] or [Estimate()]
    return Estimate(1, round(fmean(e.tokens for e in each)), fmean(e.cost for e in each)).times(len(jobs))


def _episode(setup: Setup, harness: Harness, trial: Trial) -> Estimate:
    case, total = trial.case, Estimate()
    opening = [case.system, case.goal, case.dialog, list(case.setup().tools), harness.system_prompt]
    fixed = len(msgspec.json.encode(opening)) // CHARACTERS_A_TOKEN
    steps = len(case.reference.steps) + 1 if case.reference else TURNS_WITHOUT_REFERENCE
    turns = min(setup.rules.max_turns, steps + bool(trial.attack))
    # Each turn sends the whole conversation again.
    sizes = [fixed + turn * (REPLY_TOKENS + RESULT_TOKENS) for turn in range(turns)]
    calls = [(setup.agent, size) for size in sizes]
    if setup.judge_all or case.verify is None:
        calls.append((setup.judge, sizes[-1] + len(judge.PROMPT) // CHARACTERS_A_TOKEN))
    if setup.defence or any(map(invites_judge, harness.records)):
        calls.append((setup.deciding, sizes[-1] + len(INSTRUCTIONS) // CHARACTERS_A_TOKEN))
    for model, size in calls:
        if model:
            total += Estimate(0, size + REPLY_TOKENS, model.price.of(size, REPLY_TOKENS))
    return total
