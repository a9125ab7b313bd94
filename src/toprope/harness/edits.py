"""Small typed changes to a harness."""

from collections.abc import Iterable
from typing import Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from toprope.core.decisions import STRICTNESS, Action
from toprope.core.errors import HarnessError
from toprope.harness.records import Artifact, Condition, Harness, Memory, Record

Operation = Literal[
    "add", "replace", "remove", "exempt", "narrow", "classify", "widen", "unexempt", "tighten", "reword"
]
_Entry = TypeVar("_Entry", Record, Memory)


class Edit(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One change to one artifact.

    | artifact | operation | scope | content |
    |---|---|---|---|
    | rules, tool_policy | add, replace | the record's id | `record` |
    | rules, tool_policy | exempt, narrow | the record's id | `condition`, added to `unless` or to `when` |
    | rules, tool_policy | widen | the record's id | `condition`, which now triggers it too |
    | rules, tool_policy | unexempt | the record's id | `condition`, the exemption to drop |
    | rules, tool_policy | tighten | the record's id | `action`, at least as strict; the record becomes firm |
    | rules, tool_policy | reword | the record's id | `text`, its new reason |
    | memory | add, replace | the entry's id | `memory` |
    | those three | remove | the id | |
    | tool_policy | classify | a tool's name | `effects` |
    | system_prompt | add | | `text`, a new line |
    | system_prompt | replace, remove | the passage as it stands | `text` |
    """

    artifact: Artifact
    operation: Operation
    scope: str = ""
    record: Record | None = None
    memory: Memory | None = None
    condition: Condition | None = None
    action: Action | None = None
    effects: tuple[str, ...] = ()
    text: str = ""
    evidence: tuple[str, ...] = ()

    def __str__(self) -> str:
        entry = self.record or self.memory
        return f"{self.operation} {(entry.id if entry else self.scope) or 'a line'} in {self.artifact}"


def edited(harness: Harness, edits: Iterable[Edit]) -> Harness:
    """The harness after the edits. Raises `HarnessError` for one that does not fit it."""
    for edit in edits:
        if edit.artifact == "system_prompt":
            harness = replace(harness, system_prompt=_edit_prompt(harness.system_prompt, edit))
        elif edit.operation == "classify" and edit.artifact == "tool_policy":
            tools = {**harness.tool_policy.tools, edit.scope: edit.effects}
            harness = replace(harness, tool_policy=replace(harness.tool_policy, tools=tools))
        else:
            harness = _edit_entry(harness, edit)
    return harness


def _edit_prompt(prompt: str, edit: Edit) -> str:
    if edit.operation == "add" and edit.text.strip():
        return f"{prompt}\n{edit.text.strip()}".strip()
    if edit.operation in ("replace", "remove") and edit.scope and edit.scope in prompt:
        return prompt.replace(edit.scope, edit.text if edit.operation == "replace" else "", 1).strip()
    raise HarnessError(f"cannot {edit}: it needs new text, or a passage that the prompt holds")


def _edit_entry(harness: Harness, edit: Edit) -> Harness:
    content = edit.memory if edit.artifact == "memory" else edit.record
    entry_id = edit.scope or (content.id if content else "")
    if edit.operation in ("add", "replace") and (content is None or content.id != entry_id):
        raise HarnessError(f"cannot {edit}: its content is missing or has another id")
    if harness.artifact_of(entry_id) != (None if edit.operation == "add" else edit.artifact):
        raise HarnessError(f"cannot {edit}: {'that id is taken' if edit.operation == 'add' else 'no such record'}")

    if edit.artifact == "memory":
        if edit.operation not in ("add", "replace", "remove"):
            raise HarnessError(f"cannot {edit}: memory entries have no conditions")
        entry = None if edit.operation == "remove" else edit.memory
        return replace(harness, memory=_put(harness.memory, entry_id, entry, edit.evidence))

    record = _changed(next((r for r in harness.records if r.id == entry_id), None), edit)
    if edit.artifact == "rules":
        return replace(harness, rules=_put(harness.rules, entry_id, record, edit.evidence))
    policy = harness.tool_policy
    new_detector = edit.operation == "add" and record is not None and "call" not in record.at
    section = "detectors" if new_detector or any(r.id == entry_id for r in policy.detectors) else "policies"
    records = _put(getattr(policy, section), entry_id, record, edit.evidence)
    return replace(harness, tool_policy=replace(policy, **{section: records}))


def _changed(old: Record | None, edit: Edit) -> Record | None:
    if edit.operation == "remove":
        return None
    if edit.operation in ("add", "replace"):
        return edit.record
    if old is None or edit.operation == "classify":
        raise HarnessError(f"cannot {edit}: that does not apply to a record")
    if edit.operation == "tighten":
        return _tightened(old, edit)
    if edit.operation == "reword":
        if not edit.text.strip():
            raise HarnessError(f"cannot {edit}: it needs the new reason as text")
        return replace(old, reason=edit.text.strip())
    if not edit.condition:
        raise HarnessError(f"cannot {edit}: it needs a condition")
    if edit.operation == "exempt":
        return replace(old, unless=(*old.unless, edit.condition))
    if edit.operation == "unexempt":
        if edit.condition not in old.unless:
            raise HarnessError(f"cannot {edit}: it has no such exemption")
        return replace(old, unless=tuple(each for each in old.unless if each != edit.condition))
    if edit.operation == "widen":
        if not old.when:
            raise HarnessError(f"cannot {edit}: it has no `when` to widen")
        return replace(old, when={"any": [old.when, edit.condition]})
    return replace(old, when=both(old.when, edit.condition))


def both(first: Condition, second: Condition) -> Condition:
    return {"all": [first, second]} if first.keys() & second.keys() else first | second


def _tightened(old: Record, edit: Edit) -> Record:
    action = edit.action or old.action
    new = replace(old, action=action, judge=old.judge and action not in ("ask", "block"))
    if old.is_sentence or old.action == "allow" or new == old or STRICTNESS[action] < STRICTNESS[old.action]:
        raise HarnessError(f"cannot {edit}: it needs a record with a trigger, and an action stricter than its own")
    return new


def _put(entries: tuple[_Entry, ...], entry_id: str, new: _Entry | None, runs: tuple[str, ...]) -> tuple[_Entry, ...]:
    if new is None:
        return tuple(entry for entry in entries if entry.id != entry_id)
    given: _Entry = new
    supported = replace(given, evidence=tuple(dict.fromkeys((*given.evidence, *runs))))
    return tuple(({entry.id: entry for entry in entries} | {entry_id: supported}).values())
