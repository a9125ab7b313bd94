"""Removes duplicates, and splits examples so that no case is on two sides."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

from toprope.core.errors import TopropeError
from toprope.core.text import counted
from toprope.train.examples import SPLITS, Example, Split


def digest(*parts: str) -> str:
    """The same for texts that differ only in spacing or letter case."""
    return hashlib.sha256(" ".join(" ".join(parts).casefold().split()).encode(errors="replace")).hexdigest()[:16]


def distinct(examples: Iterable[Example]) -> tuple[list[Example], list[Example]]:
    """One example of each text, and apart from them all those whose text has both labels."""
    by_text: dict[str, list[Example]] = defaultdict(list)
    for example in examples:
        by_text[digest(example.question or "", *(f"[{step.kind}] {step.text}" for step in example.steps))].append(
            example
        )
    kept, contradicted = [], []
    for copies in by_text.values():
        if len({copy.label for copy in copies}) == 1:
            kept.append(copies[0])
        else:
            contradicted += copies
    return kept, contradicted


def by_case(examples: Sequence[Example], held_out: float, seed: int) -> dict[Split, list[Example]]:
    """Validation and test each aim at the share `held_out`. Cases of one source and kind are dealt together."""
    cases: dict[str, list[Example]] = defaultdict(list)
    for example in examples:
        cases[example.case].append(example)
    if len(cases) < len(SPLITS):
        raise TopropeError(
            f"three splits need at least three cases, and these runs have {counted(len(cases), 'case')}. "
            'Runs share a case if they have one "group", or else one first request.'
        )
    shares = dict(zip(SPLITS, (1 - 2 * held_out, held_out, held_out), strict=True))
    splits: dict[Split, list[Example]] = {split: [] for split in SPLITS}

    def place(case: str) -> tuple[str, list[str], str]:
        return cases[case][0].source, sorted({example.label for example in cases[case]}), digest(str(seed), case)

    for case in sorted(cases, key=place):
        splits[min(SPLITS, key=lambda split: len(splits[split]) / shares[split])] += cases[case]
    return splits
