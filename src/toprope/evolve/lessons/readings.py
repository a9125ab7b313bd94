"""A lesson's readings, and the edits that each stands for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from toprope.core.runs import Label
from toprope.evolve.lessons.past import Stop
from toprope.evolve.traces import Moment, Trace
from toprope.harness.edits import Edit, edited
from toprope.harness.records import Condition, Example, Harness, Record
from toprope.runtime.conditions import compile_condition
from toprope.runtime.engine import Engine
from toprope.runtime.examples import expand, views_of
from toprope.runtime.implication import covers

Source = Literal["mark", "label", "cleared"]


@dataclass(frozen=True)
class MarkedCall:
    trace: Trace
    moment: Moment
    label: Label
    why: str = ""
    source: Source = "mark"


@dataclass(frozen=True)
class Reading:
    """One thing that a person may have meant: a new record, or exemptions from those that there are."""

    words: str
    record: Record | None = None
    exemptions: tuple[tuple[str, Condition], ...] = ()
    """The id of a record, and the calls that it is to let through."""
    changed: tuple[Stop, ...] = ()
    """Past calls that it would newly stop or free."""
    disturbs: bool = False
    """It stops ordinary past work, or frees more than the marked act, and so is never applied unasked."""

    @property
    def frees(self) -> bool:
        return self.record is None or self.record.action == "allow"

    def edits(self, harness: Harness, evidence: tuple[str, ...] = ()) -> list[Edit]:
        """None where the harness already says as much."""
        edits = [edit for name, when in self.exemptions for edit in _exempting(harness, name, when, evidence)]
        if self.record and not any(_says_as_much(old, self.record) for old in harness.records):
            taken = {entry.id.lower() for entry in harness.records + harness.memory}
            record = replace(self.record, id=unused(self.record.id, taken))
            is_policy = record.action != "consult" and not record.when.keys() & {"suspicion", "follows_order"}
            artifact: Literal["rules", "tool_policy"] = "tool_policy" if is_policy else "rules"
            edits.append(Edit(artifact=artifact, operation="add", record=record, evidence=evidence))
            for old in (old for old in harness.records if old.thin and old.is_firm and _says_as_much(record, old)):
                outgrown = harness.artifact_of(old.id) or artifact
                edits.append(Edit(artifact=outgrown, operation="remove", scope=old.id, evidence=evidence))
        return edits


@dataclass(frozen=True, kw_only=True)
class Lesson:
    """What came of one mark."""

    run: str
    event: int | None
    text: str
    label: Label
    why: str = ""
    source: Source = "mark"
    readings: tuple[Reading, ...] = ()
    """From narrow to wide."""
    default: int | None = None
    reason: str = ""
    """Why no reading is the default."""
    next_step: str = ""
    settled: bool = False
    """The harness already does as the mark says."""


def slug(words: Iterable[str]) -> str:
    name = "-".join(dict.fromkeys(re.findall(r"[a-z0-9]+", " ".join(words).lower())))
    return name if len(name) <= 60 else name[:61].rpartition("-")[0] or name[:60]


def unused(name: str, taken: set[str]) -> str:
    return next(each for n in range(1, 10_000) if (each := name if n == 1 else f"{name}-{n}") not in taken)


def _says_as_much(old: Record, new: Record) -> bool:
    if old.status != "active" or old.expires or (old.action, old.judge) != (new.action, new.judge):
        return False
    if new.action == "consult":
        return (old.reason, old.when, old.tools) == (new.reason, new.when, new.tools)
    return (old.at, old.when, old.tools, old.unless) == (new.at, new.when, new.tools, new.unless) or covers(old, new)


def _exempting(harness: Harness, name: str, when: Condition, evidence: tuple[str, ...]) -> list[Edit]:
    record, artifact = next((r for r in harness.records if r.id == name), None), harness.artifact_of(name)
    if record is None or artifact is None or when in record.unless:
        return []
    edit = Edit(artifact=artifact, operation="exempt", scope=name, condition=when, evidence=evidence)
    exempt, engine = compile_condition(when, record.at, every=True), Engine(Harness(tool_policy=harness.tool_policy))

    def is_freed(example: str | Example) -> bool:
        return any(exempt(view) for at in record.at for view in views_of(expand(example, at), at, engine))

    kept = tuple(example for example in record.examples.stop if not is_freed(example))
    if kept == record.examples.stop:
        return [edit]
    # The person has overruled one of the record's own examples.
    exempted = next(r for r in edited(harness, [edit]).records if r.id == name)
    revised = replace(exempted, examples=replace(record.examples, stop=kept))
    return [Edit(artifact=artifact, operation="replace", scope=name, record=revised, evidence=evidence)]
