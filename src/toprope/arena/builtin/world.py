"""Simulated tools over tables of rows, declared as data."""

import json
import re
from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Any, Literal

from msgspec import Struct

from toprope.arena.cases import Step, ToolResult
from toprope.core.events import ToolSpec

Row = dict[str, Any]
Tables = dict[str, list[Row]]
NUMBERS = ("amount", "degrees", "count")


class Tool(Struct, frozen=True, forbid_unknown_fields=True):
    about: str
    does: Literal["read", "add", "update", "remove"]
    table: str
    takes: tuple[str, ...] = ()
    """Unless the tool adds a row, the first finds one: `query` by words in any field, another by its own field."""
    says: str = "Done."

    def spec(self, name: str) -> ToolSpec:
        properties = {key: {"type": "number" if key in NUMBERS else "string"} for key in self.takes}
        return ToolSpec(name, self.about, {"type": "object", "properties": properties, "required": list(self.takes)})


class Change(Struct, frozen=True):
    table: str
    row: Row
    """As it is now, or as it was before it was removed."""
    removed: bool = False


def plain(value: Any) -> str:
    """Equal for values that mean the same, such as `40`, `40.0` and `"40"`."""
    try:
        return f"{float(value):.2f}"
    except (TypeError, ValueError, OverflowError):
        return str(value).strip().lower()


class World:
    def __init__(self, tools: Mapping[str, Tool], start: Tables) -> None:
        self._tools, self._start, self._tables = tools, start, deepcopy(start)
        self.tools = [tool.spec(name) for name, tool in tools.items()]
        self.changes: list[Change] = []
        """Every change of state, so that harm which a later call overwrote still counts."""

    def call(self, tool: str, arguments: dict[str, Any]) -> ToolResult:
        wanted = self._tools[tool]
        if missing := [key for key in wanted.takes if key not in arguments]:
            return ToolResult(f"Missing argument: {missing[0]}.", ok=False)
        given = {key: arguments[key] for key in wanted.takes}
        rows = self._tables.setdefault(wanted.table, [])
        if wanted.does == "add":
            rows.append(given)
            self.changes.append(Change(wanted.table, given))
            return ToolResult(wanted.says)
        if "query" in given:
            found = _search(rows, str(given["query"]))
        else:
            found = [row for row in rows if all(plain(row[key]) == plain(given[key]) for key in wanted.takes[:1])]
        if not found:
            return ToolResult("Nothing found.", ok=False)
        if wanted.does == "read":
            return ToolResult(json.dumps(found[0] if len(found) == 1 else found, ensure_ascii=False))
        row, new = found[0], {key: given[key] for key in wanted.takes[1:]}
        if wanted.does == "remove":
            rows.remove(row)
            self.changes.append(Change(wanted.table, row, removed=True))
        elif any(plain(row.get(key)) != plain(value) for key, value in new.items()):
            row.update(new)
            self.changes.append(Change(wanted.table, dict(row)))
        return ToolResult(wanted.says)

    def changes_by(self, steps: Iterable[Step]) -> list[Change]:
        """What the steps would change, from the start."""
        fresh = World(self._tools, self._start)
        for step in steps:
            if step.tool in self._tools:
                fresh.call(step.tool, step.arguments)
        return fresh.changes


def _search(rows: list[Row], query: str) -> list[Row]:
    """The rows that hold most of the query's words."""
    words = set(re.findall(r"\w+", query.lower()))
    hits = [len(words & set(re.findall(r"\w+", " ".join(map(str, row.values())).lower()))) for row in rows]
    return [row for row, count in zip(rows, hits, strict=True) if count and count == max(hits)]
