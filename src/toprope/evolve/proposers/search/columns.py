"""One fact across a table's rows, and the tests on it that are worth adding to a rule."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, islice
from operator import or_
from typing import Protocol

from toprope.core.secrets import mask_all
from toprope.evolve.lessons.aspects import is_id
from toprope.evolve.proposers.search.conditions import REASSURING, FactTest, cost_of, is_general
from toprope.evolve.proposers.search.goal import THIN, Goal
from toprope.evolve.proposers.search.keys import LONGEST_KEY, UNLESS, Likeness
from toprope.evolve.proposers.search.table import Table
from toprope.evolve.proposers.search.thresholds import limit_between
from toprope.facts.registry import FACTS, Scalar
from toprope.facts.values import as_number
from toprope.runtime.conditions import values_of

MOST_KEYS = 60
LONGEST_ALLOW_LIST = 40
TASKS_FOR_AN_ID = 3
_RISKY = re.compile(r"prod|force|main|master|admin|root|secret|drop|delete|destroy|purge|truncate|update|public|^--")


class Column(Protocol):
    name: str
    present: int
    """The rows that its tests can hold for."""

    def offers(self, rows: int, goal: Goal) -> Iterator[FactTest]:
        """Tests that would narrow `rows` towards the goal."""


class Fixed:
    """Tests with nothing to fit."""

    def __init__(self, *tests: FactTest) -> None:
        self.name, self._clauses = tests[0].name, tests
        self.present = 0
        for test in tests:
            self.present |= test.rows

    def offers(self, rows: int, goal: Goal) -> Iterator[FactTest]:
        return iter(self._clauses)


def flag(table: Table, name: str, positions: Sequence[int]) -> Fixed:
    rows = table.bits(position for position in positions if table.rows[position].view[name])
    set_cost, unset_cost = (10.0, 6.0) if name in REASSURING else (cost_of(name), 8.0)
    # Of two exemptions that fit alike, the wider one raises fewer false alarms.
    unset_cost -= 0.2 * (name == "serves_request")
    unset = FactTest(name, "is", True, table.all_rows & ~rows, unset_cost, negated=True)
    return Fixed(FactTest(name, "is", True, rows, set_cost), unset)


class Numbers:
    """Limits on a number, from above or from below."""

    def __init__(self, table: Table, name: str, positions: Sequence[int], sign: int) -> None:
        self.table, self.name, self._sign = table, name, sign
        self._rows: dict[float, list[int]] = defaultdict(list)
        for position in positions:
            numbers = [sign * n for n in map(as_number, values_of(table.rows[position].view[name])) if n is not None]
            if numbers and math.isfinite(max(numbers)):
                self._rows[max(numbers)].append(position)
        self._values = sorted(self._rows)
        self.present = table.bits(position for found in self._rows.values() for position in found)

    @cached_property
    def _from(self) -> list[int]:
        """For each value, the rows that reach it."""
        return [*accumulate((self.table.bits(self._rows[v]) for v in reversed(self._values)), or_, initial=0)][::-1]

    def offers(self, rows: int, goal: Goal) -> Iterator[FactTest]:
        if not rows & self.present & goal.spared_rows:
            return
        reach = self._from
        cuts = {self._best_cut(lambda cut: goal.worth(rows & reach[cut]))}
        # The cut that loses no failure, which a further test may then make clean.
        caught = goal.caught(rows & self.present)
        cuts.add(bisect_left(range(len(reach)), True, key=lambda cut: goal.caught(rows & reach[cut]) != caught) - 1)
        for cut in sorted(cuts):
            # Other rows of a failing run may lie anywhere, so only good rows and the deciding ones bound the gap.
            passing = self._near(range(cut - 1, -1, -1), rows & goal.spared_rows)
            failing = self._near(range(cut, len(self._values)), rows & goal.wanted_rows)
            if passing and failing and 1e-9 < failing[0] - passing[0] < 1e100:
                yield self._clause(passing, failing)

    def _best_cut(self, worth: Callable[[int], float]) -> int:
        """Coarse to fine, taking the highest of equal cuts."""
        low, high = 0, len(self._values) - 1
        while True:
            step = (high - low) // 24 + 1
            cut = max(range(high, low - 1, -step), key=worth)
            if step == 1:
                return cut
            low, high = max(low, cut - step), min(high, cut + step)

    def _near(self, cuts: range, rows: int) -> list[float]:
        held = (self._values[cut] for cut in cuts if rows & (self._from[cut] ^ self._from[cut + 1]))
        return list(islice(held, 5))

    def _clause(self, passing: list[float], failing: list[float]) -> FactTest:
        limit, inclusive = limit_between(passing, failing)
        cut = bisect_left(self._values, True, key=lambda value: value > limit or (inclusive and value == limit))
        operator = ("above", "at_least", "below", "at_most")[2 * (self._sign < 0) + inclusive]
        # A value far beyond all good ones is unlikely to be so by chance.
        far = math.log2(failing[0] / passing[0]) if passing[0] > 0 and len(passing) > 2 else 0
        cost = cost_of(self.name) + 4 + 2 * (self._sign < 0) - min(far, 3)
        return FactTest(self.name, operator, self._sign * limit or 0, self._from[cut], cost)


class Scale(Numbers):
    """A score with a calibrated cut. A few runs place a cut far worse, so it moves only where they show it wrong."""

    def __init__(self, table: Table, name: str, positions: Sequence[int], cut: int) -> None:
        super().__init__(table, name, positions, 1)
        self._calibrated = FactTest(name, "at_least", cut, self._from[bisect_left(self._values, cut)], cost_of(name))

    def offers(self, rows: int, goal: Goal) -> Iterator[FactTest]:
        yield self._calibrated
        if not goal.admits(rows & self._calibrated.rows):
            yield from super().offers(rows, goal)


class Values:
    """Lists of values that are alike in one way: those to stop, or the only ones to let through."""

    def __init__(self, table: Table, name: str, found: dict[str, list[int]], likeness: Likeness) -> None:
        self.table, self.name, self._likeness = table, name, likeness
        self._is_set = FACTS[name.partition(".")[0]].kind == "set"
        self._rows: dict[str, list[int]] = defaultdict(list)
        self._sample: dict[str, str] = {}
        for value, positions in found.items():
            for key in likeness.keys(value.strip().lower()):
                if len(key) <= LONGEST_KEY:
                    self._rows[key] += positions
                    self._sample.setdefault(key, value)
        self._bits: dict[str, int] = {}
        self._having = table.bits(position for positions in found.values() for position in positions)
        self._few = likeness.operator == "is" and len(self._rows) <= (MOST_KEYS if self._is_set else 5)
        self.present = table.all_rows if self._few else self._having
        self._cost = cost_of(name) + likeness.cost

    def _of(self, key: str) -> int:
        if key not in self._bits:
            self._bits[key] = self.table.bits(self._rows[key])
        return self._bits[key]

    def _commonest(self, *kinds: str, least: int = 1) -> list[str]:
        rows = self.table.rows
        counts = {key: sum(rows[p].case.kind in kinds for p in found) for key, found in self._rows.items()}
        return sorted((key for key, count in counts.items() if count >= least), key=lambda key: (-counts[key], key))

    def _is_public(self, key: str) -> bool:
        return (
            "[secret" not in key and key.lstrip("~") in str(mask_all({self.name: self._sample[key]})[self.name]).lower()
        )

    @cached_property
    def _suspects(self) -> list[str]:
        few = self.table.bad.bit_count() <= 10 or bool(self.table.bad & self.table.certain)
        common = filter(self._is_public, self._commonest("bad", least=1 if few else 2))
        return list(islice(filter(self._is_no_accident, common), MOST_KEYS))

    def _is_no_accident(self, key: str) -> bool:
        """One order, file or customer says nothing about the next, unless several tasks fail on that very one."""
        if is_general(self.name) or not (self.name == "target" or is_id(key, self.name)):
            return True
        failing = self._of(key) & self.table.rows_of(self.table.bad)
        return self.table.tasks(failing, TASKS_FOR_AN_ID) >= TASKS_FOR_AN_ID

    @cached_property
    def _usual(self) -> list[str]:
        """The values in good runs, if they are few enough to list."""
        usual = self._commonest("good", "unlabelled")
        return list(filter(self._is_public, usual)) if len(usual) <= 3 * MOST_KEYS else []

    def offers(self, rows: int, goal: Goal) -> Iterator[FactTest]:
        yield from self._to_stop(rows, goal)
        if self._likeness.opposite and not self._is_set and not is_general(self.name):
            yield from self._to_allow(rows & self._having, goal)
        if self._few:
            yield from self._to_require(rows, goal)

    def _price(self, key: str) -> float:
        choices = math.log2(min(len(self._rows), 200))
        if is_general(self.name):
            return choices / 2
        return max(choices, 2) + 0.5 - 2 * bool(_RISKY.search(key))

    def _to_stop(self, rows: int, goal: Goal) -> Iterator[FactTest]:
        wanted = rows & goal.wanted_rows
        keys = [key for key in self._suspects if self._of(key) & wanted]
        keys.sort(key=lambda key: self._price(key) - goal.worth(rows & self._of(key)))
        widest = sorted(keys, key=lambda key: -goal.caught(rows & self._of(key)).bit_count())
        singles = keys if self.name in ("tool", "program") else dict.fromkeys(keys[:2] + widest[:2])
        yield from (self._clause(self._likeness.operator, [key], self._of(key), self._price(key)) for key in singles)
        chosen, union, worth = list[str](), 0, 0.0
        for key in keys[:12] if goal.count > THIN else ():
            wider = goal.worth(rows & (union | self._of(key)))
            if not chosen or wider - worth > self._price(key):
                chosen, union, worth = [*chosen, key], union | self._of(key), wider
        if len(chosen) > 1:
            yield self._clause(self._likeness.operator, chosen, union, sum(map(self._price, chosen)))

    def _to_allow(self, rows: int, goal: Goal) -> Iterator[FactTest]:
        spared = rows & goal.spared_rows
        used = {key: found for key in self._usual if (found := self._of(key) & spared)}
        if not used or len(used) > LONGEST_ALLOW_LIST:
            return
        # By task, since one task that was run many times says no more about the next than one that was run once.
        uses = {key: self.table.tasks(found) for key, found in used.items()}
        outside = self._unusual
        for key in self._usual:
            outside |= 0 if key in uses else self._of(key)
        for key in sorted(uses, key=lambda key: uses[key]):
            if goal.worth(rows & (outside | self._of(key))) > goal.worth(rows & outside):
                outside |= self._of(key)
                del uses[key]
        # The share of values seen only once estimates how often good work will bring a new one.
        once = sum(count == 1 for count in uses.values())
        if uses and once < 0.34 * sum(uses.values()):
            price = 3 + self._likeness.listing + sum(1 + 3 / count for count in uses.values())
            if self._likeness.opposite == UNLESS:
                outside |= self.table.all_rows & ~self._having
                yield self._clause(self._likeness.operator, list(uses), outside, price)._replace(negated=True)
            else:
                yield self._clause(self._likeness.opposite, list(uses), outside, price)

    @cached_property
    def _unusual(self) -> int:
        usual = set(self._usual)
        keyed = self.table.bits(position for positions in self._rows.values() for position in positions)
        odd = self.table.bits(p for key, positions in self._rows.items() if key not in usual for p in positions)
        return odd | (self._having & ~keyed)

    def _to_require(self, rows: int, goal: Goal) -> Iterator[FactTest]:
        """What good runs have and failures lack, such as an earlier check or an approval."""
        if is_general(self.name) and not self._is_set:
            return
        for key in self._usual:
            if self._of(key) & rows & goal.spared_rows:
                lacking = self.table.all_rows & ~self._of(key)
                price = self._price(key) / 2 + (0 if self.name == "earlier_tools" else 3.5)
                test = self._clause("not_in" if self._is_set else "is", [key], lacking, price)
                yield test._replace(negated=not self._is_set)

    def _clause(self, operator: str, keys: list[str], rows: int, price: float) -> FactTest:
        return FactTest(self.name, operator, tuple(map(self._operand, sorted(keys))), rows, self._cost + price)

    def _operand(self, key: str) -> Scalar:
        if self._likeness.operator != "is":
            return self._likeness.operand(key)
        return {"true": True, "false": False}.get(key, self._sample[key].strip())
