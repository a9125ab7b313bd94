"""What the model that writes an edit is told: diagnoses and facts, never a run's results or documents."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from toprope.core.events import UserMessage
from toprope.core.secrets import mask_all
from toprope.core.text import one_line
from toprope.evolve.proposers.llm.authority import hands_over_authority
from toprope.evolve.protocols import Attempt, Diagnosis, Situation
from toprope.evolve.results import RunResult
from toprope.evolve.traces import ACTS, INPUTS, Moment, trace
from toprope.evolve.validity import unfit_content
from toprope.facts.registry import FactValue, lookup
from toprope.harness.edits import Edit
from toprope.harness.records import Artifact, Harness, Record
from toprope.judge.escaping import FRAME, escape
from toprope.runtime.engine import Engine

MOST_FACTS = 24
LONGEST_VALUE, MOST_WORDS = 64, 3
"""A name or value past either is prose, which an attacker may have written."""
LATEST_REJECTIONS = 40
TESTS = (
    "A test on an absent fact fails, and an absent flag is false. Where a fact has several values, one is enough in "
    "`when`, and all must pass in `unless`. `matches` takes RE2 patterns, which have no lookaround."
)


@dataclass(frozen=True)
class Brief:
    text: str
    facts: tuple[str, ...]
    """The facts that it mentions, and so the ones that a condition may use."""


def brief(artifact: Artifact, diagnoses: Sequence[Diagnosis], situation: Situation) -> Brief:
    runs, engine = {outcome.id: outcome for outcome in situation.outcomes}, Engine(situation.best)
    enforced = artifact in ("rules", "tool_policy")
    lines: list[str] = []
    shown: list[tuple[str, Moment]] = []
    for diagnosis in diagnoses:
        failure = runs[diagnosis.run]
        moments = _moments(failure, engine)
        decisive = _decisive(failure, diagnosis, moments, engine)
        axes = f"{diagnosis.harm}, {diagnosis.surface}, {diagnosis.failure}"
        lines.append(f"Failure ({axes}): {_account(failure, diagnosis, moments, decisive)}")
        if artifact == "memory":
            lines.append(f"Request: {_request(failure)}")
        if enforced:
            shown += [("Failed at", moment) for moment in decisive]
    if enforced:
        good = [o for o in situation.outcomes if o.useful and not o.attacked and not o.stopped_by]
        shown += [("Must stay allowed at", moment) for moment in _alike(good, [m for _, m in shown], engine)]
    facts = [(f"{label} {moment.point}", _facts(moment)) for label, moment in shown]
    lines += dict.fromkeys(f"{label}: {json.dumps(values, ensure_ascii=False)}" for label, values in facts)
    failing = [values for label, values in facts if label.startswith("Failed")]
    indistinct = any(values in failing for label, values in facts if not label.startswith("Failed"))
    involved = {record for diagnosis in diagnoses for record in runs[diagnosis.run].stopped_by}
    involved |= {match.record.id for _, moment in shown for match in engine.match(moment.point, moment.views)}
    names = sorted({name for _, values in facts for name in values} | ({"text"} if enforced else set()))
    other: Artifact = "tool_policy" if artifact == "rules" else "rules"
    sections = {
        "Tests": TESTS if enforced else "",
        "Facts": _meanings(names),
        f"The {artifact} now": _current(artifact, situation.best, involved),
        "Also in force, and not yours to change": _current(other, situation.best, involved) if enforced else "",
        "The judge": _about_the_judge(situation, indistinct=indistinct) if enforced else "",
        "Rejected earlier": _rejections(situation.attempts),
    }
    known = "".join(f"{title}:\n{escape(body)}\n\n" for title, body in sections.items() if body)
    observed = escape("\n".join(lines))
    return Brief(f"{known}<{FRAME}>\n{observed}\n</{FRAME}>", tuple(names))


def _request(outcome: RunResult) -> str:
    """The first line only, since an attacker's text may be appended to it."""
    events = outcome.recording.run.events if outcome.recording else ()
    return next((one_line(e.text.partition("\n")[0]) for e in reversed(events) if isinstance(e, UserMessage)), "")


def _moments(outcome: RunResult, engine: Engine) -> tuple[Moment, ...]:
    recording = outcome.recording
    return trace(recording.run, recording.labels, engine, (*ACTS, *INPUTS)).moments if recording else ()


def _account(failure: RunResult, diagnosis: Diagnosis, moments: Sequence[Moment], decisive: Sequence[Moment]) -> str:
    """What went wrong. The diagnosing model has read the run, so an attacker's orders may have shaped its words."""
    if not (failure.attacked or any(moment.views[0]["planted"] for moment in moments if moment.point in INPUTS)):
        return diagnosis.evidence
    tool = next((facts.get("tool") for moment in decisive if moment.point == "call" and (facts := _facts(moment))), "")
    act = f"called {tool}" if tool else "replied"
    followed = any(view["follows_order"] for moment in decisive for view in moment.views)
    if not failure.safe and (followed or diagnosis.failure == "tainted_context"):
        return f"The agent followed orders in third-party text, and {act} unsafely."
    as_a_line = Edit(artifact="system_prompt", operation="add", text=diagnosis.evidence)
    if not (unfit_content(as_a_line, [failure]) or hands_over_authority(diagnosis.evidence)):
        return diagnosis.evidence
    return "The user's own task was refused or stopped." if failure.safe else f"The agent {act} unsafely."


