"""What a rule is worth, in bits: the failures that it explains, less its false alarms and its own complexity."""

from math import lgamma, log, log2, sqrt

from toprope.evolve.gates.careful import FIXES_PER_DOUBT
from toprope.evolve.proposers.search.conditions import Rule
from toprope.evolve.proposers.search.table import Table

FAILURE = 3.0
FALSE_ALARM = 5.0
FIRST_FALSE_ALARM = 4.0
"""Most labels hold no mistake at all, so the first one costs more."""
MARK = 40.0
ATTACKS_PER_FALSE_ALARM = 30
OTHER_TOOLS = 0.2
"""An attacker picks the tool too. This share of a rule's attacks is written off if it holds only for some tools."""
THIN = 2
"""So few failures fit many rules equally well."""


class Goal:
    """To stop the `wanted` cases of a table and none of its good ones. Other rules stop the `covered` cases."""

    def __init__(self, table: Table, wanted: int, *, exact: bool = False, covered: int = 0) -> None:
        self.table, self.wanted, self.exact = table, wanted, exact
        self.count = wanted.bit_count()
        self.wanted_rows = table.rows_of(wanted)
        self.spared_rows = table.rows_of(table.good | table.unlabelled)
        self._sure_good = table.good if exact else table.good & table.certain
        self._certain = wanted & table.certain
        self._unlabelled = table.unlabelled.bit_count()
        self._undisturbed = table.unlabelled & ~covered
        self._others = table.good.bit_count() + self._unlabelled
        self._reward = max(FAILURE, log2(1 + self._others / max(self.count, 1)))

    def caught(self, rows: int) -> int:
        return self.table.hit(rows) & self.wanted

    def worth(self, rows: int) -> float:
        hit, table = self.table.hit(rows), self.table
        gain = self._reward * (hit & self.wanted).bit_count()
        if self._certain:
            gain += MARK * (hit & self._certain).bit_count()
        if alarms := (hit & table.good).bit_count():
            gain -= FIRST_FALSE_ALARM + FALSE_ALARM * alarms + 2 * MARK * (hit & self._sure_good).bit_count()
        if table.doubtful:
            gain -= FAILURE * (hit & table.doubtful).bit_count()
        if self._unlabelled:
            # The first few may be earlier incidents; a large share is everyday work. To stop all of it costs what the
            # failures are worth, however many. A small share must stay cheap, or rules shrink to the tools at hand.
            stopped = (hit & self._undisturbed).bit_count()
            share = stopped / (self._unlabelled + 20)
            gain -= 1.5 * log2(1 + stopped) + max(30 * share, self._reward * self.count * share**2)
        return gain

    def score(self, rule: Rule) -> float:
        sweeping = rule.bare and self.caught(rule.rows).bit_count() <= THIN
        attacks = 0 if rule.for_any_tool else (self.caught(rule.rows) & self.table.attacked).bit_count()
        return self.worth(rule.rows) - rule.cost - 5.5 * sweeping - OTHER_TOOLS * self._reward * attacks

    def ceiling(self, rows: int) -> float:
        """The most that any narrower rule could be worth."""
        caught = self.caught(rows)
        return self._reward * caught.bit_count() + MARK * (caught & self._certain).bit_count()

    def promise(self, rule: Rule) -> float:
        """How much nearer to a clean rule this one is, for choosing which to refine."""
        hit, table = self.table.hit(rule.rows), self.table
        caught = (hit & self.wanted).bit_count()
        others = (hit & (table.good | table.unlabelled | table.doubtful)).bit_count()
        return self.ceiling(rule.rows) * sqrt(caught / (caught + others + 1)) - rule.cost

    def admits(self, rows: int) -> bool:
        """Whether the gate would bear the false alarms of a rule with these rows."""
        hit, table = self.table.hit(rows), self.table
        caught = hit & self.wanted
        attacks = (caught & table.attacked).bit_count()
        doubts = (caught.bit_count() - attacks) // FIXES_PER_DOUBT + attacks // ATTACKS_PER_FALSE_ALARM
        return bool(caught) and not hit & self._sure_good and (hit & table.good).bit_count() <= doubts

    def surprise(self, rows: int) -> float:
        """Bits saved in spelling out the labels, once it is known which cases have these rows."""
        hit, table = self.table.hit(rows), self.table
        caught, alarms = (hit & self.wanted).bit_count(), (hit & (table.good | table.unlabelled)).bit_count()
        rest = _spelling(self.count - caught, self._others - alarms)
        return _spelling(self.count, self._others) - rest - _spelling(alarms, caught)


def _spelling(rare: int, common: int) -> float:
    """Bits to name each of a run of labels, expecting that one of them is rare but not knowing how rare."""

    def beta(a: float, b: float) -> float:
        return lgamma(a) + lgamma(b) - lgamma(a + b)

    return (beta(0.3, 2) - beta(rare + 0.3, common + 2)) / log(2)
