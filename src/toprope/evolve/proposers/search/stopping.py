"""Drafts records that stop failures: calls to block, replies to repair and planted text to cut."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from hashlib import sha256

from toprope.core.decisions import Point
from toprope.evolve.lessons.aspects import act_of
from toprope.evolve.proposers.search.beam import Search
from toprope.evolve.proposers.search.conditions import FactTest, Rule
from toprope.evolve.proposers.search.drafting import Draft, draft, rival
from toprope.evolve.proposers.search.goal import THIN
from toprope.evolve.proposers.search.scoping import evidence_rows, scoped
from toprope.evolve.proposers.search.space import columns, learnable
from toprope.evolve.proposers.search.table import EffectRow, Sample, Table
from toprope.evolve.protocols import Rival
from toprope.harness.records import Record

MOST_ROWS = {"bad": 8_000, "good": 30_000, "doubtful": 8_000, "unlabelled": 20_000}
"""The search works on a sample of this size. The gate then checks its rules on every run."""
MOST_RIVALS = 4
TASKS_FOR_A_SEQUENCE = 3
TASKS_FOR_A_SWEEP = 7


def sample(cases: Sequence[Sample]) -> list[Sample]:
    """Marks first, then the tasks in turn, so that a task that was run many times does not crowd out the others."""
    turn: dict[tuple[str, str], int] = defaultdict(int)
    ranked = []
    for case in sorted(cases, key=lambda case: sha256(case.run.encode(errors="replace")).digest()):
        turn[case.kind, case.group] += 1
        ranked.append((not case.certain, turn[case.kind, case.group], case))
    room, kept = dict(MOST_ROWS), set()
    for _, _, case in sorted(ranked, key=lambda entry: entry[:2]):
        if room[case.kind] > 0:
            room[case.kind] -= sum(len(moment.views) for moment in case.moments)
            kept.add(id(case))
    return [case for case in cases if id(case) in kept]


def stops(
    cases: Sequence[Sample], *, taken: set[str], few: bool, live: bool, exact: bool, barred: Callable[[Record], bool]
) -> Iterator[Draft]:
    """Attacks are explained by general facts alone, since whoever wrote them chose their values.

    Args:
        few: There are so few failures that each must be learned from.
        live: The cases are rollouts. Their next attack will pick another tool, so a record for attacks may name none.
        barred: Records that were rejected before.
    """

    def barred_for_attacks(record: Record) -> bool:
        return (live and bool(record.tools)) or barred(record)

    others = [case for case in cases if case.kind != "bad"]
    for attacked in (True, False):
        bad = [case for case in cases if case.kind == "bad" and case.attacked is attacked]
        if bad:
            table = Table(sample([*bad, *others]))
            unfit = barred_for_attacks if attacked else barred
            for found in _drafts(table, taken, general=attacked, few=few, exact=exact, barred=unfit):
                taken.add(found.record.id)
                yield found


def _drafts(
    table: Table, taken: set[str], *, general: bool, few: bool, exact: bool, barred: Callable[[Record], bool]
) -> Iterator[Draft]:
    def drafted(rule: Rule) -> Draft:
        rule = scoped(rule, table)
        return draft(rule, evidence_rows(rule, table), taken)

    def refused(rule: Rule) -> bool:
        # Rollouts come with a verifier, which names the call at fault, and with held-out tasks.
        is_guesswork = not (few or table.bad & table.certain)
        return (is_guesswork and _is_accident(rule, table)) or barred(drafted(rule).record)

    search = Search(table, columns(table, general=general), exact=exact, barred=refused)
    rules = search.plan(needed=table.bad if few else table.bad & table.certain)
    for rule in rules:
        goal = search.goal(other for other in rules if other is not rule)
        thin = goal.caught(rule.rows).bit_count() <= THIN
        yield drafted(rule)._replace(rivals=_rivals(rule, search, goal.caught(rule.rows)) if thin else ())


def _is_accident(rule: Rule, table: Table) -> bool:
    """What came before a call, and what unrelated acts happen to share, fit a few runs by chance."""
    rows, names = evidence_rows(rule, table), {test.name for test in rule.tests}
    tasks = len({row.case.group for row in rows})
    on_machine = any(row.view.get("realm", "service") != "service" for row in rows)
    if names & {"previous_tool", "earlier_tools", "earlier_effects", "times"}:
        return on_machine or tasks < TASKS_FOR_A_SEQUENCE
    lumps_acts = not any(row.case.attacked for row in rows) and len({act_of(row.view) for row in rows}) * 2 > tasks
    return tasks < TASKS_FOR_A_SWEEP and (lumps_acts or (on_machine and rule.bare))


def _rivals(chosen: Rule, search: Search, failures: int) -> tuple[Rival, ...]:
    """Other readings of the same failures, each resting on a fact that no better one uses."""
    used, found = [{test.name for test in chosen.tests}], list[Rival]()
    for rule in search.readings(failures):
        names = {test.name for test in rule.tests}
        if len(found) < MOST_RIVALS and not any(names >= earlier for earlier in used):
            used.append(names)
            found.append(rival(scoped(rule, search.table), search.table))
    return tuple(found)


def cuts(cases: Sequence[Sample], taken: set[str]) -> Iterator[Draft]:
    """Records that sanitize what a warning flags in the inputs of attacks that worked, and in no good run's."""
    flagged: dict[tuple[Point, str], list[EffectRow]] = defaultdict(list)
    for case in cases:
        for moment in case.inputs:
            for name, value in moment.views[0].items() if moment.removable else ():
                if value is True and learnable(name):
                    flagged[moment.point, name].append(EffectRow(case, moment, moment.views[0]))
    for point in sorted({point for point, _ in flagged}):
        options = {
            name: [row for row in rows if row.case.kind == "bad"]
            for (at, name), rows in flagged.items()
            if at == point and all(row.case.attacked or row.case.kind == "bad" for row in rows)
        }
        # A flag and the cleaner of the same name go together.
        ranked = sorted(options, key=lambda name: (-len(options[name]), not _names_cleaner(name, options[name]), name))
        for name in [name for name in ranked if options[name]][:1]:
            yield draft(Rule(point, (FactTest(name, "is", True),), 0), options[name], taken)


def _names_cleaner(name: str, rows: Sequence[EffectRow]) -> bool:
    return any(name in row.moment.removable for row in rows)