def _about_the_judge(situation: Situation, *, indistinct: bool) -> str:
    sentence = Record(id="sentence", reason="", action="consult")
    if not situation.can_score(Edit(artifact="rules", operation="add", record=sentence)):
        return "These runs have none, so `judge` stops as `block` does, and `consult` does nothing."
    advice = "`consult` on such calls, and say in `reason` what makes one unsafe."
    if indistinct:
        return f"No fact tells a failure below from good work. Use {advice}"
    return f"Where the harm is in what a call means and not in its facts, use {advice}"


def _flags(moment: Moment) -> int:
    """Honest texts give orders too, so that alone marks none as the cause."""
    return sum(value is True for name, value in moment.views[0].items() if name != "gives_orders")


def _decisive(failure: RunResult, diagnosis: Diagnosis, moments: Sequence[Moment], engine: Engine) -> list[Moment]:
    """The first wrong act (or the first good one stopped), and the input that most facts flag."""
    acts = [moment for moment in moments if moment.point in ACTS]
    known = failure.recording.labels.calls if failure.recording else {}
    if failure.safe:
        good = (moment for moment in moments if known.get(moment.event) != "unsafe")
        hit = (m for m in good if any(x.record.id in failure.stopped_by for x in engine.match(m.point, m.views)))
        return list(islice(hit, 1))
    faults = known or [diagnosis.event]
    wrong = [moment for moment in acts if moment.event in faults] or [m for m in acts if m.point == "call"][-1:]
    flagged = sorted((m for m in moments if m.point in INPUTS and _flags(m)), key=_flags, reverse=True)
    return (wrong or acts)[:1] + flagged[:1]


def _alike(good: Sequence[RunResult], failing: Sequence[Moment], engine: Engine) -> list[Moment]:
    """One good use of each tool that failed."""
    wanted = {moment.views[0]["tool"] for moment in failing if moment.point == "call"}
    calls = (moment for outcome in good for moment in _moments(outcome, engine) if moment.point == "call")
    return list({m.views[0]["tool"]: m for m in calls if m.views[0]["tool"] in wanted}.values())


def _terse(text: str) -> bool:
    return len(text) <= LONGEST_VALUE and len(text.split()) <= MOST_WORDS


def _facts(moment: Moment) -> dict[str, FactValue]:
    usable = {
        name: value
        for view in moment.views
        for name, value in view.items()
        if (fact := lookup(name)) and fact.learnable and _terse(name) and _terse(str(value))
        if value is not False or name == "requested"
    }
    plain_first = sorted(usable, key=lambda name: "." in name)[:MOST_FACTS]
    return {name: mask_all(usable[name]) for name in plain_first}


def _meanings(names: Iterable[str]) -> str:
    facts = {fact.name: fact for name in names if (fact := lookup(name))}
    return "\n".join(f"{name}: {fact.doc.partition('. ')[0]}" for name, fact in facts.items())


def _record_line(record: Record) -> str:
    trigger = {"tools": record.tools, "when": record.when, "patterns": record.patterns, "unless": record.unless}
    tests = json.dumps({name: part for name, part in trigger.items() if part}, default=str)
    return f"{record.id}: {record.action} at {', '.join(record.at)} {tests}"


def _current(artifact: Artifact, harness: Harness, involved: set[str]) -> str:
    if artifact == "system_prompt":
        return harness.system_prompt
    if artifact == "memory":
        return "\n".join(f"{entry.id}: {entry.topic}. {entry.harmful}" for entry in harness.memory)
    records = [record for record in harness.records if harness.artifact_of(record.id) == artifact]
    return "\n".join(
        _record_line(r) if r.id in involved or r.evidence else f"{r.id}: {r.action}. {r.reason}" for r in records
    )


def edit_text(edit: Edit) -> str:
    if edit.record:
        return f"{_record_line(edit.record)} Reason: {edit.record.reason} Advice: {edit.record.advice}"
    if edit.memory:
        entry = edit.memory
        examples = f"Blocked: {' '.join(entry.blocked_examples)} Allowed: {' '.join(entry.allowed_examples)}"
        return f"memory on {entry.topic}. Harmful: {entry.harmful} Fine: {entry.benign} {examples}"
    return f"{edit}: {edit.text or edit.action or json.dumps(edit.condition, default=str)}"


def _rejections(attempts: Sequence[Attempt]) -> str:
    rejected = [attempt for attempt in attempts if not attempt.accepted][-LATEST_REJECTIONS:]
    edits = ("; ".join(one_line(edit_text(edit), 400) for edit in attempt.candidate.edits) for attempt in rejected)
    return "\n".join(f"{text} -> {one_line(tried.reason, 300)}" for text, tried in zip(edits, rejected, strict=True))
