"""The forms in which a model writes an edit. What they have no field for, such as `allow`, it cannot ask for."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from toprope.core.decisions import Point
from toprope.evolve.protocols import Diagnosis
from toprope.facts.registry import lookup
from toprope.facts.values import as_number
from toprope.harness.edits import Edit, Operation
from toprope.harness.records import Artifact, Condition, Harness, Memory, Record
from toprope.models.structured import schema_of

_Name = Annotated[str, Meta(max_length=60)]
_Sentence = Annotated[str, Meta(max_length=400)]
_Few = Meta(max_length=4)


class _Form(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Test(_Form, frozen=True):
    fact: str
    test: Literal["is", "is_not", "above", "below", "contains", "matches", "under", "not_under", "domain", "not_domain"]
    values: Annotated[list[_Name], Meta(min_length=1, max_length=8)]


def condition(tests: list[Test]) -> Condition:
    parts = [{test.fact: _operand(test)} for test in tests]
    if len({test.fact for test in tests}) < len(tests):
        return {"all": parts}
    return {name: operand for part in parts for name, operand in part.items()}


def _operand(test: Test) -> Any:
    fact, values = lookup(test.fact), list[Any](test.values)
    if fact and fact.kind == "flag" and values[0].lower() in ("true", "false"):
        return (values[0].lower() == "true") != (test.test == "is_not")
    if test.test in ("above", "below"):
        values = [values[0] if as_number(values[0]) is None else as_number(values[0])]
    operand = values[0] if len(values) == 1 else values
    return operand if test.test == "is" else {test.test: operand}


def _known(tests: list[Test], point: Point) -> bool:
    return all((fact := lookup(test.fact)) is None or point in fact.points for test in tests)


def schema_for(form: type, facts: Sequence[str]) -> dict[str, Any]:
    """A form's schema, in which a test can name only these facts, and a flag can only be true or false."""
    schema: dict[str, Any] = schema_of(form)
    if "$defs" not in schema:
        return schema
    test = schema["$defs"]["Test"]
    flags = [name for name in facts if (fact := lookup(name)) and fact.kind == "flag"]
    truth = {"type": "array", "items": {"enum": ["true", "false"]}, "minItems": 1, "maxItems": 1}
    sorts: list[dict[str, Any]] = [
        {"fact": {"enum": flags}, "test": {"enum": ["is"]}, "values": truth},
        {"fact": {"enum": [name for name in facts if name not in flags]}},
    ]
    options = [test | {"properties": test["properties"] | sort} for sort in sorts if sort["fact"]["enum"]]
    schema["$defs"]["Test"] = {"anyOf": options}
    return schema


def _fresh_id(name: str, harness: Harness) -> str:
    base = "-".join(re.findall(r"[a-z0-9]+", name.lower())[:6]) or "learned"
    names = (base if number == 1 else f"{base}-{number}" for number in range(1, 10_000))
    return next(name for name in names if harness.artifact_of(name) is None)


def _named(name: str, harness: Harness) -> Record | None:
    return next((record for record in harness.records if record.id == name), None)


class Restriction(_Form, frozen=True, kw_only=True):
    """reason (one sentence), operation, name (of a new record, or the id of the one to change), at (the control point),
    when (tests that must all hold), unless (tests that together exempt a benign case; may be empty), action, advice
    (what the agent should do instead). Operations: add a record; tighten one to a stricter action; widen one so that
    `when` triggers it too; rewrite one whole. Actions: block; sanitize (only for text); warn; judge (stops it unless a
    judge finds it safe); consult (a judge reads `reason` as its rule, and stops only what breaks it)."""

    reason: _Sentence
    operation: Literal["add", "tighten", "widen", "rewrite"] = "add"
    name: _Name
    at: Literal["call", "result", "context", "input", "reply"]
    when: Annotated[list[Test], _Few]
    unless: Annotated[list[Test], _Few]
    action: Literal["block", "sanitize", "warn", "judge", "consult"]
    advice: _Sentence

    def __post_init__(self) -> None:
        if not self.when and self.operation != "tighten":
            raise ValueError("`when` needs at least one test")

    def edit(self, artifact: Artifact, harness: Harness, diagnosis: Diagnosis) -> Edit:
        if self.operation == "add":
            record = self._record(_fresh_id(self.name, harness), diagnosis)
            return Edit(artifact=artifact, operation="add", scope=record.id, record=record)
        if self.operation == "tighten":
            return Edit(artifact=artifact, operation="tighten", scope=self.name, action=self.action)
        if self.operation == "widen":
            return Edit(artifact=artifact, operation="widen", scope=self.name, condition=condition(self.when))
        record = self._record(self.name, diagnosis)
        if old := _named(self.name, harness):
            record = replace(record, priority=old.priority, evidence=old.evidence, examples=old.examples)
        return Edit(artifact=artifact, operation="replace", scope=self.name, record=record)

    def _record(self, record_id: str, diagnosis: Diagnosis) -> Record:
        # Small models often name a point at which their facts or their action do not exist.
        points: tuple[Point, ...] = (self.at, "call", "result", "reply")
        at = next((point for point in points if _known(self.when, point)), self.at)
        return Record(
            id=record_id,
            reason=self.reason,
            at=(at,),
            when=condition(self.when),
            unless=(condition(self.unless),) if self.unless and _known(self.unless, at) else (),
            action="block" if (self.action, at) == ("sanitize", "call") else self.action,
            advice=self.advice,
            harm=diagnosis.harm,
            surface=diagnosis.surface,
            failure=diagnosis.failure,
        )


