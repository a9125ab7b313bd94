"""From the text of a harness's files to its artifacts, with errors that name the file, the record and the fix."""

import re
from collections.abc import Callable, Iterator, Mapping
from datetime import date
from difflib import get_close_matches
from functools import cache, lru_cache
from importlib import resources
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import inspect

from toprope.core.errors import HarnessError
from toprope.harness import yaml_text
from toprope.harness.changes import SECTIONS, OwnChanges, RecordChange, applied, with_retired
from toprope.harness.marker import marker_of
from toprope.harness.records import FILE_OF, Harness, Memory, Record, ToolPolicy

Files = dict[str, str]
"""The text of the four files, by name, and of `harness.yaml` where that says more than the format."""

FIRST_SEED = "seed-0.1.0"
CONFLICT = re.compile(r"(?m)^(?:<{7}|>{7}) ")

_T = TypeVar("_T")


class Written(NamedTuple):
    """What the files themselves say."""

    changes: OwnChanges
    files: dict[str, str]
    """The file that holds each change to a record of the seed, by id."""


class _Mistake(Exception):
    pass


def suggestion(word: str, choices: Any) -> str:
    close = get_close_matches(word.lower(), list(choices), n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(choices)}."


def _field_name(key: object) -> str:
    return str(key).lower().replace("-", "_")


