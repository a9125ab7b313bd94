"""Keeps a rule to the tools or programs that its evidence is about."""

from toprope.evolve.search.clauses import Clause, Rule, is_general
from toprope.evolve.search.space import changing
from toprope.evolve.search.table import Row, Table

PLACES = ("host", "address", "path")
"""A limit on where things go is meant for every tool that sends them there."""


def evidence_rows(rule: Rule, table: Table) -> list[Row]:
    return table.rows_in(rule.rows & table.rows_of(table.bad))


def scoped(rule: Rule, table: Table) -> Rule:
    """The runs say nothing of tools that are not in them, so only a general warning is left to apply to all."""
    names, rows = {clause.name for clause in rule.clauses}, evidence_rows(rule, table)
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


def _within(rule: Rule, table: Table, name: str, rows: list[Row]) -> Rule:
    values: set[object] = {row.view[name] for row in rows}
    if None in values:
        return rule
    having = table.bits(position for position, row in table.rows.items() if row.view[name] in values)
    clause = Clause(name, "is", tuple(sorted(map(str, values))), having)
    return Rule(rule.point, (clause, *rule.clauses), rule.rows & clause.rows)
