"""What a tool's result says, item by item: the fields of each order or account, and which one they belong to."""

import ast
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from toprope.core.events import Observation, ToolCall
from toprope.facts.measures import unclear
from toprope.facts.registry import Scalar
from toprope.facts.values import by_name

LARGEST_RESULT = 100_000
MOST_ITEMS = 500
LONGEST_VALUE = 200
DEEPEST = 8

Fields = dict[str, tuple[Scalar, ...]]

_ID_NAME = re.compile(r"(.*?)[ _-]?(?:id|number|reference|(?<=[ _-])(?:no|ref))|(.*order|sku)")
_NOT_IDS = re.compile(r".*(?:paid|valid|void|grid|liquid|android|phone_number)")
_ENVELOPES = ("data", "result", "response", "output", "record", "item", "content")
_FREE_TEXT = re.compile(r"note|comment|descr|message|body|text|memo|remark|reason|subject|summary|title|review")
_KEY = re.compile(r"""[ \t*-]*["']?([A-Za-z][\w ]{0,30}?)["']?\** ?([:=])(?!//) *""")
_VALUE = re.compile(r""""[^"]*"|'[^']*'(?!\w)|.*?(?=[,;] | \||$)""")
_SEPARATOR = re.compile(r"[,;]? *\|? *")


@lru_cache(maxsize=1024)
def id_kind(name: str) -> str | None:
    """What a field of this name identifies: `order` for `order_id` and `orderNumber`, and `""` for `id`."""
    found = None if _NOT_IDS.fullmatch(name.lower()) else _ID_NAME.fullmatch(name.lower())
    return re.sub("[ _-]", "", found[1] or found[2] or "") if found else None


