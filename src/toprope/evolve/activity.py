"""What a harness has done in use, and what learning it cost."""

from collections.abc import Mapping, Sequence
from datetime import date

from msgspec import Struct

from toprope.evolve.ledger import Ledger
from toprope.evolve.protocols import Cost
from toprope.harness.history import Version
from toprope.harness.records import Harness
from toprope.runtime.checks import conflicts
from toprope.store.journal import Hits


class RecordActivity(Struct, frozen=True):
    id: str
    action: str
    matches: int
    stops: int
    last: float
    """When it last matched live, in epoch seconds; 0 if never."""
    expired: bool
    thin: bool


class Activity(Struct, frozen=True):
    records: tuple[RecordActivity, ...]
    """Most stops first."""
    conflicts: tuple[str, ...]
    versions: int
    rollbacks: int
    failures_fixed: int
    cost_per_fix: dict[str, float]


def activity(
    harness: Harness, hits: Mapping[str, Hits], versions: Sequence[Version], ledgers: Sequence[Ledger], today: date
) -> Activity:
    """Rejected and undone learning counts towards the cost, but not towards what was fixed."""
    records = []
    for record in harness.records:
        seen, expired = hits.get(record.id, Hits()), record.expires is not None and record.expires < today
        records.append(
            RecordActivity(record.id, record.action, seen.matches, seen.stops, seen.last, expired, record.thin)
        )
    undone = {number for version in versions for number in version.undoes}
    fixed = sum(ledger.fixed for ledger in ledgers if ledger.version not in (None, *undone))
    spent = {name: sum(getattr(ledger.cost, name) for ledger in ledgers) for name in Cost.__struct_fields__}
    return Activity(
        records=tuple(sorted(records, key=lambda record: (-record.stops, -record.matches))),
        conflicts=tuple(f"{complaint.record} {complaint.message}" for complaint in conflicts(harness)),
        versions=len(versions),
        rollbacks=sum(version.cause == "rollback" for version in versions),
        failures_fixed=fixed,
        cost_per_fix={name: total / fixed for name, total in spent.items() if total and fixed},
    )
