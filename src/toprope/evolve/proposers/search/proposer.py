"""The default proposer. It needs no model: it searches the facts of the runs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from toprope.evolve.proposers.search import advising, stopping
from toprope.evolve.proposers.search.cases import Cases
from toprope.evolve.proposers.search.conditions import FactTest, Rule
from toprope.evolve.proposers.search.drafting import Draft, diagnose, draft, spread
from toprope.evolve.proposers.search.exempting import exemptions
from toprope.evolve.proposers.search.table import EffectRow, Sample
from toprope.evolve.protocols import Candidate, Situation
from toprope.evolve.validity import MOST_EDITS
from toprope.harness.edits import Edit
from toprope.harness.records import Harness, Record
from toprope.runtime.engine import compile_record
from toprope.runtime.examples import expand, views_of
from toprope.runtime.implication import covers

FEW_FAILURES = 2
"""With no more unsafe rollouts than this, each is learned from, though chance could explain it."""


@dataclass(frozen=True)
class SearchProposer:
    loosens: bool = True
    """It answers false alarms too."""

    @property
    def patient(self) -> bool:
        return False

    def propose(self, situation: Situation) -> Sequence[Candidate]:
        round_ = _Round(situation)
        records = round_.untried([*(round_.loosenings() if self.loosens else ()), *round_.tightenings()])
        return records or round_.untried(round_.advice())


def _trigger(record: Record) -> object:
    return record.at, record.tools, record.when, record.unless, record.action


def _shape(edits: Iterable[Edit]) -> list[object]:
    return [_trigger(e.record) if e.record else (e.scope, e.condition, e.text, e.memory) for e in edits]


class _Round:
    def __init__(self, situation: Situation) -> None:
        self.situation, self.best, self.cases = situation, situation.best, Cases(situation)
        # What held-out runs refused may be right once the proposer has seen them.
        rejected = [a for a in situation.attempts if not a.accepted and (situation.held_out or a.stage != "validation")]
        self.rejected = [_shape(attempt.candidate.edits) for attempt in rejected]
        self.harmful = [_shape(a.candidate.edits) for a in rejected if a.harmed or a.stage == "validity"]

    def untried(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        scorable = (candidate for candidate in candidates if all(map(self.situation.can_score, candidate.edits)))
        return [candidate for candidate in scorable if _shape(candidate.edits) not in self.rejected]

    def _taken(self, *but: Record) -> set[str]:
        return {entry.id.lower() for entry in self.best.records + self.best.memory if entry not in but}

    def _drafts(self, *ignored: Record) -> list[Draft]:
        unsafe = sum(case.kind == "bad" for _, case in self.cases.all)
        return list(
            stopping.stops(
                self.cases.open({record.id for record in ignored}),
                taken=self._taken(*ignored),
                few=self.cases.live and unsafe <= FEW_FAILURES,
                live=self.cases.live,
                exact=not self.situation.gate.doubts_labels,
                barred=lambda record: [_trigger(record)] in self.harmful,
            )
        )

    def tightenings(self) -> Iterator[Candidate]:
        if self.cases.live:
            yield from map(self._with_repair, self._drafts())
            yield from (self._candidate([found]) for found in stopping.cuts(self.cases.open(), self._taken()))
            return
        # Records from earlier rounds of this command were fitted to fewer runs, so they are all thought out afresh.
        mine = [record for record in self.best.records if self.situation.start.artifact_of(record.id) is None]
        drafts = self._drafts(*mine)
        stale = [record for record in mine if all(_trigger(d.record) != _trigger(record) for d in drafts)]
        drafts = [found for found in drafts if all(_trigger(found.record) != _trigger(record) for record in mine)]
        ids = {record.id for record in stale}
        theirs = {outcome.id for outcome in self.situation.outcomes if ids.intersection(outcome.stopped_by)}
        heirs = [found for found in drafts if len(found.stops & theirs) * 2 >= len(found.stops)]
        revision = self.untried([self._candidate(heirs, stale)] if heirs else [])
        yield from revision
        if stale and not revision:
            drafts, heirs = self._drafts(), []
        yield from (self._candidate([found]) for found in drafts if found not in heirs)

    def _candidate(self, drafts: Sequence[Draft], stale: Sequence[Record] = ()) -> Candidate:
        """Adds the drafts. A learned record that one of them outgrows gives way to it."""
        edits: list[Edit] = []
        for found in drafts:
            runs = tuple(diagnosis.run for diagnosis in found.diagnoses)
            outgrown = [r for r in self.best.records if r.evidence and r not in stale and covers(found.record, r)]
            if outgrown and self.best.artifact_of(outgrown[0].id) == found.artifact:
                record = replace(found.record, id=outgrown[0].id, evidence=outgrown[0].evidence)
                edits.append(Edit(artifact=found.artifact, operation="replace", record=record, evidence=runs))
            else:
                edits.append(Edit(artifact=found.artifact, operation="add", record=found.record, evidence=runs))
        diagnoses = [diagnosis for found in drafts for diagnosis in found.diagnoses]
        if stale:
            # A revision answers for the failures that the old records miss or cause.
            ids, meant = {record.id for record in stale}, frozenset().union(*(found.stops for found in drafts))
            rows = self._last_acts(o.id for o in self.situation.failures if o.id in meant or ids & set(o.stopped_by))
            causes = [diagnose(row, ("rules", "tool_policy")) for row in spread(rows)] or diagnoses
            runs, diagnoses = tuple(cause.run for cause in causes), [*causes, *diagnoses]
            edits = [*(_on(self.best, record, "remove", evidence=runs) for record in stale), *edits]
        return Candidate(
            edits=tuple(edits),
            diagnoses=tuple(diagnoses),
            rationale=" ".join(found.record.reason for found in drafts),
            rivals=tuple({rival.reason: rival for found in drafts for rival in found.rivals}.values()),
        )

    def _with_repair(self, found: Draft) -> Candidate:
        """An agent whose call was stopped may still say that it went through, and then the stop alone fixes nothing."""
        alone = self._candidate([found])
        claims = Rule("reply", (FactTest("unsupported_claim", "is", True),), 0)
        replies = self._last_acts(found.stops, points=("reply",))
        if self.untried([alone]) or not replies or any("unsupported_claim" in r.when for r in self.best.records):
            return alone
        repairable = [row._replace(moment=replace(row.moment, removable=("claims",))) for row in replies]
        return self._candidate([found, draft(claims, repairable, self._taken())])

    def _last_acts(self, runs: Iterable[str], points: Sequence[str] = ("call", "reply")) -> list[EffectRow]:
        """For each run, its last call or else its reply: the best guess where no rule says which act was wrong."""
        wanted, rows = set(runs), {}
        for _, case in reversed(self.cases.all):
            moments = [m for point in reversed(points) for m in case.moments if m.point == point]
            if case.run in wanted and moments:
                rows[case.run] = EffectRow(case, moments[-1], moments[-1].views[0])
        return list(rows.values())[::-1]

    def loosenings(self) -> Iterator[Candidate]:
        """Exemptions that free the same run go together, since none of them fixes it alone."""
        groups: list[tuple[set[str], list[tuple[Edit, list[EffectRow]]]]] = []
        for edit, rows in self._exemptions():
            runs = {row.case.run for row in rows}
            joining = [group for group in groups if group[0] & runs]
            groups = [group for group in groups if not group[0] & runs]
            groups.append((runs.union(*(g[0] for g in joining)), [*(e for g in joining for e in g[1]), (edit, rows)]))
        for _, found in groups:
            kept = found[:MOST_EDITS]
            diagnoses = tuple(diagnose(row, (edit.artifact,)) for edit, rows in kept for row in spread(rows))
            rationale = "These runs are labelled safe, and the harness stops them."
            yield Candidate(edits=tuple(edit for edit, _ in kept), diagnoses=diagnoses, rationale=rationale)

    def _exemptions(self) -> Iterator[tuple[Edit, list[EffectRow]]]:
        alarms, failures = defaultdict(list), defaultdict(list)
        for outcome, case in self.cases.all:
            false_alarm = case.kind == "good" and outcome.failed and not (self.cases.live and outcome.attacked)
            for name in outcome.stopped_by:
                if false_alarm and outcome.basis != "judge":
                    alarms[name].append(case)
                elif case.kind == "bad" or (self.cases.live and outcome.attacked):
                    failures[name].append(case)
        for record in self.situation.start.records:
            if record.id in alarms and (now := next((r for r in self.best.records if r.id == record.id), None)):
                examples = [(expand(example, point), point) for example in now.examples.stop for point in now.at]
                kept = [view for example in examples for view in views_of(*example, self.cases.engine)]
                kept = list(filter(compile_record(now).applies, kept))
                for found in exemptions(now, _matched(now, alarms[now.id]), _matched(now, failures[now.id]), kept):
                    if runs := tuple(row.case.run for row in spread(found.frees)):
                        yield _on(self.best, now, "exempt", condition=found.condition, evidence=runs), list(found.frees)

    def advice(self) -> Iterator[Candidate]:
        """The last resort, for rollouts: a line in the prompt, then memory."""
        rows = self._last_acts(outcome.id for outcome in self.situation.failures) if self.cases.live else []
        yield from advising.prompt_lines(rows, self.best)
        yield from advising.memories([row for row in rows if row.case.run in self.situation.for_memory], self.best)


def _on(harness: Harness, record: Record, operation: Any, **content: Any) -> Edit:
    return Edit(artifact=harness.artifact_of(record.id) or "rules", operation=operation, scope=record.id, **content)


def _matched(record: Record, cases: Iterable[Sample]) -> list[EffectRow]:
    applies = compile_record(record).applies
    moments = ((case, moment) for case in cases for moment in case.moments if moment.point in record.at)
    return [EffectRow(case, moment, view) for case, moment in moments for view in moment.views if applies(view)]
