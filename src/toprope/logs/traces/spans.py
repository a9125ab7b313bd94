"""One model request or tool execution, whichever tool traced it."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple

from toprope.logs.values import MALFORMED, Json, arguments_of, listed, mapping, parsed, text_of

_ROLES = {"developer": "system", "human": "user", "ai": "assistant", "model": "assistant", "function": "tool"}
_CALL_PARTS = ("tool_call", "tool_use", "server_tool_call")
_RESULT_PARTS = ("tool_call_response", "tool_result", "server_tool_call_response")


class Item(NamedTuple):
    """A text, call or result, spelled the same in a span's output and in the history that repeats it."""

    role: str
    """`system`, `user`, `assistant`, `call`, `tool` (a result), `summary`, or whatever else the span says."""
    text: str
    """For a call, its arguments as JSON."""
    call_id: str = ""
    tool: str = ""
    failed: bool = False

    @property
    def from_model(self) -> bool:
        return self.role in ("assistant", "call")


@dataclass(slots=True)
class Span:
    kind: Literal["model", "tool", "agent"]
    trace: str
    id: str
    started: datetime
    failed: bool
    conversation: str
    inputs: list[Item] = field(default_factory=list)
    outputs: list[Item] = field(default_factory=list)
    tools: str = ""
    """The definitions, as JSON."""
    damage: str = ""
    """Why its content could not be read."""
    source: str = ""
    line: int = 0


def filled(span: Span, read: Callable[[Span, Json], None], entry: Json) -> Span:
    """The span with its content, or else with the reason why that could not be read."""
    try:
        read(span, entry)
    except MALFORMED as error:
        span.kind, span.inputs, span.outputs = "model", [], []
        span.damage = f"a span's content could not be read and may hide an action: {error!s:.160}"
    return span


def first(data: Json, *names: str) -> Any:
    return next((data[name] for name in names if data.get(name) is not None), None)


def indexed(attributes: Json, name: str) -> list[Json]:
    found: dict[int, Json] = {}
    for key, value in attributes.items():
        if key.startswith(f"{name}."):
            index, _, rest = key[len(name) + 1 :].partition(".")
            if index.isdecimal():
                for wrapper in ("message.", "message_content.", "tool_call.", "function."):
                    rest = rest.removeprefix(wrapper)
                found.setdefault(int(index), {})[rest] = value
    if found and max(found) - min(min(found), 1) >= len(found):
        raise ValueError(f"some of {name}.* are missing; an attribute count limit may have dropped them")
    return [found[index] for index in sorted(found)]


def items_of(message: Json, role: str) -> Iterator[Item]:
    role = text_of(message.get("role")).lower() or role
    role = _ROLES.get(role, role)
    content = first(message, "parts", "content") or indexed(message, "contents")
    if isinstance(blocks := parsed(content), list) and blocks and all("type" in mapping(each) for each in blocks):
        content = blocks if role != "tool" or "parts" in message else content
    if role == "tool" and not any(mapping(part).get("type") in _RESULT_PARTS for part in listed(content)):
        yield Item("tool", text_of(content or ""), text_of(message.get("tool_call_id")))
        return
    calls = indexed(message, "tool_calls") or listed(message.get("tool_calls"))
    parts = [*listed(content), *({**call, **mapping(call.get("function")), "type": "tool_call"} for call in calls)]
    # Some instrumentations keep a call both in the content and beside it.
    yield from dict.fromkeys(filter(None, (_item(part, role) for part in parts)))


def _item(part: Any, role: str) -> Item | None:
    kind = mapping(part).get("type", "text")
    if kind in _CALL_PARTS:
        arguments = first(part, "arguments", "input", "args", "server_tool_call")
        return Item("call", arguments_text(arguments), text_of(part.get("id")), text_of(part.get("name")))
    if kind in _RESULT_PARTS:
        result = first(part, "response", "result", "content", "server_tool_call_response")
        return Item(
            "tool", text_of(result), text_of(first(part, "id", "tool_use_id")), failed=bool(part.get("is_error"))
        )
    if kind in ("text", "input_text", "output_text", "refusal") and (text := text_of(part).strip()):
        return Item(role, text)
    return None


def arguments_text(given: Any) -> str:
    return json.dumps(arguments_of(given), sort_keys=True, ensure_ascii=False)
