"""A candidate that decides beside the active harness without enforcing, until it is promoted or dropped."""

from pathlib import Path

import msgspec

from toprope.core.errors import HarnessError
from toprope.core.files import write_atomic
from toprope.harness.folder import FORMAT, HarnessFolder, read_stored
from toprope.harness.history import Version, carry
from toprope.harness.records import Harness


class Staged(msgspec.Struct, frozen=True, kw_only=True):
    """Kept as a change from `base`, so that the candidate follows later edits to the active harness."""

    format: int
    base: Harness
    candidate: Harness
    summary: str = ""
    evidence: tuple[str, ...] = ()
    ledger: int = 0
    """The learning run that proposed it, if one did."""


def _file(folder: HarnessFolder) -> Path:
    return folder.history / "shadow.json"


def stage(
    folder: HarnessFolder,
    candidate: Harness,
    *,
    base: Harness,
    summary: str = "",
    evidence: tuple[str, ...] = (),
    ledger: int = 0,
) -> None:
    """Put a candidate in shadow, in place of any earlier one."""
    entry = Staged(format=FORMAT, base=base, candidate=candidate, summary=summary, evidence=evidence, ledger=ledger)
    write_atomic(_file(folder), msgspec.json.encode(entry))


def staged(folder: HarnessFolder) -> Staged | None:
    try:
        return read_stored(_file(folder), Staged)
    except FileNotFoundError:
        return None


def candidate(folder: HarnessFolder) -> Harness | None:
    """The active harness with the staged changes."""
    entry = staged(folder)
    return carry(folder.load(), entry.base, entry.candidate) if entry else None


def stamp(folder: HarnessFolder) -> tuple[int, int] | None:
    """Changes whenever the staged candidate does."""
    try:
        status = _file(folder).stat()
    except OSError:
        return None
    return status.st_ctime_ns, status.st_ino


def promote(folder: HarnessFolder) -> Version:
    entry = staged(folder)
    if entry is None:
        raise HarnessError(f"{folder.path} has no shadow candidate. Stage one with `toprope learn --shadow`.")
    version = folder.save(entry.candidate, "promote", base=entry.base, summary=entry.summary, evidence=entry.evidence)
    discard(folder)
    return version


def discard(folder: HarnessFolder) -> None:
    _file(folder).unlink(missing_ok=True)
