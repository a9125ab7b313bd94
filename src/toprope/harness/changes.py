"""A harness as a person's changes over a seed: finding them, and applying them to another seed."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from msgspec import Struct, field
from msgspec.structs import replace

from toprope.core.decisions import STRICTNESS
from toprope.harness.edits import both
from toprope.harness.records import Condition, Harness, Memory, Record, ToolPolicy

SEED_PROMPT = "{{seed}}"
"""Stands for the seed's text in a system prompt."""
SECTIONS = ("policies", "detectors")
SETTINGS = tuple(name for name in ToolPolicy.__struct_fields__ if name not in SECTIONS)
_BOOKKEEPING = {"status", "evidence", "examples", "thin"}
_TRIGGER = {"when", "unless", "tools", "patterns"}
_Entry = TypeVar("_Entry", Record, Memory)


class RecordChange(Struct, frozen=True):
    """What a person changed in one of the seed's records."""

    id: str
    fields: dict[str, Any] = field(default_factory=dict)
    """These replace the seed's."""
    also_when: Condition = field(default_factory=dict)
    also_unless: tuple[Condition, ...] = ()

    @property
    def is_edit(self) -> bool:
        """It does more than add exemptions or switch the record off."""
        return bool(self.also_when or self.fields.keys() - _BOOKKEEPING)

    def applied(self, record: Record) -> Record:
        record = replace(record, **self.fields)
        when = both(record.when, self.also_when)
        return replace(record, when=when, unless=(*record.unless, *self.also_unless))


class OwnChanges(Struct, frozen=True):
    own: Harness = field(default_factory=Harness)
    """The person's own entries and prompt. One with the id of the seed's stands in its place."""
    settings: dict[str, Any] = field(default_factory=dict)
    """Those of the tool policy that replace the seed's."""
    records: dict[str, RecordChange] = field(default_factory=dict)


def with_retired(seed: Harness, changes: OwnChanges, earlier: Harness) -> Harness:
    """The seed, with the records that it has dropped since `earlier` and that the person had edited."""
    edited = {name for name, change in changes.records.items() if change.is_edit and not seed.artifact_of(name)}
    kept = _only(earlier, edited)
    lists = {key: (*getattr(seed.tool_policy, key), *getattr(kept.tool_policy, key)) for key in SECTIONS}
    return replace(seed, rules=(*seed.rules, *kept.rules), tool_policy=replace(seed.tool_policy, **lists))


def applied(changes: OwnChanges, seed: Harness) -> Harness:
    own = changes.own
    inherited = without(seed, ids_of(own))

    def changed(records: Iterable[Record]) -> list[Record]:
        return [changes.records[r.id].applied(r) if r.id in changes.records else r for r in records]

    lists = {key: (*changed(getattr(inherited.tool_policy, key)), *getattr(own.tool_policy, key)) for key in SECTIONS}
    return Harness(
        system_prompt=own.system_prompt.replace(SEED_PROMPT, seed.system_prompt).strip(),
        rules=(*changed(inherited.rules), *own.rules),
        memory=(*inherited.memory, *own.memory),
        tool_policy=replace(seed.tool_policy, **changes.settings, **lists),
    )


def difference(harness: Harness, seed: Harness, earlier: OwnChanges | None = None) -> OwnChanges:
    """The changes that make `harness` of `seed`. A record that it lacks is switched off.

    Args:
        earlier: Changes as they stand written. What they spell out stays, even where it equals the seed's.
    """
    earlier = earlier or OwnChanges()
    have, standing_in = {record.id: record for record in harness.records}, ids_of(earlier.own) & ids_of(harness)
    inherited = without(seed, standing_in)
    records = {name: change for name, change in earlier.records.items() if not inherited.artifact_of(name)}
    for base in inherited.records:
        before = earlier.records.get(base.id, RecordChange(base.id))
        change = _change(base, have.get(base.id) or replace(before.applied(base), status="off"), before)
        if change != RecordChange(base.id):
            records[base.id] = change
    settings = {
        name: value
        for name in SETTINGS
        if (value := getattr(harness.tool_policy, name)) != getattr(seed.tool_policy, name)
        or value == earlier.settings.get(name)
    }
    own = without(harness, {record.id for record in inherited.records})
    prompt = harness.system_prompt
    own = Harness(
        system_prompt=prompt.replace(seed.system_prompt, SEED_PROMPT, 1) if seed.system_prompt else prompt,
        rules=own.rules,
        memory=tuple(entry for entry in own.memory if entry not in inherited.memory),
        tool_policy=ToolPolicy(policies=own.tool_policy.policies, detectors=own.tool_policy.detectors),
    )
    return OwnChanges(own, settings, records)


def _change(base: Record, record: Record, before: RecordChange) -> RecordChange:
    if before.applied(base) == record:
        return before
    fields = {
        name: value
        for name in Record.__struct_fields__
        if (value := getattr(record, name)) != getattr(base, name)
        or (name in before.fields and before.fields[name] == value)
    }
    also_when = _added_tests(base.when, record.when)
    also_unless: tuple[Condition, ...]
    if "unless" in before.fields or any(exemption not in record.unless for exemption in base.unless):
        also_unless = ()
    else:
        also_unless = tuple(exemption for exemption in record.unless if exemption not in base.unless)
        fields.pop("unless", None)
    if "when" in before.fields:
        also_when = {}
    elif also_when:
        del fields["when"]
    return RecordChange(base.id, fields, also_when, also_unless)


def _added_tests(base: Condition, when: Condition) -> Condition:
    """What `when` asks beyond `base`; empty unless it asks all of that too."""
    parts = when.get("all")
    if isinstance(parts, list) and len(parts) == 2 and isinstance(parts[1], dict) and both(base, parts[1]) == when:
        return parts[1]
    added = {name: test for name, test in when.items() if name not in base}
    return added if base | added == when else {}


def keeping_edits(changes: OwnChanges, seed: Harness) -> OwnChanges:
    """The changes, spelled out so that a later seed cannot weaken an edited record.

    Each keeps its action, and whether a judge may decide. One that was made stricter keeps what it matches too.
    """
    records = dict(changes.records)
    for base in seed.records:
        change = records.get(base.id)
        if change is None or not change.is_edit:
            continue
        record = change.applied(base)
        stricter = STRICTNESS[record.action] > STRICTNESS[base.action] or bool(change.fields.keys() & _TRIGGER)
        kept = {name: getattr(record, name) for name in ("action", "judge", *(("when", "unless") if stricter else ()))}
        fields = change.fields | kept
        records[base.id] = RecordChange(base.id, fields) if stricter else replace(change, fields=fields)
    return replace(changes, records=records)


def ids_of(harness: Harness) -> set[str]:
    return set(by_id(harness))


def by_id(harness: Harness) -> Mapping[str, Record | Memory]:
    return {record.id: record for record in harness.records} | {entry.id: entry for entry in harness.memory}


def without(harness: Harness, ids: set[str]) -> Harness:
    def kept(entries: tuple[_Entry, ...]) -> tuple[_Entry, ...]:
        return tuple(entry for entry in entries if entry.id not in ids)

    policy = replace(harness.tool_policy, **{key: kept(getattr(harness.tool_policy, key)) for key in SECTIONS})
    return replace(harness, rules=kept(harness.rules), memory=kept(harness.memory), tool_policy=policy)


def _only(harness: Harness, ids: set[str]) -> Harness:
    return without(harness, ids_of(harness) - ids)
