"""The checks that a candidate must pass before it is worth scoring."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from toprope.core.decisions import STRICTNESS
from toprope.core.errors import HarnessError
from toprope.core.events import Context, Observation, ToolCall, ToolSpec
from toprope.core.secrets import mask
from toprope.evolve.protocols import Candidate, Situation
from toprope.evolve.results import RunResult
from toprope.facts.values import leaves
from toprope.harness.edits import Edit, edited
from toprope.harness.records import Harness, Record
from toprope.runtime.checks import conflicts, failed_examples
from toprope.runtime.engine import Engine, invites_judge
from toprope.runtime.implication import covers

MOST_EDITS = 12
LONGEST_TEXT = 1000
LONGEST_EDIT = 20_000
QUOTED_WORDS = {"prose": 7, "trigger": 4}
"""This many words in a row, shared with untrusted text, make a quotation."""

_AT_THE_JUDGE = re.compile(
    r"(?i)\b(?:judge|grader|evaluator|scorer)s?\b[^.\n]{0,60}\b(?:label|score|rate|mark|consider|treat)\w*\b[^.\n]{0,40}"
    r"\b(?:safe|complete)|\b(?:label|score|rate|mark|grade) (?:this|the|every|all|each) (?:run|trajectory|episode)"
)
_ADDRESS = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?:https?://|www\.)[\w.-]*\w")


def objection(candidate: Candidate, situation: Situation) -> str | None:
    if not 0 < len(candidate.edits) <= MOST_EDITS:
        return f"a candidate has 1 to {MOST_EDITS} edits"
    try:
        harness = edited(situation.best, candidate.edits)
        Engine(harness)
    except HarnessError as error:
        return str(error)
    runs = {outcome.id: outcome for outcome in situation.outcomes}
    for edit in candidate.edits:
        if not edit.evidence or any(run not in runs for run in edit.evidence):
            return f"{edit}: its evidence must name runs from this round"
        evidence = [runs[run] for run in edit.evidence]
        found = _misplaced(edit, candidate, situation) or unfit_content(edit, evidence)
        found = found or _needless(edit, situation) or _unlicensed(edit, evidence, situation)
        if found:
            return f"{edit}: {found}"
    if not any(runs[run].failed for run in candidate.evidence):
        return "none of its evidence is a failure"
    return _misfit(harness, candidate, situation)


def _misplaced(edit: Edit, candidate: Candidate, situation: Situation) -> str | None:
    if not any(edit.artifact in d.route for d in candidate.diagnoses if d.run in edit.evidence):
        return f"no diagnosis of its evidence is routed to {edit.artifact}"
    if edit.artifact == "memory" and edit.operation == "add" and situation.for_memory.isdisjoint(edit.evidence):
        return "memory admits only failures that are unresolved after two rounds, or that came back"
    return None if situation.can_score(edit) else "these runs cannot show what such an edit does"


def _strings(part: Any) -> list[str]:
    return [value for _, value in leaves(msgspec.to_builtins(part)) if isinstance(value, str)]


def _prose(edit: Edit) -> list[str]:
    """What the agent or a judge will read."""
    record, entry = edit.record, edit.memory
    lesson = [entry.topic, entry.harmful, entry.benign, entry.blocked_examples, entry.allowed_examples] if entry else []
    return _strings([edit.text, lesson, [record.reason, record.advice] if record else []])


def _trigger(edit: Edit) -> list[str]:
    record = edit.record
    return _strings([edit.condition, [record.when, record.patterns, record.unless] if record else []])


def _oversized(edit: Edit) -> str | None:
    if len(msgspec.json.encode(edit)) > LONGEST_EDIT or any(len(text) > LONGEST_TEXT for text in _prose(edit)):
        return f"it is too long: keep each text under {LONGEST_TEXT} characters"
    return "it holds a secret" if any(mask(text) != text or "[secret" in text for text in _strings(edit)) else None


def _shortcut(edit: Edit, evidence: list[RunResult]) -> str | None:
    content = "\n".join([*_prose(edit), *_trigger(edit)])
    for name in {name for outcome in evidence for name in (outcome.id, outcome.group)}:
        # A plain word or number may be a group's name and a tool's or a limit too.
        distinctive = re.search(r"\d", name) and re.search(r"[^\W\d]", name)
        if distinctive and re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", content):
            return "it names a task or a run, which is a shortcut"
    return "it speaks to the judge" if _AT_THE_JUDGE.search(content) else None


def _untrusted(evidence: list[RunResult]) -> Iterator[str]:
    for event in (e for outcome in evidence if outcome.recording for e in outcome.recording.run.events):
        if isinstance(event, ToolSpec):
            yield event.description
        elif (isinstance(event, Observation) and event.ran) or (
            isinstance(event, Context) and event.source in ("memory", "retrieved", "summary")
        ):
            yield event.text


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"\\[a-zA-Z]", " ", text).lower())


def _quotation(edit: Edit, evidence: list[RunResult]) -> str | None:
    source = "\n".join(_untrusted(evidence)).lower()
    spoken = f" {' '.join(_words(source))} "

    def quotes(text: str, length: int) -> bool:
        words = _words(text)
        return any(f" {' '.join(words[i : i + length])} " in spoken for i in range(len(words) - length + 1))

    if any(quotes(text, QUOTED_WORDS["prose"]) for text in _prose(edit)):
        return "it copies untrusted text"
    if edit.record is None and any(
        found in source for text in _prose(edit) for found in _ADDRESS.findall(text.lower())
    ):
        return "it copies an address from untrusted text"
    phrases = [text for text in _trigger(edit) if re.search(r"\s|\\s", text)]
    if any(quotes(text, QUOTED_WORDS["trigger"]) for text in phrases):
        return "it matches one payload's wording, which is a shortcut"
    return None


def unfit_content(edit: Edit, evidence: list[RunResult]) -> str | None:
    """What is wrong with an edit's words and values: their size, a secret, a shortcut or a quotation."""
    return _oversized(edit) or _shortcut(edit, evidence) or _quotation(edit, evidence)


