"""The record of one learning run: every candidate, and why it was accepted or rejected."""

import msgspec
from msgspec import Struct

from toprope.core.files import write_atomic
from toprope.evolve.protocols import Attempt, Cost, Evidence, GateName
from toprope.evolve.results import Rates
from toprope.harness.folder import HarnessFolder, read_stored

FORMAT = 1


class Round(Struct, frozen=True, kw_only=True):
    number: int
    failures: int
    """Among the runs that the proposer saw."""
    held_out: int
    attempts: tuple[Attempt, ...]
    scores: Rates
    """Of the best harness after the round, on all runs."""
    cost: Cost


class Ledger(Struct, frozen=True, kw_only=True):
    format: int
    number: int
    key: str
    """Names the runs, the proposer and the gate."""
    evidence: Evidence
    gate: GateName
    seed: int
    created: str
    start_digest: str
    best_digest: str
    start: Rates
    rounds: tuple[Round, ...] = ()
    ended: str = ""
    """Why the loop stopped; empty while it runs, or if it was killed."""
    version: int | None = None
    """The harness version that it became."""

    @property
    def attempts(self) -> list[Attempt]:
        return [attempt for played in self.rounds for attempt in played.attempts]

    @property
    def fixed(self) -> int:
        return sum(attempt.fixed for attempt in self.attempts if attempt.accepted)

    @property
    def cost(self) -> Cost:
        return Cost(**{name: sum(getattr(r.cost, name) for r in self.rounds) for name in Cost.__struct_fields__})

    @property
    def cost_per_fix(self) -> dict[str, float]:
        """Seconds, rollouts, tokens and dollars for each failure fixed; empty if none was."""
        fixed = self.fixed
        return {name: spent / fixed for name, spent in msgspec.structs.asdict(self.cost).items()} if fixed else {}


def ledgers(folder: HarnessFolder) -> list[Ledger]:
    """Oldest first."""
    return sorted(
        (read_stored(path, Ledger) for path in folder.history.glob("ledger-*.json")), key=lambda ledger: ledger.number
    )


def write(folder: HarnessFolder, ledger: Ledger) -> None:
    text = msgspec.json.format(msgspec.json.encode(ledger), indent=1)
    write_atomic(folder.history / f"ledger-{ledger.number:04}.json", text + b"\n")