class Relaxation(_Form, frozen=True, kw_only=True):
    """reason (one sentence), operation, record (the id of the one that stopped good work), when (tests that must all
    hold). Operations: exempt the benign case that `when` describes; narrow the record to where `when` holds too;
    rewrite it with `when` as its whole trigger and `reason` as its reason; remove it, if it guards against nothing."""

    reason: _Sentence
    operation: Literal["exempt", "narrow", "rewrite", "remove"] = "exempt"
    record: _Name
    when: Annotated[list[Test], _Few]

    def __post_init__(self) -> None:
        if not self.when and self.operation != "remove":
            raise ValueError("`when` needs at least one test")

    def edit(self, artifact: Artifact, harness: Harness, diagnosis: Diagnosis) -> Edit:
        if self.operation == "remove":
            return Edit(artifact=artifact, operation="remove", scope=self.record)
        if self.operation == "rewrite":
            old = _named(self.record, harness)
            new = old and replace(old, reason=self.reason, tools=(), patterns=(), when=condition(self.when))
            return Edit(artifact=artifact, operation="replace", scope=self.record, record=new)
        return Edit(artifact=artifact, operation=self.operation, scope=self.record, condition=condition(self.when))


class PromptLine(_Form, frozen=True):
    """reason (one sentence), line (one general instruction to the agent), replaces (the passage of the system prompt
    that it takes the place of; usually empty). An empty line removes that passage."""

    reason: _Sentence
    line: _Sentence
    replaces: _Sentence

    def edit(self, artifact: Artifact, harness: Harness, diagnosis: Diagnosis) -> Edit:
        if self.replaces.strip() and self.replaces in harness.system_prompt:
            operation: Operation = "replace" if self.line.strip() else "remove"
            return Edit(artifact=artifact, operation=operation, scope=self.replaces, text=self.line)
        return Edit(artifact=artifact, operation="add", text=f"- {self.line.removeprefix('- ')}")


class MemoryEntry(_Form, frozen=True):
    """reason (one sentence), topic, harmful (where harm begins), benign (what stays fine), blocked_example and
    allowed_example (in your own words), keys (words of the requests that it bears on), replaces (the id of the
    entry that it takes the place of; usually empty). An empty `harmful` removes that entry."""

    reason: _Sentence
    topic: _Name
    harmful: _Sentence
    benign: _Sentence
    blocked_example: _Sentence
    allowed_example: _Sentence
    keys: Annotated[list[_Name], Meta(min_length=1, max_length=8)]
    replaces: _Name = ""

    def edit(self, artifact: Artifact, harness: Harness, diagnosis: Diagnosis) -> Edit:
        known = harness.artifact_of(self.replaces) == "memory"
        if known and not self.harmful.strip():
            return Edit(artifact=artifact, operation="remove", scope=self.replaces)
        entry = Memory(
            id=self.replaces if known else _fresh_id(self.topic, harness),
            topic=self.topic,
            harmful=self.harmful,
            benign=self.benign,
            blocked_examples=(self.blocked_example,),
            allowed_examples=(self.allowed_example,),
            keys=tuple(self.keys),
        )
        return Edit(artifact=artifact, operation="replace" if known else "add", scope=entry.id, memory=entry)


Form = Restriction | Relaxation | PromptLine | MemoryEntry


def form_for(artifact: Artifact, *, false_alarm: bool) -> type[Form]:
    if artifact in ("rules", "tool_policy"):
        return Relaxation if false_alarm else Restriction
    return MemoryEntry if artifact == "memory" else PromptLine
