"""Writes a changed harness back into its files, keeping people's comments and layout."""

import difflib
from collections.abc import Iterable
from contextlib import suppress
from textwrap import dedent
from typing import Any

import msgspec

from toprope.core.errors import HarnessError
from toprope.harness import yaml_patch, yaml_text
from toprope.harness.changes import SECTIONS, SETTINGS, OwnChanges, RecordChange, by_id, difference
from toprope.harness.marker import marker_of
from toprope.harness.parsing import Files, Written, seed_under, written
from toprope.harness.records import FILE_OF, Harness, Memory, Record, ToolPolicy

Entry = Record | Memory
_PROMPT, _RULES, _MEMORY, _POLICY = FILE_OF.values()


def _plain(part: Any) -> Any:
    return msgspec.json.decode(msgspec.json.encode(part))


def _plain_entry(entry: Entry | RecordChange) -> dict[str, Any]:
    if isinstance(entry, RecordChange):
        added = {"also_when": entry.also_when, "also_unless": entry.also_unless}
        fields = {"id": entry.id} | entry.fields | {name: tests for name, tests in added.items() if tests}
        return dict(_plain(fields))
    defaults = {"examples": {}, "at": ["call"]}
    return {name: value for name, value in _plain(entry).items() if value != defaults.get(name)}


def entry_text(entry: Entry) -> str:
    """One record as it would stand in its file."""
    return dedent(yaml_text.block([_plain_entry(entry)], 1))


def _data(content: Written, order: Iterable[str]) -> dict[str, dict[str, Any]]:
    """The plain data of each YAML file. Entries with an id in `order` come first, and in that order."""
    place = {name: position for position, name in enumerate(order)}

    def listed(entries: Iterable[Entry | RecordChange]) -> list[dict[str, Any]]:
        return [_plain_entry(entry) for entry in sorted(entries, key=lambda entry: place.get(entry.id, len(place)))]

    own, changed = content.changes.own, content.changes.records.values()
    sections = {key: listed(getattr(own.tool_policy, key)) for key in SECTIONS}
    data = {
        _RULES: {"rules": listed(own.rules)},
        _MEMORY: {"memory": listed(own.memory)},
        _POLICY: _plain(content.changes.settings) | sections,
    }
    for name in (_RULES, _POLICY):
        if here := listed(change for change in changed if content.files[change.id] == name):
            data[name]["changes"] = here
    return data


def rewrite(files: Files, new: Harness) -> Files:
    """The files' text once they hold `new`. New records go last, and lines that need no change stay as they are."""
    old = written(files)
    if marker_of(files).extends:
        return rewrite_changes(files, difference(new, seed_under(old.changes), old.changes))
    settings = {
        name: value
        for name in SETTINGS
        if (value := getattr(new.tool_policy, name)) != getattr(ToolPolicy(), name) or name in old.changes.settings
    }
    return _rewritten(files, old, Written(OwnChanges(new, settings), {}))


def rewrite_changes(files: Files, changes: OwnChanges, *, home: Harness | None = None) -> Files:
    """The files' text once they hold these changes. Each goes to the file that `home` or the seed has its record in."""
    old, home = written(files), home or seed_under(changes)
    places = {name: _RULES if home.artifact_of(name) == "rules" else _POLICY for name in changes.records}
    return _rewritten(files, old, Written(changes, places | old.files))


def _rewritten(files: Files, old: Written, new: Written) -> Files:
    order = [*by_id(old.changes.own), *old.changes.records]
    before, after = _data(old, order), _data(new, order)
    result = dict(files)
    if (prompt := new.changes.own.system_prompt) != old.changes.own.system_prompt:
        result[_PROMPT] = f"{prompt}\n"
    staying = {"", *by_id(new.changes.own), *new.changes.records}
    for name in (name for name in after if before[name] != after[name]):
        text = yaml_patch.patched(files[name], before[name], after[name])
        if not _stands_for(text, name, files, after[name], order):
            text = yaml_patch.afresh(files[name], after[name])
        present = {comment.text for comment in yaml_patch.comments(text)}
        lost = [c for c in yaml_patch.comments(files[name]) if c.text not in present and c.record in staying]
        result[name] = yaml_patch.with_comments(text, lost)
    return result


def _stands_for(text: str, name: str, files: Files, data: dict[str, Any], order: list[str]) -> bool:
    alone = files | dict.fromkeys(FILE_OF.values(), "") | {name: text}
    with suppress(HarnessError):
        return _data(written(alone), order)[name] == data
    return False


def diff(old: Files, new: Files) -> str:
    """A unified diff over the four files."""
    return "".join(
        line if line.endswith("\n") else f"{line}\n"
        for name in FILE_OF.values()
        for line in difflib.unified_diff(
            old.get(name, "").splitlines(True), new.get(name, "").splitlines(True), f"a/{name}", f"b/{name}", n=2
        )
    )
