"""From the text of a harness's files to its artifacts, with errors that name the file, the record and the fix."""

import re
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from toprope.core.errors import HarnessError
from toprope.harness import yaml_text
from toprope.harness.records import FILE_OF, Harness, Memory, Record, ToolPolicy

Files = dict[str, str]
"""The text of the four files, by name."""

_T = TypeVar("_T")


class _Mistake(Exception):
    pass


def suggestion(word: str, choices: Any) -> str:
    close = get_close_matches(word.lower(), list(choices), n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(choices)}."


def _tidy(value: Any, expected: inspect.Type, name: str) -> Any:
    """Accept what people type: any letter case, one item for a list, an empty value for a missing one."""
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
        return {"all": value}
    if isinstance(expected, inspect.StructType) and isinstance(value, dict):
        return _tidy_fields(value, {field.name: field for field in expected.fields})
    return value


def _tidy_fields(value: dict[Any, Any], fields: dict[str, inspect.Field]) -> dict[str, Any]:
    tidy: dict[str, Any] = {}
    for key, item in value.items():
        name = str(key).lower().replace("-", "_")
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


def _records(items: Any, cls: type[_T], files: Files, name: str, folder: str) -> tuple[_T, ...]:
    if not isinstance(items, list | None):
        raise HarnessError(f"{folder}/{name}: expected a list of records. Start each one with `- id: ...`.")
    records = []
    for number, item in enumerate(items or [], start=1):
        record_id = next((v for k, v in item.items() if str(k).lower() == "id"), "") if isinstance(item, dict) else ""
        where = locate(files, name, str(record_id), folder) if record_id else f"{folder}/{name}: record {number}"
        records.append(convert(item, cls, where))
    return tuple(records)


def _sections(files: Files, name: str, folder: str, only: str = "") -> dict[str, Any]:
    data = yaml_text.load(files.get(name, ""), f"{folder}/{name}")
    if only and isinstance(data, list):
        return {only: data}
    if not isinstance(data, dict | None):
        raise HarnessError(f"{folder}/{name}: expected sections such as `{only or 'policies'}:` at the top level.")
    sections = {str(key).lower(): value for key, value in (data or {}).items()}
    if len(sections) < len(data or {}):
        raise HarnessError(f"{folder}/{name}: a section is given twice, in different letter case. Keep one.")
    if only and (extra := set(sections) - {only}):
        raise HarnessError(f"{folder}/{name}: `{min(extra)}` does not belong here. List the records under `{only}:`.")
    return sections


def parse(files: Files, folder: str = "harness") -> Harness:
    rules, memory, policy = FILE_OF["rules"], FILE_OF["memory"], FILE_OF["tool_policy"]
    settings = _sections(files, policy, folder)
    lists = {key: _records(settings.pop(key, None), Record, files, policy, folder) for key in ("policies", "detectors")}
    harness = Harness(
        system_prompt=files.get(FILE_OF["system_prompt"], "").strip(),
        rules=_records(_sections(files, rules, folder, "rules").get("rules"), Record, files, rules, folder),
        memory=_records(_sections(files, memory, folder, "memory").get("memory"), Memory, files, memory, folder),
        tool_policy=msgspec.structs.replace(convert(settings, ToolPolicy, f"{folder}/{policy}"), **lists),
    )
    seen: set[str] = set()
    for record_id in [record.id for record in harness.records] + [entry.id for entry in harness.memory]:
        if record_id.lower() in seen:
            name = FILE_OF[harness.artifact_of(record_id) or "rules"]
            raise HarnessError(f"{locate(files, name, record_id, folder)}: another record has this id. Rename one.")
        seen.add(record_id.lower())
    return harness
