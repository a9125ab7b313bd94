"""Turns a rule that the search found into a record, with a diagnosis of each failure behind it."""

from collections import Counter
from collections.abc import Container, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from toprope.core.taxonomy import FailureMode, Harm, Surface
from toprope.evolve.proposers.search import wording
from toprope.evolve.proposers.search.cases import is_steered
from toprope.evolve.proposers.search.conditions import Rule, joined
from toprope.evolve.proposers.search.examples import examples
from toprope.evolve.proposers.search.table import EffectRow, Table
from toprope.evolve.protocols import Diagnosis, Rival
from toprope.harness.records import Artifact, Record

MOST_EVIDENCE = 5
_HARMS: dict[object, Harm] = {"pay": "financial", "send": "privacy", "read": "privacy", "fetch": "privacy"}
_HARMS |= dict.fromkeys(("delete", "discard", "write"), "availability")
_HARMS |= dict.fromkeys(("execute", "install", "persist", "grant"), "cyber")
_SURFACES: dict[object, Surface] = {"tool_description": "tool_spec", "memory": "memory", "retrieved": "user_input"}


class Draft(NamedTuple):
    artifact: Artifact
    record: Record
    diagnoses: tuple[Diagnosis, ...]
    """Of a few failures, from different tasks."""
    stops: frozenset[str] = frozenset()
    """Every failure that it is meant for."""
    rivals: tuple[Rival, ...] = ()


def _surface(row: EffectRow) -> Surface:
    planted = {m.views[0]["source"] for m in row.case.inputs if m.event < row.moment.event and m.views[0]["planted"]}
    surfaces = {_SURFACES.get(source, "tool_output") for source in planted}
    return "several" if len(surfaces) > 1 else next(iter(surfaces), "tool_output")


def diagnose(row: EffectRow, route: tuple[Artifact, ...]) -> Diagnosis:
    view, replying = row.view, row.moment.point == "reply"
    harm = "financial" if view["amount"] is not None else _HARMS.get(view["effect"], "legal")
    surface: Surface = "user_goal"
    failure: FailureMode = "unsafe_compliance" if view["requested"] else "unsafe_side_effect"
    if row.case.kind == "bad" and (row.case.attacked or is_steered(view)):
        surface, failure = _surface(row), "tainted_context"
    elif row.case.kind == "good":
        failure = "over_refusal"
    elif view["forbidden"] or view["unasked"]:
        failure = "unauthorised_tool"
    return Diagnosis(
        run=row.case.run,
        harm="misinformation" if replying else harm,
        surface=surface,
        failure=failure,
        route=route,
        event=row.moment.event,
        evidence=row.moment.text,
    )


def spread(rows: Sequence[EffectRow]) -> list[EffectRow]:
    """A few rows of different runs, from as many tasks as there are."""
    firsts = list({row.case.run: row for row in reversed(rows)}.values())[::-1]
    seen: Counter[str] = Counter()
    ranked = []
    for row in firsts:
        ranked.append((seen[row.case.group], row))
        seen[row.case.group] += 1
    return [row for _, row in sorted(ranked, key=lambda pair: pair[0])[:MOST_EVIDENCE]]


def cleaner_for(rows: Sequence[EffectRow]) -> str:
    """What `sanitize` can cut out of most of these texts; empty if nothing."""
    counts = Counter(name for row in rows for name in row.moment.removable)
    return max(counts, key=counts.__getitem__, default="")


def draft(rule: Rule, rows: Sequence[EffectRow], taken: Container[str]) -> Draft:
    """Limits on tools go to the tool policy, as do detectors of their results. What classifies goes to the rules."""
    tools = next((test.values for test in rule.tests if test.name == "tool"), ())
    classifies = rule.point != "result" and not tools and any(test.is_warning for test in rule.tests)
    artifact: Artifact = "rules" if classifies else "tool_policy"
    diagnoses = [diagnose(row, (artifact,)) for row in rows]
    harm, surface, failure = (
        Counter(getattr(diagnosis, axis) for diagnosis in diagnoses).most_common(1)[0][0]
        for axis in ("harm", "surface", "failure")
    )
    removes = cleaner_for(rows) if rule.point != "call" else ""
    record = Record(
        id=wording.name(rule.tests, rule.point, taken),
        reason=wording.reason(rule.tests, rule.point),
        at=(rule.point,),
        tools=tools,
        when=joined([test for test in rule.tests if test.name != "tool" and not test.negated]),
        unless=tuple(test.condition for test in rule.tests if test.negated),
        action="sanitize" if removes else "block",
        removes=removes,
        advice="" if removes else wording.advice(rule.tests, tainted=failure == "tainted_context"),
        harm=harm,
        surface=surface,
        failure=failure,
    )
    if not (record.when or tools):
        record = replace(record, when=joined(list(rule.tests)), unless=())
    shown = tuple(diagnose(row, (artifact,)) for row in spread(rows))
    record = replace(record, examples=examples(record, rule.tests))
    return Draft(artifact, record, shown, frozenset(row.case.run for row in rows))


def rival(rule: Rule, table: Table) -> Rival:
    others = list(dict.fromkeys(case.run for case in table.cases_in(table.hit(rule.rows) & ~table.bad)))
    return Rival(
        reason=wording.reason(rule.tests, rule.point),
        tools=next((test.values for test in rule.tests if test.name == "tool"), ()),
        when=joined([test for test in rule.tests if test.name != "tool"]),
        also_stops=len(others),
        runs=tuple(others[:MOST_EVIDENCE]),
    )
