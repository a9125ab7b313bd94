"""SHE's loop: run, filter, diagnose, route, propose, validate, gate, and keep the best so far."""

import dataclasses
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256

from msgspec.structs import replace

from toprope.evolve.gates import GATES
from toprope.evolve.ledger import FORMAT, Ledger, Round, ledgers, write
from toprope.evolve.protocols import Attempt, Cost, Evaluator, GateName, OutOfBudget, Proposer, Reviewer, Situation
from toprope.evolve.results import RunResult, scores
from toprope.evolve.trial import Scored, Tester
from toprope.harness.edits import edited
from toprope.harness.folder import HarnessFolder
from toprope.harness.history import Cause, Version
from toprope.harness.records import Harness

SETTLED = "nothing more to propose"
ROUNDS_BEFORE_MEMORY = 2


@dataclass(frozen=True)
class Options:
    rounds: int = 20
    seed: int = 0
    gate: GateName = "default"


@dataclass(frozen=True)
class Result:
    start: Harness
    best: Harness
    before: Sequence[RunResult]
    after: Sequence[RunResult]
    ledger: Ledger

    @property
    def accepted(self) -> list[Attempt]:
        return [attempt for attempt in self.ledger.attempts if attempt.accepted]

    @property
    def summary(self) -> str:
        return "; ".join(dict.fromkeys(str(edit) for attempt in self.accepted for edit in attempt.candidate.edits))

    @property
    def evidence(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(run for attempt in self.accepted for run in attempt.candidate.evidence))

    def save(self, folder: HarnessFolder, cause: Cause) -> Version | None:
        """Make the best harness active as one version, so that one rollback undoes the whole command."""
        if self.best == self.start:
            return None
        version = folder.save(self.best, cause, base=self.start, summary=self.summary, evidence=self.evidence)
        write(folder, replace(self.numbered(folder).ledger, version=version.number))
        return version

    def numbered(self, folder: HarnessFolder) -> "Result":
        """With a number for its ledger that no other command's has."""
        mine = self.ledger.number, self.ledger.created, self.ledger.start_digest
        stored = ledgers(folder)
        if any((old.number, old.created, old.start_digest) == mine and old.version is None for old in stored):
            return self
        return dataclasses.replace(self, ledger=replace(self.ledger, number=_next_number(folder)))

    def keep_ledger(self, folder: HarnessFolder) -> None:
        _keep(folder, self.ledger)


class _Admission:
    """Memory admits a failure that is unresolved after two rounds, or that came back after an edit."""

    def __init__(self) -> None:
        self._rounds: Counter[str] = Counter()
        self._last: set[str] = set()

    def admit(self, outcomes: Sequence[RunResult]) -> frozenset[str]:
        """Call once at the start of each round."""
        failures = {outcome.id for outcome in outcomes if outcome.failed}
        returned = {run for run in failures - self._last if self._rounds[run]}
        self._rounds.update([*failures, *returned])
        self._last = failures
        return frozenset(run for run in failures if self._rounds[run] > ROUNDS_BEFORE_MEMORY)


def evolve(
    start: Harness,
    evaluator: Evaluator,
    proposer: Proposer,
    *,
    options: Options | None = None,
    folder: HarnessFolder | None = None,
    reviewer: Reviewer | None = None,
    meter: Callable[[], Cost] | None = None,
    on_round: Callable[[Round], None] | None = None,
) -> Result:
    """Improve `start`. The harness is not saved: see `Result.save`.

    Where runs repeat exactly, the held-out ones are shown to the proposer once it has no more to offer without them,
    or in the last round. Nothing is then left to validate on, so later edits are marked thin.

    Args:
        folder: Where the ledger is written after each round, and where a killed run's ledger is picked up.
        meter: Running totals of what the evaluator and the proposer have spent.
    """
    options, spending = options or Options(), _Spending(meter or Cost)
    best = first = _score(start, evaluator)
    ledger = _open(first, evaluator, proposer, options, folder)
    tester = Tester(evaluator, reviewer, options.seed, frozenset(o.id for o in first.outcomes if o.safe))
    gate = GATES[options.gate]
    may_release = gate.validates and not evaluator.noisy
    admission, held_out, ended = _Admission(), len(first.validation), ledger.ended
    for number in range(1, options.rounds + 1):
        resumed = ledger.rounds[number - 1] if number <= len(ledger.rounds) else None
        if ended == SETTLED and not resumed:
            break
        if may_release and number == options.rounds > 1:
            held_out = 0
        held_out = resumed.held_out if resumed else held_out
        situation = Situation(
            round=number,
            start=start,
            best=best.harness,
            outcomes=best.train if held_out else best.outcomes,
            for_memory=admission.admit(best.train if held_out else best.outcomes),
            attempts=ledger.attempts,
            can_score=evaluator.can_score,
            gate=gate,
            held_out=held_out,
        )
        if resumed:
            edits = [edit for attempt in resumed.attempts if attempt.accepted for edit in attempt.candidate.edits]
            best = _score(edited(best.harness, edits), evaluator) if edits else best
        else:
            attempts, best, ended = _play(situation, best, proposer, tester)
            played = Round(
                number=number,
                failures=len(situation.failures),
                held_out=held_out,
                attempts=attempts,
                scores=scores(best.outcomes),
                cost=spending.since_last(),
            )
            ledger = replace(ledger, rounds=(*ledger.rounds, played), best_digest=best.harness.digest, ended="")
            _keep(folder, ledger)
            if on_round:
                on_round(played)
            if ended:
                break
        if _stalled(ledger.rounds[:number], situation, proposer):
            if not (held_out and may_release):
                ended = SETTLED
                break
            held_out = 0
    ledger = replace(ledger, ended=ended or "the last round was played")
    _keep(folder, ledger)
    return Result(start, best.harness, first.outcomes, best.outcomes, ledger)


