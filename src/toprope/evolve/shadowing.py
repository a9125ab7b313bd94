"""Where a shadow candidate has decided otherwise than the active harness, and its promotion."""

from msgspec import Struct
from msgspec.structs import replace

from toprope.core.decisions import STRICTNESS
from toprope.evolve.ledger import ledgers, write
from toprope.harness import shadow
from toprope.harness.folder import HarnessFolder
from toprope.harness.history import Version
from toprope.harness.writing import diff, rewrite
from toprope.store.journal import Entry, Journal


class ShadowReport(Struct, frozen=True, kw_only=True):
    digest: str
    diff: str
    decided: int
    """Live events that this candidate has decided. An edit to the active harness starts the count again."""
    stricter: int
    looser: int
    differing: list[Entry]
    """Oldest first."""


def shadow_report(folder: HarnessFolder) -> ShadowReport | None:
    """`None` if no candidate is in shadow."""
    candidate = shadow.candidate(folder)
    if candidate is None:
        return None
    with Journal() as journal:
        decided, differing = journal.shadowed(candidate.digest)
    stricter = sum(STRICTNESS[e.shadow.action] > STRICTNESS[e.decision.action] for e in differing if e.shadow)
    files = folder.read()
    return ShadowReport(
        digest=candidate.digest,
        diff=diff(files, rewrite(files, candidate)),
        decided=decided,
        stricter=stricter,
        looser=len(differing) - stricter,
        differing=differing,
    )


def promote(folder: HarnessFolder) -> Version:
    """Make the candidate active, and credit the learning run that proposed it with the new version."""
    staged, version = shadow.staged(folder), shadow.promote(folder)
    for ledger in ledgers(folder):
        if staged and ledger.number == staged.ledger:
            write(folder, replace(ledger, version=version.number))
    return version
