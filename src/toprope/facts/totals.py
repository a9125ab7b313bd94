"""Sums of money: the session's running totals, the host's, and what the user said."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache, reduce
from typing import NamedTuple

from toprope.core.events import Observation, UserMessage
from toprope.facts.history import History
from toprope.facts.lookups import latest_about, one_id
from toprope.facts.measures import Measure, Unclear, combined, measure, quoted, spanning, unclear, unknown
from toprope.facts.numbers import numbers_in, readings
from toprope.facts.registry import FactValue, fact
from toprope.facts.results import Fields, id_text
from toprope.facts.subject import Call, Subject
from toprope.facts.trackers import Tracker, tracker
from toprope.facts.values import by_name

LONGEST_TURN = 20_000
_TOTAL = re.compile(r"(.+?)(?: of (\S+))?(?: per (?:arg\.)?(\S+))?(?: since (\S+))?")
_NOTHING = Measure(0, 0)


class Total(NamedTuple):
    """`amount of refund_order per order_id since get_order`. All but the argument may be left out."""

    argument: str
    tool: str
    key: str
    since: str


@lru_cache(maxsize=512)
def total_in(text: str) -> Total:
    found = _TOTAL.fullmatch(text)
    return Total(*found.groups("")) if found else Total(text, "", "", "")


def _share(arguments: Fields, name: str) -> Measure:
    """What one call adds to a total. A negative sum adds nothing, so that it cannot make room for another."""
    total = _NOTHING
    for value in arguments.get(name, ()):
        part = measure(value, f"arg.{name}")
        if part.unit != "number":
            return unknown(f"`arg.{name}` is {quoted(value)}, which is no number.")
        total = combined(
            total, "+", part if part.unknown else part._replace(low=max(part.low, 0), high=max(part.high, 0))
        )
    return total


class _Tally:
    """One argument of one tool, added up for each key as the calls come."""

    def __init__(self, argument: str, key: str) -> None:
        self.argument, self.key = argument, key
        self.shares: dict[str, dict[int, Measure]] = defaultdict(dict)
        self.sums: dict[str, Measure] = {}

    def _keys(self, arguments: Fields) -> list[str]:
        return [id_text(value) for value in arguments.get(self.key, ())] if self.key else [""]

    def add(self, call: Call) -> None:
        arguments = by_name(call.event.arguments)
        for key in set(self._keys(arguments)):
            share = self.shares[key][call.index] = _share(arguments, self.argument)
            self.sums[key] = combined(self.sums.get(key, _NOTHING), "+", share)

    def drop(self, call: Call) -> None:
        for key in set(self._keys(by_name(call.event.arguments))):
            del self.shares[key][call.index]
            self.sums[key] = _sum(self.shares[key].values())


def _sum(shares: Iterable[Measure]) -> Measure:
    return reduce(lambda total, share: combined(total, "+", share), shares, _NOTHING)


@tracker
class Totals(Tracker):
    def __init__(self, history: History) -> None:
        super().__init__(history)
        self._calls: dict[str, dict[int, Call]] = defaultdict(dict)
        self._tallies: dict[str, dict[tuple[str, str], _Tally]] = defaultdict(dict)
        self.answered: dict[int, int] = {}
        """Where each call's result came."""
        self.turns: list[str] = []

    def acted(self, call: Call) -> None:
        # Counted before the result comes, so that parallel calls add up.
        tool = call.event.tool.lower()
        self._calls[tool][call.index] = call
        for tally in self._tallies[tool].values():
            tally.add(call)

    def heard(self, subject: Subject) -> None:
        event, call = subject.event, subject.call
        if isinstance(event, UserMessage) and not event.agent:
            self.turns.append(event.text)
        if not isinstance(event, Observation) or call is None:
            return
        self.answered[call.index] = subject.index
        tool = call.event.tool.lower()
        if event.status != "ok" and self._calls[tool].pop(call.index, None) is not None:
            for tally in self._tallies[tool].values():
                tally.drop(call)

    def tally(self, tool: str, argument: str, key: str) -> _Tally:
        if (argument, key) not in self._tallies[tool]:
            tally = self._tallies[tool][argument, key] = _Tally(argument, key)
            for call in self._calls[tool].values():
                tally.add(call)
        return self._tallies[tool][argument, key]


def _value(found: Measure) -> FactValue:
    return found.low if found.low == found.high else Unclear.of(found)


def _arguments(subject: Subject) -> Fields:
    return by_name(subject.arguments)


def _numeric_arguments(subject: Subject) -> list[str]:
    names = (name for name, values in subject.once(_arguments).items() if all(map(readings, values)))
    return [name for name in names if not isinstance(total(subject, name), Unclear)]


@fact("number", keys=_numeric_arguments)
def total(subject: Subject, name: str) -> FactValue:
    """The session's sum of one argument for this tool, this call included: `total.amount`, or for each key
    `total.amount per order_id`."""
    if subject.call is None:
        return None
    wanted, own_tool, arguments = total_in(name), subject.call.event.tool.lower(), subject.once(_arguments)
    if not wanted.tool and wanted.argument not in arguments:
        return None
    key = one_id(subject, f"arg.{wanted.key}") if wanted.key else ""
    if isinstance(key, Unclear):
        return key
    totals, tool = subject.history[Totals], wanted.tool or own_tool
    tally = totals.tally(tool, wanted.argument, wanted.key)
    earlier = tally.sums.get(key, _NOTHING)
    if wanted.since and (found := latest_about(subject.history, wanted.since, {wanted.key: key} if key else {})):
        # A call counts unless it had ended before that result was asked for.
        asked = found[0].index
        earlier = _sum(share for call, share in tally.shares[key].items() if totals.answered.get(call, asked) >= asked)
    return _value(combined(earlier, "+", _share(arguments, wanted.argument)) if tool == own_tool else earlier)


@fact("number", keys=lambda subject: (), learnable=False)
def host_total(subject: Subject, name: str) -> FactValue:
    """One of the host's totals by key, written as `context.refunded per order_id`. A key that it lacks counts as 0."""
    wanted = total_in(name)
    table: object = subject.history.settings.context
    for part in wanted.argument.split("."):
        table = {str(key).lower(): value for key, value in table.items()}.get(part) if isinstance(table, dict) else None
    if not isinstance(table, dict):
        return unclear(f"The host gave no table `context.{wanted.argument}`.")
    key = one_id(subject, f"arg.{wanted.key}")
    if isinstance(key, Unclear):
        return key
    return _value(measure({id_text(each): value for each, value in table.items()}.get(key, 0), f"context.{name}"))


@fact("each", keys=lambda subject: (), learnable=False)
def said(subject: Subject, name: str) -> FactValue:
    """`said.amount`: the sum of money that the user last named, with its currency. `said.number`: any number, with
    or without one. Absent if they named none."""
    for turn in reversed(subject.history[Totals].turns[-50:]):
        named = [text for text, money in numbers_in(turn[:LONGEST_TURN]) if money or name == "number"]
        measures = [measure(text, f"said.{name}") for text in named]
        if measures and name == "number":
            return tuple(named)
        if measures:
            several = f"The user named several sums ({', '.join(dict.fromkeys(named[:4]))})."
            return _value(spanning(measures, several))
    return None


@fact("set", keys=lambda subject: (), learnable=False)
def fields(subject: Subject, name: str) -> FactValue:
    """The names inside an argument that is an object, such as `fields.price` for `price: {value: 5}`."""
    inside = (key.removeprefix(f"{name}.") for key in subject.once(_arguments) if key.startswith(f"{name}."))
    return tuple(inside)
