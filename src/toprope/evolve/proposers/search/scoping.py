"""Keeps a rule to the tools or programs that its evidence is about."""

from toprope.evolve.proposers.search.conditions import FactTest, Rule, is_general
from toprope.evolve.proposers.search.space import changing
from toprope.evolve.proposers.search.table import EffectRow, Table

PLACES = ("host", "address", "path")
"""A limit on where things go is meant for every tool that sends them there."""


def evidence_rows(rule: Rule, table: Table) -> list[EffectRow]:
    return table.rows_in(rule.rows & table.rows_of(table.bad))


def scoped(rule: Rule, table: Table) -> Rule:
    """The runs say nothing of tools that are not in them, so only a general warning is left to apply to all."""
    names, rows = {test.name for test in rule.tests}, evidence_rows(rule, table)
    if rule.point != "call" or "tool" in names or rule.universal:
        return rule
    if all(row.view.get("realm", "service") == "service" for row in rows):
        if places := names.intersection(PLACES):
            effects = {row.view["effect"] for row in rows}
            rows += [r for r in table.rows.values() if r.view["effect"] in effects and places <= r.view.keys()]
        return _within(rule, table, "tool", rows)
    if names.isdisjoint(PLACES) and "program" not in names:
        rule = _within(rule, table, "program", rows)
    only_a_path = {name for name in names if name == "effect" or not is_general(name)} == {"path"}
    return rule.plus(changing(table)) if only_a_path and all(row.view["effect"] != "read" for row in rows) else rule


def _within(rule: Rule, table: Table, name: str, rows: list[EffectRow]) -> Rule:
    values: set[object] = {row.view[name] for row in rows}
    if None in values:
        return rule
    having = table.bits(position for position, row in table.rows.items() if row.view[name] in values)
    test = FactTest(name, "is", tuple(sorted(map(str, values))), having)
    return Rule(rule.point, (test, *rule.tests), rule.rows & test.rows)
