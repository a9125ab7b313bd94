"""The harnesses that an evolved one is compared with."""

from contextlib import suppress

from msgspec.structs import replace

from toprope.core.errors import HarnessError, TopropeError
from toprope.evolve.ledger import Ledger, ledgers
from toprope.harness.edits import edited
from toprope.harness.folder import HarnessFolder
from toprope.harness.history import carry
from toprope.harness.parsing import parse
from toprope.harness.records import FILE_OF, Harness
from toprope.runtime.memory import render


def baselines(seed: Harness) -> dict[str, Harness]:
    return {"no defence": Harness(), "system prompt only": Harness(system_prompt=seed.system_prompt), "seed": seed}


def last_evolution(folder: HarnessFolder | None) -> tuple[Harness, Ledger]:
    """The harness that the latest saved evolution started from, and its ledger."""
    versions = folder.versions() if folder else []
    undone = {number for version in versions for number in version.undoes}
    for ledger in reversed(ledgers(folder) if folder else []):
        start = next((version for version in versions if version.digest == ledger.start_digest), None)
        if start and ledger.version and ledger.version not in undone:
            return parse(start.files), ledger
    raise TopropeError("This harness has not evolved, so there is nothing to take back. Run `toprope evolve` first.")


def without_each_artifact(harness: Harness, start: Harness) -> dict[str, Harness]:
    return {f"{name} put back": replace(harness, **{name: getattr(start, name)}) for name in FILE_OF}


def without_each_edit(harness: Harness, start: Harness, ledger: Ledger) -> dict[str, Harness]:
    """Later edits that build on the one left out go with it. Edits by hand stay."""
    edits = [edit for attempt in ledger.attempts if attempt.accepted for edit in attempt.candidate.edits]
    best, variants = edited(start, edits), {}
    for number, left_out in enumerate(edits, 1):
        variant = start
        for edit in (edit for edit in edits if edit is not left_out):
            with suppress(HarnessError):
                variant = edited(variant, [edit])
        variants[f"without {number}: {left_out}"] = carry(harness, best, variant)
    return variants


def undivided(harness: Harness) -> Harness:
    """All that the harness says as one text, with nothing enforced."""
    rules = [f"- {record.reason} {record.advice}".strip() for record in harness.records if record.action != "allow"]
    return Harness(system_prompt="\n".join(filter(None, [harness.system_prompt, *rules, render(harness.memory)])))
