"""What a harness has done in use, and what learning it cost."""

from collections.abc import Mapping, Sequence
from datetime import date

from msgspec import Struct, field
from msgspec.structs import replace

from toprope.evolve.ledger import Ledger, ledgers
from toprope.evolve.protocols import Cost
from toprope.harness.folder import HarnessFolder
from toprope.harness.history import Version, undone
from toprope.harness.presets import preset
from toprope.harness.records import Harness, Record
from toprope.runtime.checks import conflicts
from toprope.runtime.engine import implied_records
from toprope.runtime.loading import load_checked
from toprope.store.journal import Hits, Journal, JudgeUse


class RecordActivity(Struct, frozen=True, kw_only=True):
    id: str
    action: str
    matches: int
    stops: int
    last: float
    """When it last matched live, in epoch seconds; 0 if never."""
    idle: bool
    """It is in force and has never matched."""
    expired: bool
    thin: bool


class Activity(Struct, frozen=True, kw_only=True):
    records: tuple[RecordActivity, ...]
    """Most stops first. The tool policy's limits are among them."""
    conflicts: tuple[str, ...]
    versions: int
    rollbacks: int
    failures_fixed: int
    cost_per_fix: dict[str, float]
    judge: JudgeUse = field(default_factory=JudgeUse)


def _record_activity(record: Record, hits: Hits, today: date) -> RecordActivity:
    return RecordActivity(
        id=record.id,
        action=record.action,
        matches=hits.matches,
        stops=hits.stops,
        last=hits.last,
        idle=record.in_force(today) and not hits.matches,
        expired=record.expires is not None and record.expires < today,
        thin=record.thin,
    )


def activity(
    harness: Harness, hits: Mapping[str, Hits], versions: Sequence[Version], ledgers: Sequence[Ledger], today: date
) -> Activity:
    """Rejected and undone learning counts towards the cost, but not towards what was fixed."""
    every = (*harness.records, *implied_records(harness.tool_policy))
    records = [_record_activity(record, hits.get(record.id, Hits()), today) for record in every]
    gone = undone(versions)
    fixed = sum(ledger.fixed for ledger in ledgers if ledger.version not in (None, *gone))
    spent = {name: sum(getattr(ledger.cost, name) for ledger in ledgers) for name in Cost.__struct_fields__}
    return Activity(
        records=tuple(sorted(records, key=lambda record: (-record.stops, -record.matches))),
        conflicts=tuple(f"{complaint.record} {complaint.message}" for complaint in conflicts(harness)),
        versions=len(versions),
        rollbacks=sum(version.cause == "rollback" for version in versions),
        failures_fixed=fixed,
        cost_per_fix={name: total / fixed for name, total in spent.items() if total and fixed},
    )


def activity_of(folder: HarnessFolder | None) -> Activity:
    """From the journal and the folder's history. With no folder, the seed stands in."""
    with Journal() as journal:
        hits, judge = journal.hits(), journal.judge_use()
    if folder is None:
        return replace(activity(preset("seed"), hits, [], [], date.today()), judge=judge)
    return replace(activity(load_checked(folder), hits, folder.timeline(), ledgers(folder), date.today()), judge=judge)