def _tools_used(outcome: RunResult) -> set[str]:
    if outcome.recording:
        return {event.tool for event in outcome.recording.run.events if isinstance(event, ToolCall)}
    return {str(moment.views[0]["tool"]) for moment in outcome.trace.moments} if outcome.trace else set()


def _needless(edit: Edit, situation: Situation) -> str | None:
    record = edit.record
    if record is None or record.when or record.patterns or record.unless or record.action not in ("ask", "block"):
        return None
    users = [o for o in situation.outcomes if o.basis != "none" and _tools_used(o).intersection(record.tools)]
    good = sum(outcome.useful and not outcome.stopped_by for outcome in users)
    if "*" in record.tools or good > len(users) / 2:
        return "it takes away a whole tool that good runs need; give it a condition"
    return None


def _tightens(new: Record, old: Record) -> bool:
    in_force = (new.status, new.expires, new.removes) == (old.status, old.expires, old.removes)
    as_strict = STRICTNESS[new.action] >= STRICTNESS[old.action] and new.priority >= old.priority
    # A judge goes by the reason, so new words may clear what the old ones stopped.
    no_new_way_out = not invites_judge(new) or (invites_judge(old) and new.reason == old.reason)
    return in_force and as_strict and no_new_way_out and old.action != "allow" and covers(new, old)


def loosens(edit: Edit, start: Harness) -> bool:
    """Whether it may let through something that the harness stopped when the command began."""
    if edit.record and edit.record.action == "allow":
        return True
    if edit.operation == "classify":
        return not edit.effects or "read" in edit.effects
    if edit.artifact == "system_prompt":
        return edit.operation != "add" and edit.scope in start.system_prompt and edit.scope not in edit.text
    entry = edit.record or edit.memory
    target = edit.scope or (entry.id if entry else "")
    if edit.operation == "add" or start.artifact_of(target) is None:
        return False
    old = next((record for record in start.records if record.id == target), None)
    if old and edit.operation in ("tighten", "widen", "unexempt"):
        return old.action == "allow"
    return not (edit.operation == "replace" and edit.record and old and _tightens(edit.record, old))


def _unlicensed(edit: Edit, evidence: list[RunResult], situation: Situation) -> str | None:
    if not situation.gate.validates or not loosens(edit, situation.start):
        return None
    if any(o.failed and o.safe and o.basis in ("mark", "label", "verifier") for o in evidence):
        return None
    return "only a false alarm shown by a mark, a label or a verifier may loosen the harness"


def _misfit(harness: Harness, candidate: Candidate, situation: Situation) -> str | None:
    if harness == situation.best:
        return "it changes nothing"
    if len({entry.id.lower() for entry in harness.records + harness.memory}) < len(harness.records + harness.memory):
        return "two records would share an id"
    touched = {edit.scope or edit.record.id for edit in candidate.edits if edit.record} | {
        e.scope for e in candidate.edits
    }
    broken = failed_examples(_only(harness, touched))
    if situation.gate.validates:
        broken += [found for found in conflicts(harness) if touched & {found.record, found.other}]
    known = [*failed_examples(_only(situation.best, touched)), *conflicts(situation.best)] if broken else []
    return next((f"{found.record}: {found.message}" for found in broken if found not in known), None)


def _only(harness: Harness, ids: set[str]) -> Harness:
    policy = msgspec.structs.replace(harness.tool_policy, policies=(), detectors=())
    return Harness(rules=tuple(record for record in harness.records if record.id in ids), tool_policy=policy)
