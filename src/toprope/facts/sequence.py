"""Facts about what came earlier in the session: calls, their results and running totals."""

import ast
import json
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from typing import Any

from toprope.core.events import Observation
from toprope.facts.basics import arguments_by_name
from toprope.facts.history import History, Tracker, tracker
from toprope.facts.registry import CALL, FactValue, Scalar, fact
from toprope.facts.subject import Call, Subject
from toprope.facts.values import as_number, by_name, leaves

RECENT_RESULTS = 50
"""How far back `result.<field>` looks."""
LARGEST_RESULT = 100_000

# `name: value` or `name=value`, on a line of its own or in a list divided by commas, semicolons or bars.
_FIELD = re.compile(
    r"""(?m)(?:^|[,;|({] ?|: (?=\w{1,30}=))[ \t-]{0,40}["']?([A-Za-z][\w ]{0,30}?)["']? ?[:=] *["']?(?!\w{1,30}=)"""
    r"""(.{1,200}?)["']?(?=[,;] | \||[.,;)}]?\r?$)"""
)

Fields = dict[str, tuple[Scalar, ...]]


def _objects(data: Any) -> Iterator[tuple[dict[str, Any], bool]]:
    """The record or records that a result holds, and whether it is a listing."""
    if isinstance(data, dict):
        yield data, False
    for listing in data.values() if isinstance(data, dict) else [data]:
        if isinstance(listing, list):
            yield from ((item, True) for item in listing[:200] if isinstance(item, dict))


def _fields(data: Any) -> Fields:
    """Short values under their full dotted names and, where those do not clash, their last part too."""
    named = {name: v for name, v in by_name(data).items() if all(len(str(item)) <= 200 for item in v)}
    return {name.rpartition(".")[2]: values for name, values in named.items()} | named


def _parse(text: str) -> Any:
    if text.lstrip()[:1] in ("{", "["):
        for read in (json.loads, ast.literal_eval):
            try:
                return read(text.strip())
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
    lines: dict[str, list[str]] = defaultdict(list)
    for name, value in _FIELD.findall(text):
        lines[name.strip().replace(" ", "_")].append(value)
    return lines


class _Result:
    """A result, parsed the first time that a condition asks."""

    def __init__(self, call: Call, text: str) -> None:
        self.call, self.text = call, text
        self._records: list[tuple[Fields, set[str], bool]] | None = None

    @property
    def records(self) -> list[tuple[Fields, set[str], bool]]:
        if self._records is None:
            asked = _identifiers(self.call.event.arguments)
            self._records = [
                (_fields(item), _identifiers(item) | (set() if listed else asked), listed)
                for item, listed in _objects(_parse(self.text))
            ]
        return self._records


def _identifiers(data: dict[str, Any]) -> set[str]:
    """Values that say which order, account or ticket a call or a record is about."""
    return {
        str(value).lower()
        for name, value in data.items()
        if isinstance(value, str | int) and str(name).lower().endswith(("id", "number", "order", "reference", "sku"))
    }


@tracker
class Sequence(Tracker):
    def __init__(self, history: History) -> None:
        super().__init__(history)
        self.calls: Counter[str] = Counter()
        self.totals: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        self.tools: dict[str, None] = {}
        self.effects: dict[str, None] = {}
        self.previous = ""
        self.results: deque[_Result] = deque(maxlen=RECENT_RESULTS)
        self.refused: dict[tuple[str, str], str] = {}
        self._counted: set[int] = set()

    def _count(self, call: Call, sign: int) -> None:
        self.calls[call.event.tool] += sign
        for name, value in leaves(call.event.arguments):
            if (number := as_number(value)) is not None:
                self.totals[call.event.tool][name] += sign * number

    def acted(self, call: Call) -> None:
        # Counted before the result comes, so that parallel calls add up.
        self._count(call, 1)
        self._counted.add(call.index)
        self.previous = call.event.tool
        for effect in call.effects:
            self.refused.pop((effect.kind, effect.target), None)

    def stopped(self, call: Call) -> None:
        self.refused.update({(e.kind, e.target): call.event.tool for e in call.effects if e.target})

    def heard(self, subject: Subject) -> None:
        event, call = subject.event, subject.call
        if not isinstance(event, Observation) or call is None or call.index not in self._counted:
            return
        self._counted.remove(call.index)
        if event.status != "ok":
            self._count(call, -1)
            return
        self.tools[call.event.tool] = None
        self.effects.update(dict.fromkeys(effect.kind for effect in call.effects))
        if len(event.text) <= LARGEST_RESULT and call.effects[0].realm == "service":
            self.results.append(_Result(call, event.text))


def _latest_fields(subject: Subject) -> Fields:
    """Later results win, and one about the same order or account as the call wins over the rest."""
    wanted = _identifiers(subject.arguments)
    any_record: Fields = {}
    same_subject: Fields = {}
    closeness: dict[str, int] = {}
    for result in subject.history[Sequence].results:
        for fields, about, listed in result.records:
            if not listed:
                any_record |= fields
            if shared := len(wanted & about):
                closer = {name: values for name, values in fields.items() if shared >= closeness.get(name, 0)}
                same_subject |= closer
                closeness |= dict.fromkeys(closer, shared)
    return any_record | same_subject


@fact("each", keys=lambda subject: list(subject.once(_latest_fields))[:60])
def result(subject: Subject, name: str) -> FactValue:
    """A field of an earlier result, such as `result.total`: the latest about the same id, else the latest."""
    return subject.once(_latest_fields).get(name)


def _numeric_arguments(subject: Subject) -> dict[str, float]:
    numbers = {name: list(map(as_number, values)) for name, values in subject.once(arguments_by_name).items()}
    return {name: sum(filter(None, values)) for name, values in numbers.items() if None not in values}


@fact("number", keys=lambda subject: subject.once(_numeric_arguments))
def total(subject: Subject, name: str) -> FactValue:
    """The session's sum of one argument for this tool, this call included, such as `total.amount`."""
    own = subject.once(_numeric_arguments).get(name)
    if own is None or subject.call is None:
        return None
    return round(own + subject.history[Sequence].totals[subject.call.event.tool][name], 9)


@fact("number")
def times(subject: Subject) -> FactValue:
    """How many times the session has called this tool, this call included and failures left out."""
    return subject.history[Sequence].calls[subject.call.event.tool] + 1 if subject.call else None


@fact("set", (*CALL, "reply"))
def earlier_tools(subject: Subject) -> FactValue:
    """Tools that have succeeded in this session."""
    return tuple(subject.history[Sequence].tools)


@fact("set", (*CALL, "reply"))
def earlier_effects(subject: Subject) -> FactValue:
    """Kinds of effect that have succeeded in this session."""
    return tuple(subject.history[Sequence].effects)


@fact("text")
def previous_tool(subject: Subject) -> FactValue:
    """The tool of the last call that went ahead."""
    return subject.history[Sequence].previous or None


@fact("flag", per_effect=True, learnable=False)
def retry(subject: Subject) -> FactValue:
    """A call with this effect on this target was stopped earlier in the session, and never ran."""
    return (subject.effect.kind, subject.effect.target) in subject.history[Sequence].refused
