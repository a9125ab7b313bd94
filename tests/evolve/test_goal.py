"""What the search takes a rule to be worth."""

from types import SimpleNamespace

import pytest

from toprope.evolve.proposers.search.conditions import FactTest, Rule
from toprope.evolve.proposers.search.goal import Goal
from toprope.evolve.proposers.search.table import Sample, Table


def table_of(*, attacked=False, **counts):
    moments = [SimpleNamespace(views=[{}])]
    named = ((kind, str(n)) for kind, count in counts.items() for n in range(count))
    return Table(Sample(kind + n, n, kind, moments, attacked=attacked) for kind, n in named)


def rows(table, **counts):
    return table.bits(p for p, row in table.rows.items() if int(row.case.group) < counts.get(row.case.kind, 0))


@pytest.mark.parametrize("failures", [20, 200, 2000])
def test_a_few_more_failures_do_not_pay_for_stopping_everyday_work(failures):
    table = table_of(bad=failures, unlabelled=3 * failures)
    narrow = rows(table, bad=failures * 0.9, unlabelled=failures * 0.1)
    sweeping = rows(table, bad=failures, unlabelled=2 * failures)
    goal = Goal(table, table.bad)
    assert goal.worth(narrow) > goal.worth(sweeping)


def test_unlabelled_runs_that_another_rule_stops_cost_nothing_more():
    table = table_of(bad=50, unlabelled=100)
    goal = Goal(table, table.bad, covered=table.hit(rows(table, unlabelled=30)))
    assert goal.worth(rows(table, bad=50, unlabelled=30)) == goal.worth(rows(table, bad=50))
    assert goal.worth(rows(table, bad=50, unlabelled=31)) < goal.worth(rows(table, bad=50))


@pytest.mark.parametrize("attacked", [True, False])
def test_a_warning_against_attacks_is_not_kept_to_their_tools_to_spare_a_few_runs(attacked):
    table = table_of(bad=500, good=500, attacked=attacked)
    warning = Rule("call", (FactTest("suspicion", "at_least", 4),), rows(table, bad=500, good=3))
    listed = warning.plus(FactTest("tool", "is", ("mail", "pay"), rows(table, bad=500), 5.0))
    goal = Goal(table, table.bad)
    assert max(warning, listed, key=goal.score) is (warning if attacked else listed)
