"""Harnesses that ship with Toprope: one folder each.

`seed-0.1.0` is the seed of that release, and never changes: what people stored then is told apart from it by
comparison. `own` is how a user's harness starts, with no changes over the seed.
"""

from toprope.harness.marker import EXTENDING, MARKER, copied_from
from toprope.harness.parsing import Files, shipped, shipped_files
from toprope.harness.records import Harness


def preset_files(name: str) -> Files:
    if name == "seed":
        return shipped_files(name) | {MARKER: copied_from(shipped(name).digest)}
    return shipped_files(name) | ({MARKER: EXTENDING} if name == "own" else {})


def preset(name: str) -> Harness:
    return shipped(name)
