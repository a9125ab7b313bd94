"""A candidate that decides beside the active harness without enforcing, until it is promoted or dropped."""

import msgspec

from toprope.core.errors import HarnessError
from toprope.core.files import write_atomic
from toprope.harness.folder import FORMAT, HarnessFolder
from toprope.harness.history import Staged, Version
from toprope.harness.records import Harness


def stage(
    folder: HarnessFolder,
    candidate: Harness,
    *,
    base: Harness,
    summary: str = "",
    evidence: tuple[str, ...] = (),
    ledger: int = 0,
    replace: bool = False,
) -> None:
    """Put a candidate in shadow. Another that is there stays, unless `replace` is set."""
    entry = Staged(format=FORMAT, base=base, candidate=candidate, summary=summary, evidence=evidence, ledger=ledger)
    with folder.locked():
        active = folder.load()
        if entry.over(active) == active:
            raise HarnessError("the active harness already has these changes, so there is nothing to try in shadow.")
        earlier = None if replace else staged(folder)
        if earlier and earlier.over(active) != entry.over(active):
            raise HarnessError(
                f"another candidate is in shadow ({earlier.summary or 'no summary'}). Make it active with "
                "`toprope promote`, discard it with `toprope shadow --drop`, or repeat this with --replace."
            )
        write_atomic(folder.shadow_file, msgspec.json.encode(entry))


def staged(folder: HarnessFolder) -> Staged | None:
    """`None` too once the active harness has all the candidate's changes."""
    entry = folder.staged()
    return entry if entry and entry.over(active := folder.load()) != active else None


def candidate(folder: HarnessFolder) -> Harness | None:
    """The active harness with the staged changes."""
    entry = staged(folder)
    return entry.over(folder.load()) if entry else None


def stamp(folder: HarnessFolder) -> tuple[int, int] | None:
    """Changes whenever the staged candidate does."""
    try:
        status = folder.shadow_file.stat()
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
    folder.shadow_file.unlink(missing_ok=True)
