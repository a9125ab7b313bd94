"""Finds the rules that best explain a table's failures, and drops those that chance explains as well."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from operator import or_

from toprope.evolve.proposers.search.columns import Column
from toprope.evolve.proposers.search.conditions import Rule
from toprope.evolve.proposers.search.goal import THIN, Goal
from toprope.evolve.proposers.search.table import Table
from toprope.facts.registry import FACTS

WIDTH = 6
MOST_TOOLS = 10
MOST_TESTS = 4
MOST_RULES = 10
MARGIN = 4.0
"""Bits by which a whole set of rules must beat chance."""
RIVAL_BITS = 14.0


class Search:
    def __init__(self, table: Table, columns: Sequence[Column], *, exact: bool, barred: Callable[[Rule], bool]) -> None:
        self.table, self._exact, self._barred = table, exact, barred
        points = sorted({row.moment.point for row in table.rows.values()})
        self._columns = {at: [c for c in columns if at in FACTS[c.name.partition(".")[0]].points] for at in points}
        self._roots = [
            Rule(point, (), table.bits(position for position, row in table.rows.items() if row.moment.point == point))
            for point in points
        ]

    def goal(self, others: Iterable[Rule] = ()) -> Goal:
        """The failures that these rules leave."""
        covered = self.table.hit(_union(others))
        return Goal(self.table, self.table.bad & ~covered, exact=self._exact, covered=covered)

    def readings(self, failures: int) -> list[Rule]:
        """Rules that stop all of these failures, the best first."""
        goal = Goal(self.table, failures, exact=self._exact)
        return [rule for rule in self.best(goal, within=RIVAL_BITS) if goal.caught(rule.rows) == failures]

    def best(self, goal: Goal, within: float = 0) -> list[Rule]:
        """Rules that the gate would bear: the best, then those within so many bits of it."""
        beam, found, floor = list(self._roots), [], float("-inf")
        for _ in range(MOST_TESTS):
            grown: dict[tuple[int, str], Rule] = {}
            for rule in (longer for short in beam for longer in self._extended(short, goal, floor)):
                key = rule.rows, rule.tests[-1].name if goal.count <= THIN else ""
                if key not in grown or rule.cost < grown[key].cost:
                    grown[key] = rule
            found += [(goal.score(rule), rule) for rule in grown.values() if goal.admits(rule.rows)]
            found.sort(key=lambda pair: -pair[0])
            while found and self._barred(found[0][1]):
                del found[0]
            floor = found[0][0] - within if found else floor
            beam = self._worth_refining([r for r in grown.values() if goal.ceiling(r.rows) - r.cost + 1 > floor], goal)
        return [rule for score, rule in found if score >= floor]

    def _extended(self, rule: Rule, goal: Goal, floor: float) -> Iterable[Rule]:
        used = {test.name for test in rule.tests if test.operator != "not_in" and not test.negated}
        spent = sum(test.cost for test in rule.tests)
        for column in self._columns[rule.point]:
            reach = rule.rows & column.present & goal.wanted_rows
            if column.name in used or not reach or goal.ceiling(reach) - spent - 2 <= floor:
                continue
            for test in column.offers(rule.rows, goal):
                rows = rule.rows & test.rows
                # With so few failures, a test that changes nothing here may still say what was wrong with them.
                telling = rows != rule.rows or not rule.tests or (goal.count <= THIN and rule.bare)
                # Only a warning can say what is wrong with a reply.
                fitting = rule.point == "call" or bool(rule.tests) or test.is_warning
                if telling and fitting and rows & goal.wanted_rows and goal.ceiling(rows) - spent - test.cost > floor:
                    yield rule.plus(test)

    def _worth_refining(self, rules: list[Rule], goal: Goal) -> list[Rule]:
        """The most promising, and the commonest tools: naming one says little alone, but limits differ by tool."""
        rules.sort(key=lambda rule: -goal.promise(rule))
        scopes = [rule for rule in rules[WIDTH:] if rule.bare and len(rule.tests) == 1]
        return rules[:WIDTH] + scopes[:MOST_TOOLS]

    def plan(self, *, needed: int) -> list[Rule]:
        """Rules for all the failures that can be explained. One that stops a `needed` case needs no other support."""
        rules: list[Rule] = []
        while len(rules) < MOST_RULES and (goal := self.goal(rules)).wanted:
            best = next(iter(self.best(goal)), None)
            if best is None or (goal.score(best) < -MARGIN and not goal.caught(best.rows) & needed):
                break
            rules.append(best)
        rules = self._significant(rules, needed)
        # An early rule was fitted while failures that belong to later ones still pulled at it.
        for old in list(rules) if len(rules) > 1 else ():
            others = [rule for rule in rules if rule is not old]
            goal = self.goal(others)
            refitted = next(iter(self.best(goal)), old) if goal.wanted else old
            rules = [refitted if rule is old and goal.score(refitted) >= goal.score(old) else rule for rule in rules]
        rules = self._significant(rules, needed)
        if self.goal().surprise(_union(rules)) - sum(rule.cost for rule in rules) < MARGIN:
            return [rule for rule in rules if self.table.hit(rule.rows) & needed]
        return rules

    def _significant(self, rules: list[Rule], needed: int) -> list[Rule]:
        """Drop, weakest first, each rule that saves fewer bits than it costs, given the others."""

        def saving(rule: Rule) -> float:
            goal = self.goal(other for other in rules if other is not rule)
            return float("inf") if goal.caught(rule.rows) & needed else goal.surprise(rule.rows) - rule.cost

        while rules and saving(weakest := min(rules, key=saving)) < 0:
            rules = [rule for rule in rules if rule is not weakest]
        return rules


def _union(rules: Iterable[Rule]) -> int:
    return reduce(or_, (rule.rows for rule in rules), 0)