def _without_dates(value: Any) -> Any:
    """With dates as text, so that a condition equals its own copy in JSON."""
    if isinstance(value, dict):
        return {key: _without_dates(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_dates(item) for item in value]
    return msgspec.to_builtins(value) if isinstance(value, date) else value


def _tidy(value: Any, expected: inspect.Type, name: str) -> Any:
    """Accept what people type: any letter case, one item for a list, an empty value for a missing one."""
    if isinstance(expected, inspect.AnyType):
        return _without_dates(value)
    if isinstance(expected, inspect.UnionType):
        fitting = [t for t in expected.types if isinstance(t, inspect.StructType) == isinstance(value, dict)]
        return _tidy(value, fitting[0], name) if fitting else value
    if isinstance(expected, inspect.LiteralType):
        word = str(value).strip().lower().replace("-", "_").replace(" ", "_")
        if word not in expected.values:
            raise _Mistake(f"`{name}` cannot be `{value}`. {suggestion(word, expected.values)}")
        return word
    if isinstance(expected, inspect.StrType) and isinstance(value, int | float):
        return str(value)
    if isinstance(expected, inspect.VarTupleType):
        items = value if isinstance(value, list | tuple) else [value]
        return [_tidy(item, expected.item_type, name) for item in items]
    if isinstance(expected, inspect.DictType) and isinstance(value, dict):
        return {str(key): _tidy(item, expected.value_type, name) for key, item in value.items()}
    if isinstance(expected, inspect.DictType) and isinstance(value, list) and name == "when":
        return {"all": _without_dates(value)}
    if isinstance(expected, inspect.StructType) and isinstance(value, dict):
        return _tidy_fields(value, {field.name: field for field in expected.fields})
    return value


def _tidy_fields(value: dict[Any, Any], fields: dict[str, inspect.Field]) -> dict[str, Any]:
    tidy: dict[str, Any] = {}
    for key, item in value.items():
        name = _field_name(key)
        if name not in fields:
            raise _Mistake(f"`{key}` is not a field here. {suggestion(name, fields)}")
        if name in tidy:
            raise _Mistake(f"`{name}` is given twice. Keep one.")
        if item is not None:
            tidy[name] = _tidy(item, fields[name].type, name)
    if missing := [name for name, field in fields.items() if field.required and name not in tidy]:
        raise _Mistake(f"`{missing[0]}` is missing. Add it.")
    return tidy


_shape: Callable[[Any], inspect.Type] = cache(inspect.type_info)


def convert(data: Any, cls: type[_T], where: str) -> _T:
    """Build a record, or any other structure that people type, from plain data."""
    try:
        return msgspec.convert(_tidy(data, _shape(cls), ""), cls, strict=False)
    except _Mistake as mistake:
        raise HarnessError(f"{where}: {mistake}") from None
    except msgspec.ValidationError as error:
        plain = str(error).replace("`$.", "`").replace("`object`", "`key: value` pairs").replace("`array`", "a list")
        plain = plain.replace("`str`", "text").replace("Invalid RFC3339 encoded date", "Expected a date, YYYY-MM-DD")
        raise HarnessError(f"{where}: {plain}. Correct that value.") from None


def locate(files: Mapping[str, str], name: str, record_id: str, folder: str) -> str:
    """`folder/rules.yaml:12: record 'x'`, for messages."""
    text = files.get(name, "")
    found = [*re.finditer(rf"""(?i)\bid: *["']?{re.escape(record_id)}["']? *(?:[,}}#]|$)""", text, re.MULTILINE)]
    line = f":{text.count(chr(10), 0, found[-1].start()) + 1}" if found else ""
    return f"{folder}/{name}{line}: record {record_id!r}"


def _listed(items: Any, files: Files, name: str, folder: str) -> Iterator[tuple[Any, str]]:
    """Each entry of a section, and where it stands."""
    if not isinstance(items, list | None):
        raise HarnessError(f"{folder}/{name}: expected a list of records. Start each one with `- id: ...`.")
    for number, item in enumerate(items or [], start=1):
        record_id = next((v for k, v in item.items() if str(k).lower() == "id"), "") if isinstance(item, dict) else ""
        yield item, locate(files, name, str(record_id), folder) if record_id else f"{folder}/{name}: record {number}"


def _records(items: Any, cls: type[_T], files: Files, name: str, folder: str) -> tuple[_T, ...]:
    return tuple(convert(item, cls, where) for item, where in _listed(items, files, name, folder))


def _change(item: Any, where: str) -> RecordChange:
    given = {_field_name(key): value for key, value in item.items()} if isinstance(item, dict) else {"id": None}
    added = {key: given.pop(f"also_{key}", None) for key in ("when", "unless")}
    filler = {"reason": "", "action": "ask"}
    record = convert(filler | given, Record, where)
    also = convert(filler | {"id": record.id} | added, Record, where)
    return RecordChange(
        record.id, {name: getattr(record, name) for name in given if name != "id"}, also.when, also.unless
    )


@lru_cache(maxsize=32)
def _loaded(text: str) -> Any:
    """Shared between callers, so never to be changed. Comparing a copy with its seed reads each text many times."""
    return yaml_text.load(text, "")


def _sections(files: Files, name: str, folder: str, only: str = "") -> dict[str, Any]:
    try:
        data = _loaded(files.get(name, ""))
    except HarnessError as error:
        raise HarnessError(f"{folder}/{name}{error}") from error
    if only and isinstance(data, list):
        return {only: data}
    if not isinstance(data, dict | None):
        raise HarnessError(f"{folder}/{name}: expected sections such as `{only or 'policies'}:` at the top level.")
    sections = {_field_name(key): value for key, value in (data or {}).items()}
    if len(sections) < len(data or {}):
        raise HarnessError(f"{folder}/{name}: a section is given twice, in different letter case. Keep one.")
    if only and (extra := set(sections) - ({only, "changes"} if only == "rules" else {only})):
        raise HarnessError(f"{folder}/{name}: `{min(extra)}` does not belong here. List the records under `{only}:`.")
    return sections


def written(files: Files, folder: str = "harness") -> Written:
    for name, text in files.items():
        if found := CONFLICT.search(text):
            line = text.count("\n", 0, found.start()) + 1
            raise HarnessError(f"{folder}/{name}:{line}: a merge conflict. Keep what is right and remove the markers.")
    prompt, rules, memory, policy = FILE_OF.values()
    sections = {rules: _sections(files, rules, folder, "rules"), policy: _sections(files, policy, folder)}
    changed = [
        (_change(item, where), name, where)
        for name in sections
        for item, where in _listed(sections[name].pop("changes", None), files, name, folder)
    ]
    if changed and not marker_of(files, folder).extends:
        raise HarnessError(f"{changed[0][2]}: only a harness that extends the seed has `changes`. Edit the record.")
    lists = {key: _records(sections[policy].pop(key, None), Record, files, policy, folder) for key in SECTIONS}
    settings = convert(sections[policy], ToolPolicy, f"{folder}/{policy}")
    own = Harness(
        system_prompt=files.get(prompt, "").strip(),
        rules=_records(sections[rules].get("rules"), Record, files, rules, folder),
        memory=_records(_sections(files, memory, folder, "memory").get("memory"), Memory, files, memory, folder),
        tool_policy=msgspec.structs.replace(settings, **lists),
    )
    places = {change.id: name for change, name, _ in changed}
    seen: set[str] = set()
    for record_id in [*(r.id for r in own.records), *(e.id for e in own.memory), *(each[0].id for each in changed)]:
        if record_id.lower() in seen:
            name = places.get(record_id) or FILE_OF[own.artifact_of(record_id) or "rules"]
            raise HarnessError(f"{locate(files, name, record_id, folder)}: another record has this id. Rename one.")
        seen.add(record_id.lower())
    given = {name: getattr(settings, name) for name, value in sections[policy].items() if value is not None}
    return Written(OwnChanges(own, given, {change.id: change for change, _, _ in changed}), places)


def parse(files: Files, folder: str = "harness") -> Harness:
    """The whole harness that the files stand for, with the seed's part if they extend it."""
    extends, changes = marker_of(files, folder).extends, written(files, folder).changes
    return applied(changes, seed_under(changes)) if extends else changes.own


def where_is(record_id: str, files: Files, folder: str) -> str:
    """`locate`, in whichever file holds the record or a change to it."""
    content = written(files, folder)
    name = content.files.get(record_id) or FILE_OF[content.changes.own.artifact_of(record_id) or "tool_policy"]
    return locate(files, name, record_id, folder)


def seed_under(changes: OwnChanges) -> Harness:
    """The installed seed, as these changes need it."""
    seed = shipped("seed")
    return with_retired(seed, changes, shipped(FIRST_SEED)) if changes.records else seed


def shipped_files(name: str) -> Files:
    folder = resources.files(__package__) / "presets" / name
    return {file: (folder / file).read_text(encoding="utf-8") for file in FILE_OF.values()}


@cache
def shipped(name: str) -> Harness:
    return parse(shipped_files(name), name)
