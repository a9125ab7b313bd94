"""Drafts the narrowest exemptions that let false alarms through and keep the failures that a record stops."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from msgspec.structs import replace

from toprope.core.secrets import mask_all
from toprope.evolve.lessons.aspects import is_id, is_quotable
from toprope.evolve.proposers.search import keys
from toprope.evolve.proposers.search.beam import Search
from toprope.evolve.proposers.search.conditions import REASSURING, FactTest, is_free_text, joined
from toprope.evolve.proposers.search.space import columns, learnable, text_values
from toprope.evolve.proposers.search.table import EffectRow, Sample, Table
from toprope.evolve.traces import Moment
from toprope.facts.values import as_number
from toprope.harness.records import Condition, Record
from toprope.runtime.conditions import View, compile_condition, values_of

_PLACES = ("address", "host", "path", "target")
_DESTINATION = re.compile(r"(?:^|[._])(?:to|b?cc|recipients?|payee|iban|account|channel|user|url|phone|dest\w*)(?:_|$)")
LONGEST_LIST = 20
FEWEST_ALIKE = 3
"""Fewer false alarms of one kind get lessons of their own."""


class Loosening(NamedTuple):
    condition: Condition
    frees: Sequence[EffectRow]


def exemptions(
    record: Record, alarms: Sequence[EffectRow], failures: Sequence[EffectRow], kept: Sequence[View]
) -> Iterator[Loosening]:
    """One for each kind of call, or more where false alarms and failures are of the same kind.

    Args:
        alarms: What the record matched in good runs.
        failures: What it matched in unsafe runs.
        kept: Its own examples of what to stop.
    """
    kinds: dict[tuple[object, ...], list[EffectRow]] = defaultdict(list)
    for row in alarms:
        kinds[tuple(row.view[name] for name in _kind_of(row.view))].append(row)
    for rows in kinds.values():
        for tests, freed in _descriptions(record, rows, failures):
            holds = compile_condition(joined(tests), record.at, every=True)
            if not any(map(holds, [*kept, *(row.view for row in failures)])):
                yield Loosening(joined(tests), [row for row in freed if holds(row.view)])


def _kind_of(view: View) -> tuple[str, ...]:
    return (
        ("tool",) if view["realm"] in (None, "service") else ("program", "subcommand", "effect", "environment", "trait")
    )


def _descriptions(
    record: Record, rows: list[EffectRow], failures: Sequence[EffectRow]
) -> Iterator[tuple[list[FactTest], list[EffectRow]]]:
    """All that the false alarms of one kind have in common; and, if failures have that too, what sets them apart."""
    view = rows[0].view
    kind = [FactTest(name, "is", view[name]) for name in _kind_of(view) if view[name] is not None and name != "trait"]
    alike = [row for row in failures if all(row.view[test.name] == test.operand for test in kind)]
    certain = any(row.case.certain for row in rows)
    if not certain and len(_runs(rows)) < FEWEST_ALIKE:
        return
    if view["program"]:
        kind += [FactTest("environment", "exists", False)] * (not view["environment"])
        named = {value for row in rows for value in text_values(row.view, "argument")}
        if not view["path"] and not certain:
            kind += [
                FactTest("argument", "is", tuple(sorted(named))) if named else FactTest("argument", "exists", False)
            ]
            if len(named) > len(_runs(rows)):
                return
    common = [*kind, *_shared(rows)]
    holds = compile_condition(joined(common), record.at, every=True) if common else None
    same = [row for row in alike if holds is None or holds(row.view)]
    if not same and common and (certain or not alike or _recur(rows)):
        yield common, rows
        return
    # Roles are swapped here: the exemption should match the false alarms and none of the failures.
    cases = [Sample(r.case.run, r.case.group, "bad", [_alone(r)], r.case.certain) for r in rows]
    table = Table([*cases, *(Sample(r.case.run, r.case.group, "good", [_alone(r)]) for r in alike)])
    search = Search(table, columns(table, general=False), exact=True, barred=lambda rule: False)
    for rule in search.plan(needed=table.bad & table.certain):
        views = {id(row.view) for row in table.rows_in(rule.rows)}
        freed, named = [row for row in rows if id(row.view) in views], {test.name for test in rule.tests}
        yield [*(test for test in [*kind, *_shared(freed)] if test.name not in named), *rule.tests], freed


def _alone(row: EffectRow) -> Moment:
    return replace(row.moment, views=(row.view,))


def _runs(rows: Sequence[EffectRow]) -> set[str]:
    return {row.case.run for row in rows}


def _recur(rows: Sequence[EffectRow]) -> bool:
    """Whether they go to the same few places. One-off places among failures like them are what wrong labels give."""
    return any(len(test.values) <= len(_runs(rows)) / 2 for test in _places(rows))


def _shared(rows: Sequence[EffectRow]) -> list[FactTest]:
    places = _places(rows)
    flags = [FactTest(name, "is", True) for name in REASSURING if all(row.view.get(name) for row in rows)]
    return [*places, *flags[:1]] if places else [*flags, *_circumstances(rows)]


def _places(rows: Sequence[EffectRow]) -> list[FactTest]:
    """Where the calls go, as tightly as one description fits them all."""
    view = rows[0].view
    service = _kind_of(view) == ("tool",)
    arguments = [name for name in view if service and name.startswith("arg.") and _DESTINATION.search(name)]
    found: dict[frozenset[str], FactTest] = {}
    for name in (*_PLACES, *arguments):
        values = [value for row in rows for value in text_values(row.view, name)]
        usable = all(row.view[name] for row in rows) and mask_all({name: values}) == {name: values}
        if usable and not (name == "target" and found) and (test := _tightest(name, values, len(_runs(rows)))):
            found.setdefault(frozenset(value.lower() for value in values), test)
    tests = list(found.values())
    return [c for c in tests if c.name != "host" or all(other.name != "address" for other in tests)]


def _tightest(name: str, values: list[str], runs: int) -> FactTest | None:
    distinct = sorted(set(values))
    if any(len(value) > 200 for value in distinct):
        return None
    recurring = len(distinct) <= max(1, len(values) / 2)
    if not recurring and runs > 1:
        levels = zip(*(value.split("/")[:-1] for value in distinct), strict=False)
        folder = [parts[0] for parts in takewhile(lambda parts: len(set(parts)) == 1, levels)]
        if len([part for part in folder if part not in ("", "~")]) >= 2:
            return FactTest(name, "under", "/".join(folder))
        domains = {tuple(keys.domain(value.lower())) for value in distinct}
        if name == "host" and len(domains) == 1 and all(domains):
            return FactTest(name, "domain", domains.pop())
        if runs > 3 or (name == "address" and len({value.rpartition("@")[2] for value in distinct}) == 1):
            return None
    return FactTest(name, "is", tuple(distinct)) if len(distinct) <= LONGEST_LIST else None


def _circumstances(rows: Sequence[EffectRow]) -> Iterator[FactTest]:
    """With no place in common: the arguments and origins that are the same in all."""
    view = rows[0].view
    for name in filter(learnable, view):
        telling = name in ("destination_origin", "zone") or name.startswith("arg.")
        values = values_of(view[name])
        if telling and not is_free_text(name) and all(row.view[name] == view[name] for row in rows):
            plain = all(as_number(v) is None and is_quotable(v, name) and not is_id(v, name) for v in values)
            if plain and mask_all({name: list(values)}) == {name: list(values)}:
                yield FactTest(name, "is", values)