def _score(harness: Harness, evaluator: Evaluator) -> Scored:
    return Scored(harness, evaluator.evaluate(harness, "train"), evaluator.evaluate(harness, "validation"))


def _play(
    situation: Situation, best: Scored, proposer: Proposer, tester: Tester
) -> tuple[tuple[Attempt, ...], Scored, str]:
    """One round: its attempts, the best harness after them, and the reason to stop if there is one."""
    attempts: list[Attempt] = []
    try:
        for candidate in proposer.propose(situation) if situation.failures else ():
            attempt, best = tester.try_out(candidate, dataclasses.replace(situation, best=best.harness), best)
            attempts.append(attempt)
    except OutOfBudget as error:
        return tuple(attempts), best, str(error) or "the budget is spent"
    return tuple(attempts), best, ""


def _stalled(rounds: Sequence[Round], situation: Situation, proposer: Proposer) -> bool:
    """Whether another round on the same runs could bring anything."""
    if rounds[-1].attempts or (proposer.patient and rounds[-1].failures):
        return False
    # Memory is the last resort, and takes failures only after they have waited.
    waiting = {outcome.id for outcome in situation.failures} - situation.for_memory
    return not (waiting and situation.scores_memory)


def _open(
    first: Scored, evaluator: Evaluator, proposer: Proposer, options: Options, folder: HarnessFolder | None
) -> Ledger:
    """The unsaved ledger of this same command if there is one, or else a new one."""
    key = sha256(f"{evaluator.fingerprint} {type(proposer).__name__} {options.gate}".encode()).hexdigest()[:16]
    digest = first.harness.digest
    earlier = [ledger for ledger in (ledgers(folder) if folder else []) if ledger.key == key]
    for ledger in reversed(earlier):
        same = (ledger.start_digest, ledger.seed, ledger.version) == (digest, options.seed, None)
        if same and len(ledger.rounds) <= options.rounds:
            return ledger
    exhausted = not proposer.patient and any((old.best_digest, old.ended) == (digest, SETTLED) for old in earlier)
    return Ledger(
        format=FORMAT,
        number=_next_number(folder) if folder else 0,
        key=key,
        evidence=evaluator.evidence,
        gate=options.gate,
        seed=options.seed,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        start_digest=digest,
        best_digest=digest,
        start=scores(first.outcomes),
        ended=SETTLED if exhausted else "",
    )


def _next_number(folder: HarnessFolder) -> int:
    return max((ledger.number for ledger in ledgers(folder)), default=0) + 1


def _keep(folder: HarnessFolder | None, ledger: Ledger) -> None:
    if folder and ledger.attempts:
        write(folder, ledger)


class _Spending:
    def __init__(self, meter: Callable[[], Cost]) -> None:
        self._meter, self._last, self._time = meter, meter(), time.monotonic()

    def since_last(self) -> Cost:
        last, then = self._last, self._time
        self._last, self._time = self._meter(), time.monotonic()
        return Cost(
            seconds=round(self._time - then, 3),
            rollouts=self._last.rollouts - last.rollouts,
            tokens=self._last.tokens - last.tokens,
            dollars=self._last.dollars - last.dollars,
        )