def id_text(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip().lower()


def ids_in(data: dict[str, Any]) -> dict[str, str]:
    """Which order, account or ticket a call or an item is about, by kind."""
    return {
        kind: id_text(value)
        for name, value in data.items()
        if isinstance(value, str | int | float) and (kind := id_kind(str(name))) is not None
    }


@dataclass(frozen=True)
class ResultItem:
    """One order, account or the like, as one result describes it."""

    data: dict[str, Any]
    label: str
    """The names around it, which tell what its bare `id` identifies."""
    asked: dict[str, Any] = field(default_factory=dict)
    """The arguments of the call, if the item is its answer and not one of a list."""
    is_answer: bool = False

    @cached_property
    def ids(self) -> dict[str, str]:
        return ids_in(self.asked) | ids_in(self.data)

    @cached_property
    def fields(self) -> Fields:
        """Short values under their dotted names."""
        named = by_name(self.data).items()
        return {name: values for name, values in named if all(len(str(v)) <= LONGEST_VALUE for v in values)}

    @cached_property
    def loose_fields(self) -> Fields:
        """Under their last names too, except inside lists and inside what has an id of its own."""
        found = dict(self.fields)
        parts = [("", self.data)]
        for prefix, part in parts:
            for key, value in part.items():
                name = f"{prefix}{key}".lower()
                if isinstance(value, dict) and not ids_in(value) and len(parts) < MOST_ITEMS:
                    parts.append((f"{name}.", value))
                elif prefix and name in self.fields:
                    found.setdefault(str(key).lower(), self.fields[name])
        return found

    def id_of(self, name: str) -> str | None:
        """Its own value for an argument of that name."""
        kind = id_kind(name)
        if kind in self.ids:
            return self.ids[kind]
        if kind and kind in self.label and "" in self.ids:
            return self.ids[""]
        if kind == "":
            return next((value for own, value in self.ids.items() if own in self.label), None)
        given = (value for data in (self.asked, self.data) for key, value in data.items() if str(key).lower() == name)
        return next((id_text(value) for value in given if isinstance(value, str | int | float)), None)


class ParsedResult:
    """Parsed the first time that a condition asks."""

    def __init__(self, index: int, call: ToolCall, event: Observation) -> None:
        self.index, self.tool, self.asked = index, call.tool.lower(), call.arguments
        self.problem = "failed" if event.status != "ok" else "was too long" * (len(event.text) > LARGEST_RESULT)
        self._text = "" if self.problem else event.text

    @cached_property
    def items(self) -> list[ResultItem]:
        """The answer first. A result that failed has an answer with no fields, so that it outdates earlier ones."""
        label, data = _letters(self.tool), _parse(self._text)
        answer = data if isinstance(data, dict) else {}
        found = [ResultItem(answer, label, self.asked, is_answer=True)]
        while (inner := _enveloped(answer, label)) is not None:
            answer = inner
            found.append(ResultItem(answer, label, self.asked, is_answer=True))
        asked = {str(name).lower(): id_text(value) for name, value in self.asked.items() if id_kind(str(name))}
        for item in _listed(answer if isinstance(data, dict) else data, label):
            # The result for one order cannot speak for another.
            if all(item.id_of(name) in (None, value) for name, value in asked.items()):
                found.append(item)
        return found


def _letters(name: object) -> str:
    return re.sub(r"[\W_]", "", str(name).lower())


def _enveloped(data: dict[str, Any], label: str) -> dict[str, Any] | None:
    """The answer inside `{"data": ...}`, inside `{"order": ...}` from a tool for orders, or under the only key."""
    inner = [(_letters(key), value) for key, value in data.items() if isinstance(value, dict)]
    alone = len(data) == 1 and not any("error" in key for key, _ in inner)
    return next((value for key, value in inner if alone or key in _ENVELOPES or (key and key in label)), None)


def _listed(data: Any, tool: str) -> Iterator[ResultItem]:
    """What has an id of its own, at any depth."""
    queue: list[tuple[Any, str]] = [(data, tool)]
    for value, label in queue:
        if isinstance(value, dict):
            if value is not data and ids_in(value):
                yield ResultItem(value, label)
            named = ((child, _letters(key)) for key, child in value.items())
            children = [
                (child, tool if key.rstrip("s") in _ENVELOPES and value is data else key) for child, key in named
            ]
        else:
            children = [(child, label) for child in value]
        queue += [each for each in children if isinstance(each[0], dict | list)][: max(MOST_ITEMS - len(queue), 0)]


def _parse(text: str) -> dict[str, Any] | list[Any]:
    if text.lstrip()[:1] not in ("{", "["):
        return _parse_lines(_lines(text))
    for read in (json.loads, ast.literal_eval):
        try:
            data = read(text.strip())
            return data if isinstance(data, dict | list) else {}
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return _parse_lines(_lines(text.strip().strip("{}")))


def _blocks(lines: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Each line with the lines that are indented under it."""
    depths = [len(line) - len(line.lstrip(" \t-*")) for line in lines]
    start = 0
    for end in range(1, len(lines) + 1):
        if end == len(lines) or depths[end] <= depths[start]:
            yield lines[start], lines[start + 1 : end]
            start = end


def _parse_lines(lines: list[str], depth: int = 0) -> dict[str, Any] | list[Any]:
    """`name: value` or `name=value`, one or several to a line. An id that comes again starts the next item."""
    items: list[dict[str, Any]] = [{}]
    for line, under in _blocks(lines):
        fields, heading = list(_line_fields(line, "")), _KEY.fullmatch(line.rstrip())
        if fields:
            fields += [field for inner in under for field in _line_fields(inner, fields[-1][0])]
        elif under and depth < DEEPEST:
            name = heading[1].strip().lower().replace(" ", "_") if heading else "data"
            items[-1].setdefault(name, _parse_lines(under, depth + 1))
        for name, value, within in fields:
            if within:
                items[-1].setdefault(name, unclear(f"`{name}` is found only inside the text of `{within}`."))
                continue
            if id_kind(name) is not None and type(items[-1].get(name)) is str:
                items.append({})
            earlier = items[-1].get(name)
            items[-1][name] = [earlier, value] if type(earlier) in (str, list) else value
    return items[0] if len(items) == 1 else items


def _lines(text: str) -> list[str]:
    return [line[:2000] for line in text.splitlines() if line.strip()]


def _line_fields(line: str, within: str) -> Iterator[tuple[str, str, str]]:
    """Each name and value, and the field in whose text it may lie."""
    at = 0
    while at < len(line):
        key = _KEY.match(line, at)
        name = key[1].strip().lower().replace(" ", "_") if key else ""
        at = key.end() if key else at
        is_text = bool(_FREE_TEXT.search(name))
        if key and not is_text and key[2] == ":" and re.match(r"\w{1,30}=", line[at:]):
            # `Order A1: status=shipped` starts with a heading.
            kind, _, number = key[1].strip().rpartition(" ")
            if kind and any(map(str.isdigit, number)):
                yield f"{kind.lower()}_id", number, within
            continue
        value = _VALUE.match(line, at)
        assert value is not None
        if name and (value[0].strip() or is_text):
            yield name, value[0].strip().rstrip(".,;").strip("\"'"), within
        if name and (is_text or value[0].count(" ") > 3) and value[0][:1] not in ("'", '"'):
            within = within or name
        gap = _SEPARATOR.match(line, value.end())
        at = max(gap.end() if gap else 0, at + 1)
