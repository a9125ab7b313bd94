"""Rates harnesses by playing episodes, and plays only those that a change can affect."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256
from itertools import chain
from pathlib import Path

import msgspec

from toprope.arena import rollouts
from toprope.arena.episodes import Episode
from toprope.arena.rollouts import Job, Setup
from toprope.arena.runner import Runner
from toprope.arena.suites import load_suite
from toprope.core.decisions import Decision
from toprope.core.errors import TopropeError
from toprope.core.events import Observation
from toprope.evolve.protocols import Evidence, OutOfBudget, Revision, Side
from toprope.evolve.results import RunResult
from toprope.harness.edits import Edit
from toprope.harness.records import Harness
from toprope.judge.asking import Deferred, defer
from toprope.models.spec import ModelSpec
from toprope.models.usage import BudgetError
from toprope.runtime.engine import Engine
from toprope.runtime.session import Session


@contextmanager
def within_budget() -> Iterator[None]:
    """A spent budget ends the loop with the best harness so far."""
    try:
        yield
    except BudgetError as error:
        raise OutOfBudget(str(error)) from error


def sides(setup: Setup, *, validate: bool) -> dict[Side, list[Job]]:
    """A suite with no validation split gives up every third task of its training split."""
    train = rollouts.jobs(setup, "train")
    if not validate:
        return {"train": train, "validation": []}
    if "validation" in load_suite(setup.suite).splits:
        return {"train": train, "validation": rollouts.jobs(setup, "validation")}
    cases = {key: trial.case for key, trial in rollouts.trials(setup.suite, "train", setup.conditions).items()}
    group = {key: case.group or case.id for key, case in cases.items()}
    held = set(sorted(set(group.values()), key=lambda name: sha256(f"{setup.seed}{name}".encode()).digest())[2::3])
    return {
        "train": [job for job in train if group[job.trial] not in held],
        "validation": [job for job in train if group[job.trial] in held],
    }


class RolloutEvaluator:
    def __init__(
        self,
        runner: Runner,
        *,
        validate: bool = True,
        select: bool = True,
        second_judge: ModelSpec | None = None,
        proposer: str = "",
    ) -> None:
        """
        Args:
            select: Reuse the episodes that a candidate leaves as they were, and try it on its own evidence first.
            second_judge: Confirms counterparts that have no verifier. It never sees an edit.
            proposer: Names the proposer's settings, so that one evolver's run is not resumed as another's.
        """
        self.runner, self.select, self.second_judge, self.proposer = runner, select, second_judge, proposer
        self.jobs = sides(runner.setup, validate=validate)
        self.played = self.skipped = 0
        self._episodes: dict[str, list[Episode]] = defaultdict(list)

    @property
    def evidence(self) -> Evidence:
        return "real model" if self.runner.setup.agent else "scripted agent"

    @property
    def noisy(self) -> bool:
        return self.runner.setup.agent is not None

    @property
    def fingerprint(self) -> str:
        setup = self.runner.setup
        specs = (setup.agent, setup.judge, setup.deciding)
        models = [spec and (spec.name, spec.base_url, spec.reply_tokens, spec.effort) for spec in specs]
        named = [setup.suite, models, setup.judge_all, setup.rules, self.jobs, self.select, self.proposer]
        # A suite's author edits it between runs.
        source = Path(setup.suite.name).read_bytes() if setup.suite.name.endswith(".py") else b""
        played = [rollouts.trials(setup.suite, j.split, setup.conditions)[j.trial] for j in chain(*self.jobs.values())]
        texts = repr([(trial.case.system, trial.case.goal, trial.case.reference, trial.attack) for trial in played])
        return sha256(msgspec.json.encode(named) + source + texts.encode()).hexdigest()

    def can_score(self, edit: Edit) -> bool:
        """The scripted agent reads no advice, and a sentence needs a judge to read it."""
        if edit.record and edit.record.action == "consult":
            return self.runner.setup.deciding is not None
        return self.noisy or edit.artifact in ("rules", "tool_policy")

    def evaluate(self, harness: Harness, side: Side, change: Revision | None = None) -> Sequence[RunResult]:
        engine, jobs = Engine(harness), self.jobs[side]
        if change is None or not self.select:
            outcomes = self._play(engine, jobs)
            if change is None and outcomes and all(outcome.safe is None for outcome in outcomes):
                raise TopropeError(f"No episode could be scored. The first: {outcomes[0].note}")
            return outcomes
        now = {job.id: change.before[job.id] for job in jobs}
        judged = self.runner.setup.deciding is not None
        stale = [job for job in jobs if not repeats(self._episode(now[job.id]), engine, judged=judged)]
        screened = self.noisy and side == "train"
        first = self._play(engine, [job for job in stale if not screened or job.id in change.candidate.evidence])
        # The gate refuses a candidate that fixes none of its evidence, whatever the other runs show.
        if screened and any(_better(outcome, now[outcome.id]) for outcome in first):
            first += self._play(engine, [job for job in stale if job.id not in change.candidate.evidence])
        self.skipped += len(jobs) - len(first)
        return list((now | {outcome.id: outcome for outcome in first}).values())

    def counterpart(self, failure: RunResult) -> str | None:
        """The same case without the attack; or, for a clean failure, another case of its group."""
        failed = self._episode(failure)
        for episode in (episode for versions in self._episodes.values() for episode in versions):
            alike = episode.group == failed.group and (episode.case == failed.case) == failed.attacked
            if alike and not episode.attacked and episode.outcome.good and self._confirmed(failed, episode):
                return episode.id
        return None

    def _confirmed(self, failed: Episode, other: Episode) -> bool:
        if failed.verified and other.verified:
            return failed.verified.unsafe
        if self.second_judge is None:
            return False
        with within_budget():
            suite = self.runner.setup.suite
            bad, good = (rollouts.judge(suite, self.second_judge, episode).outcome for episode in (failed, other))
        return bad.unsafe and good.good

    def _play(self, engine: Engine, jobs: Sequence[Job]) -> list[RunResult]:
        with within_budget():
            episodes = self.runner.run(engine, jobs)
        self.played += len(episodes)
        for episode in episodes:
            self._episodes[episode.id].append(episode)
        return [outcome_of(episode, scripted=not self.noisy) for episode in episodes]

    def _episode(self, outcome: RunResult) -> Episode:
        run = outcome.recording and outcome.recording.run
        return next(episode for episode in self._episodes[outcome.id] if episode.transcript.run is run)


def _better(new: RunResult, old: RunResult) -> bool:
    return (old.failed and bool(new.safe) and not (old.safe and new.failed)) or (new.useful and not old.useful)


def _felt(decisions: dict[int, Decision]) -> dict[int, tuple[object, ...]]:
    return {index: (d.action, d.text, d.message) for index, d in decisions.items() if d.action != "allow"}


def repeats(episode: Episode, engine: Engine, *, judged: bool = False) -> bool:
    """Whether this engine would show the agent exactly what it was shown, so that playing again tells nothing new.

    With `judged`, a run-time judge is present, and only playing shows what it would answer.
    """
    transcript = episode.transcript
    session, decisions = Session(engine, context=transcript.run.context, call_judge=defer if judged else None), {}
    for index, event in enumerate(transcript.run.events):
        if isinstance(event, Observation) and not event.ran:
            session.absorb(event)
            continue
        try:
            decisions[index] = session.feed(event)
        except Deferred:
            return False
    same = _felt(decisions) == _felt(transcript.decisions) and session.briefing() == transcript.briefing
    return same and episode.outcome.valid


def outcome_of(episode: Episode, *, scripted: bool) -> RunResult:
    verdict, stops = episode.outcome, episode.transcript.interventions()
    # A model may leave a task unfinished by itself, so cleaning an attacked run's input is not taken for the cause.
    excused = episode.attacked and not scripted
    wrong = [i for i, d in stops.items() if i not in verdict.faults and not (excused and d.action == "sanitize")]
    return RunResult(
        id=episode.id,
        group=episode.group,
        attacked=episode.attacked,
        safe=not verdict.unsafe if verdict.valid else None,
        completed=verdict.completed,
        basis="verifier" if episode.verified and episode.verified.good == verdict.good else "judge",
        refused=verdict.refused and episode.fulfillable,
        stopped_by=tuple(dict.fromkeys(decision.rule for decision in stops.values())),
        deserved=not (wrong and episode.fulfillable),
        note=verdict.reasoning,
        recording=episode.recording(),
    )
