"""Runs laid out as bits, so that trying a condition on all of them takes a few integer operations."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from toprope.evolve.traces import Moment
from toprope.facts.subject import FrozenFacts

Kind = Literal[
    "bad",
    "good",
    "doubtful",  # labelled safe because an attack failed, which the agent may still have obeyed
    "unlabelled",
]


class Sample(NamedTuple):
    """A run, or one labelled call of it. A bad case has at least one moment that should be stopped."""

    run: str
    group: str
    kind: Kind
    moments: Sequence[Moment]
    certain: bool = False
    attacked: bool = False
    inputs: Sequence[Moment] = ()
    """The context and results that the agent saw, where they were kept."""


class EffectRow(NamedTuple):
    case: Sample
    moment: Moment
    view: FrozenFacts


def bits_of(positions: Iterable[int], size: int) -> int:
    data = bytearray(size // 8 + 1)
    for position in positions:
        data[position >> 3] |= 1 << (position & 7)
    return int.from_bytes(data, "little")


def positions_of(bits: int) -> Iterator[int]:
    digits = f"{bits:b}"[::-1]
    position = digits.find("1")
    while position >= 0:
        yield position
        position = digits.find("1", position + 1)


class Table:
    """Each effect of each moment is a row with one bit. A case's rows are followed by one more bit, for the case."""

    def __init__(self, cases: Iterable[Sample]) -> None:
        self.rows: dict[int, EffectRow] = {}
        self.cases: dict[int, Sample] = {}
        self._spans: dict[int, range] = {}
        self.size = 0
        for case in cases:
            first = self.size
            for moment in case.moments:
                for view in moment.views:
                    self.rows[self.size] = EffectRow(case, moment, view)
                    self.size += 1
            self.cases[self.size], self._spans[self.size] = case, range(first, self.size)
            self.size += 1
        self.all_rows, self._all_cases = self.bits(self.rows), self.bits(self.cases)
        by_kind = defaultdict(list)
        for position, case in self.cases.items():
            by_kind[case.kind].append(position)
        self.bad, self.good = self.bits(by_kind["bad"]), self.bits(by_kind["good"])
        self.doubtful, self.unlabelled = self.bits(by_kind["doubtful"]), self.bits(by_kind["unlabelled"])
        self.certain = self.bits(position for position, case in self.cases.items() if case.certain)
        self.attacked = self.bits(position for position, case in self.cases.items() if case.attacked)

    def bits(self, positions: Iterable[int]) -> int:
        return bits_of(positions, self.size)

    def hit(self, rows: int) -> int:
        """The cases that have one of these rows: adding all ones carries into a case's bit if any row is set."""
        return (rows + self.all_rows) & self._all_cases

    def tasks(self, rows: int, most: int = 30) -> int:
        """How many tasks have one of these rows, counting no further than `most`."""
        groups: set[str] = set()
        for position in positions_of(self.hit(rows)):
            groups.add(self.cases[position].group)
            if len(groups) == most:
                break
        return len(groups)

    def rows_of(self, cases: int) -> int:
        return self.bits(row for case in positions_of(cases) for row in self._spans[case])

    def cases_in(self, cases: int) -> list[Sample]:
        return [self.cases[position] for position in positions_of(cases)]

    def rows_in(self, rows: int) -> list[EffectRow]:
        return [self.rows[position] for position in positions_of(rows)]
