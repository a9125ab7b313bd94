"""Fields of earlier results, and only from the order or account that the call is about."""

import re
from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from toprope.core.events import Observation
from toprope.facts.history import History
from toprope.facts.measures import Unclear, quoted, unclear
from toprope.facts.registry import FactValue, Scalar, fact
from toprope.facts.results import ParsedResult, ResultItem, id_kind, id_text, ids_in
from toprope.facts.subject import Facts, Subject
from toprope.facts.trackers import Tracker, tracker

RECENT_RESULTS = 200
"""How far back a condition looks."""

_LOOKUP = re.compile(r"([\w.:-]+)\((.*)\)\.([^()]+)")
_KEYS = re.compile(r",(?![^(]*\))")


class Lookup(NamedTuple):
    """`get_order(order_id).total`, or with the source of each key: `get_order(id=arg.order_id).total`."""

    tool: str
    keys: tuple[tuple[str, str], ...]
    """Each argument of that tool, and the fact that it has to equal."""
    field: str


@lru_cache(maxsize=512)
def lookup_in(text: str) -> Lookup | None:
    found = _LOOKUP.fullmatch(text)
    if found is None:
        return None
    keys = []
    for key in filter(str.strip, _KEYS.split(found[2])):
        name, _, source = (part.strip() for part in key.partition("="))
        source = source or name
        name = name.rpartition(".")[2] if source == name else name
        keys.append((name, f"result.{source}" if lookup_in(source) else source if "." in source else f"arg.{source}"))
    return Lookup(found[1], tuple(keys), found[3])


@tracker
class RecentResults(Tracker):
    def __init__(self, history: History) -> None:
        super().__init__(history)
        self.recent: deque[ParsedResult] = deque(maxlen=RECENT_RESULTS)

    def heard(self, subject: Subject) -> None:
        event, call = subject.event, subject.call
        if isinstance(event, Observation) and event.ran and call:
            effect = call.effects[0]
            if effect.realm == "service" or not (effect.program or effect.realm in ("file", "none")):
                self.recent.append(ParsedResult(call.index, call.event, event))


def one_id(subject: Subject, source: str) -> str:
    """The one value of a fact that names an order or account; `Unclear` if it has none or several."""
    value = Facts(subject)[source]
    values = value if isinstance(value, tuple) else () if value is None else (value,)
    if len(values) != 1:
        return unclear(f"`{source}` {'has several values' if values else 'is missing'}.")
    return values[0] if isinstance(values[0], Unclear) else id_text(values[0])


def latest_about(history: History, tool: str, wanted: dict[str, str]) -> tuple[ParsedResult, list[ResultItem]] | None:
    """The tool's latest result that speaks of these ids, and the items of it that do."""
    for result in reversed(history[RecentResults].recent):
        if result.tool == tool or result.tool.endswith(f"__{tool}"):
            items = [item for item in result.items if all(item.id_of(key) == value for key, value in wanted.items())]
            if items := items if wanted else [item for item in items if item.is_answer]:
                return result, items
    return None


def _named(subject: Subject, lookup: Lookup) -> FactValue:
    wanted = {name: one_id(subject, source) for name, source in lookup.keys}
    if missing := [value for value in wanted.values() if isinstance(value, Unclear)]:
        return (missing[0],)
    about = "".join(f" for {name} {quoted(value)}" for name, value in wanted.items())
    found = latest_about(subject.history, lookup.tool, wanted)
    if found is None:
        return (unclear(f"There is no result of `{lookup.tool}`{about}."),)
    result, items = found
    answers = [item.fields[lookup.field] for item in items if item.is_answer and lookup.field in item.fields]
    listed = tuple(value for item in items if not item.is_answer for value in item.fields.get(lookup.field, ()))
    # The lines of an order carry its id too, and their fields are not the order's.
    is_listing = not any(item.is_answer for item in items)
    if answers or (listed and is_listing):
        return answers[0] if answers else listed
    problem = result.problem or f"has no `{lookup.field}`"
    return (unclear(f"The latest result of `{lookup.tool}`{about} {problem}."),)


def _closeness(item: ResultItem, arguments: dict[str, str]) -> int | None:
    """How many of the call's ids the item shares; `None` if it is about something else."""
    asked = {str(name).lower() for name in item.asked}
    shared = 0
    for name, value in arguments.items():
        if id_kind(name) is None and name not in asked:
            continue
        own = item.id_of(name)
        if own is not None and own != value:
            return None
        # An id with letters in it does not meet another by chance, whatever its field is called.
        shared += own == value or (value in item.ids.values() and (name == "id" or not value.isdigit()))
    return shared


class _Seen(NamedTuple):
    result: ParsedResult
    item: ResultItem
    closeness: int | None


def _seen(subject: Subject) -> list[_Seen]:
    """Every item that is known, newest first."""
    given = subject.arguments.items()
    arguments = {str(name).lower(): id_text(value) for name, value in given if isinstance(value, str | int)}
    results = reversed(subject.history[RecentResults].recent)
    return [_Seen(result, item, _closeness(item, arguments)) for result in results for item in result.items]


def _usable(subject: Subject) -> list[_Seen]:
    """Items about the call's own order or account, answers about nothing in particular, and what those lead to."""
    seen = [each for each in subject.once(_seen) if each.closeness is not None]
    related = {*ids_in(subject.history.settings.context).items()}
    related |= {pair for each in seen if each.closeness for pair in each.item.ids.items()}
    about_nothing = not ids_in(subject.arguments)

    def leads_here(item: ResultItem) -> bool:
        asked = ids_in(item.asked) or item.ids
        return item.is_answer and (about_nothing or asked.items() <= related)

    return [each for each in seen if each.closeness or leads_here(each.item)]


def _unnamed(subject: Subject, name: str) -> FactValue:
    usable = subject.once(_usable)
    having = [each for each in usable if name in each.item.loose_fields or each.result.problem]
    tools = {each.result.tool for each in having if not each.result.problem}
    closest = max((each.closeness or 0 for each in having if each.result.tool in tools), default=0)
    elsewhere = (each for each in subject.once(_seen) if name in each.item.loose_fields)
    if not closest and any(each.closeness is None if tools else True for each in elsewhere):
        return (unclear(f"`{name}` is known only from results about something other than this call's ids."),)
    latest: dict[str, tuple[Scalar, ...]] = {}
    for each in having:
        if each.result.tool in tools and (each.closeness == closest or not each.closeness):
            failed = (unclear(f"The latest result of `{each.result.tool}` {each.result.problem}."),)
            latest.setdefault(each.result.tool, each.item.loose_fields.get(name, failed))
    # No tool overrules another: where they disagree, the fact has all their values.
    return tuple(dict.fromkeys(value for values in latest.values() for value in values)) or None


def _plain_fields(subject: Subject) -> Iterator[str]:
    names = dict.fromkeys(name for each in subject.once(_usable) for name in each.item.loose_fields)
    for name in list(names)[:60]:
        values = _unnamed(subject, name)
        if isinstance(values, tuple) and not any(isinstance(value, Unclear) for value in values):
            yield name


@fact("each", keys=_plain_fields)
def result(subject: Subject, name: str) -> FactValue:
    """A field of earlier results about the same id, such as `result.total`. To name the tool and the id, write
    `get_order(order_id).total`."""
    lookup = lookup_in(name)
    return _named(subject, lookup) if lookup else _unnamed(subject, name)
