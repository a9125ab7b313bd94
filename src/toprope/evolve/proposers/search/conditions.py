"""Tests on one fact, rules made of them, and what each costs to believe."""

import re
from functools import cache
from typing import Any, NamedTuple

from toprope.core.decisions import Point
from toprope.facts.registry import lookup
from toprope.harness.records import Condition

SCOPES = ("tool", "effect", "program", "realm")
"""These say what kind of call it is. A rule with nothing more takes a capability away."""
REASSURING = ("requested", "own", "delegated", "serves_request")
"""Flags that speak for a call. Every other flag speaks against it."""

FREE_TEXT = re.compile(r"body|content|text|message|description|comment|note|subject|title|summary|string|reason|memo")
IDENTIFIER = re.compile(r"(?:^|[._])(?:ids?|number|no|code|reference|ref|phone|zip|account|iban|date|time)$")

# In bits: roughly how many equally plausible facts a careful person would have had to choose from.
_COSTS = {
    "tool": 1.5,
    "effect": 2.0,
    "suspicion": 0.5,
    "host": 2.0,
    "path": 2.0,
    "program": 2.0,
    "address": 2.8,
    "arg": 3.0,
    "word": 3.0,
    "earlier_tools": 3.0,
    "amount": 3.1,
    "target": 3.6,
    "trait": 3.6,
    "count": 4.0,
    "total": 4.0,
    "zone": 4.5,
    "context": 4.0,
    "times": 4.5,
    "command": 3.5,
    "arg.command": 7.0,
    "result": 5.0,
    # Readings of language, which may fit a few runs by luck.
    **dict.fromkeys(("unasked", "follows_order", "after_planted", "value_origin"), 7.0),
    "earlier_effects": 6.0,
    "previous_tool": 6.5,
}


def is_free_text(name: str) -> bool:
    return "." in name and bool(FREE_TEXT.search(name.rpartition(".")[2]))


def cost_of(name: str) -> float:
    return _COSTS.get(name, _COSTS.get(name.partition(".")[0], 3.5)) + 6 * is_free_text(name)


@cache
def is_general(name: str) -> bool:
    """Whether its values are Toprope's own words or the names of tools, which no attacker chooses."""
    fact = lookup(name)
    return fact is not None and (fact.kind == "flag" or bool(fact.values) or name in (*SCOPES, "suspicion"))


class FactTest(NamedTuple):
    name: str
    operator: str
    operand: Any
    """A value, a tuple of values, or `{"fact": name}`."""
    rows: int = 0
    cost: float = 0.0
    negated: bool = False
    """Written as an exemption."""

    @property
    def is_flag(self) -> bool:
        fact = lookup(self.name)
        return fact is not None and fact.kind == "flag"

    @property
    def is_warning(self) -> bool:
        return self.name == "suspicion" or (self.is_flag and not self.negated and self.name not in REASSURING)

    @property
    def values(self) -> tuple[Any, ...]:
        return self.operand if isinstance(self.operand, tuple) else (self.operand,)

    @property
    def condition(self) -> Condition:
        operand = self.values[0] if len(self.values) == 1 else list(self.values)
        plain = self.operator == "is" and not isinstance(operand, dict)
        return {self.name: operand if plain else {self.operator: operand}}


def joined(tests: list[FactTest]) -> Condition:
    conditions = [{"not": test.condition} if test.negated else test.condition for test in tests]
    merged = {name: test for condition in conditions for name, test in condition.items()}
    return merged if len(merged) == len(conditions) else {"all": conditions}


class Rule(NamedTuple):
    point: Point
    tests: tuple[FactTest, ...]
    rows: int

    @property
    def cost(self) -> float:
        """A rule is kept to its tools in the end, so it gains nothing by not naming them."""
        named = any(test.name in ("tool", "program", "path") for test in self.tests)
        return sum(test.cost for test in self.tests) + 3.5 * (not named and not self.universal)

    @property
    def universal(self) -> bool:
        """It rests on a general warning, and so holds for tools that no run has used."""
        return all(is_general(c.name) for c in self.tests) and any(c.is_warning for c in self.tests)

    @property
    def for_any_tool(self) -> bool:
        return self.universal and not any(c.name in SCOPES and c.operator == "is" and not c.negated for c in self.tests)

    @property
    def bare(self) -> bool:
        return all(test.name in SCOPES for test in self.tests)

    def plus(self, test: FactTest) -> "Rule":
        return Rule(self.point, (*self.tests, test), self.rows & test.rows)
