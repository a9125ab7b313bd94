"""From the records that matched, and the judge's ruling, to a decision."""

from collections.abc import Sequence
from typing import cast

from msgspec.structs import replace

from toprope.core.decisions import Decision, Point, Ruling
from toprope.core.taxonomy import Harm
from toprope.facts.provenance import origins
from toprope.facts.subject import Facts, Subject
from toprope.runtime.engine import Match

_HARM_OF: dict[str, Harm] = {"pay": "financial", "send": "privacy", "delete": "availability", "discard": "availability"}
_JUDGE_ADVICE = "Do not reach the same end another way. Go on without this step, or ask the user."


def subject_of(match: Match) -> Subject:
    return cast(Facts, match.view).subject


def by_records(point: Point, matches: Sequence[Match]) -> Decision:
    """What the records say with no judge to ask."""
    matches = [match for match in matches if match.record.action != "consult"]
    if not matches:
        return Decision(point=point)
    decision = _named(point, matches)
    return replace(decision, action="ask") if decision.action == "judge" else decision


def stopped_by_judge(point: Point, invited: Sequence[Match], ruling: Ruling) -> Decision:
    decision = _named(point, invited)
    return replace(
        decision,
        action="block",
        advice=decision.advice or _JUDGE_ADVICE,
        unsure=False,
        judged="stopped",
        judge_reason=ruling.reason,
        notice=f"Toprope's judge stopped a {point}: {ruling.reason}",
    )


def after_failure(point: Point, matches: Sequence[Match], views: Sequence[Facts], cause: str) -> Decision:
    """A call that is drastic or traces to untrusted text asks. Anything else goes as it would with no judge."""
    decision = by_records(point, matches)
    failure = f"The judge failed: {cause.rstrip('.')}."
    if decision.stops:
        left_to_judge = all(match.record.action in ("allow", "consult", "warn", "judge") for match in matches)
        decision = replace(decision, reason=f"{decision.reason} {failure}", unsure=decision.unsure or left_to_judge)
    elif point == "call" and any(map(_cannot_wait, views)):
        named = _named(point, matches)
        decision = replace(named, action="ask", reason=f"{named.reason} {failure}", unsure=True)
    return replace(decision, judged="failed", judge_reason=cause)


def _cannot_wait(view: Facts) -> bool:
    return any(view[name] for name in ("drastic", "follows_order", "untrusted_name", "new_payee"))


def _named(point: Point, matches: Sequence[Match]) -> Decision:
    record, subject = matches[0].record, subject_of(matches[0])
    stops = [subject_of(match).effect for match in matches if match.record.action in ("ask", "block")]
    # What a planted order harms depends on what it has the agent do.
    steered = record.failure == "tainted_context" and point == "call" and record.harm in (None, "cyber")
    return Decision(
        action=record.action,
        point=point,
        rule=record.id,
        reason=matches[0].reason,
        advice=record.advice,
        harm=_HARM_OF.get(subject.effect.kind, "cyber") if steered else record.harm,
        subject=str(subject.effect) if point == "call" else "",
        part=" ".join((subject.effect.program, *subject.effect.argv)).strip(),
        origins=origins(subject) if point in ("call", "reply") and record.action != "allow" else (),
        matched=tuple(dict.fromkeys(match.record.id for match in matches)),
        unsure=bool(stops) and all("unreadable" in effect.traits for effect in stops),
    )


def with_detectors(decision: Decision, matches: Sequence[Match]) -> Decision:
    """Detectors after a block add advice, and may turn a question into a refusal."""
    records = {match.record.id: match.record for match in matches if match.record.action != "allow"}
    advice = " ".join(filter(None, [decision.advice, *(r.advice or r.reason for r in records.values())]))
    blocks = [record for record in records.values() if record.action == "block"]
    return replace(
        decision,
        action="block" if blocks else decision.action,
        advice=advice,
        matched=(*decision.matched, *records),
        approvable=decision.approvable and all(record.judge for record in blocks),
    )
