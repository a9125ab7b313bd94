"""A traced function's input and output, as the model SDKs and LangChain spell them."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from toprope.logs.traces.spans import Item, Span, arguments_text, first, items_of
from toprope.logs.values import Json, listed, mapping, parsed, seconds, text_of

_HOLDERS = ("messages", "choices", "generations", "message", "input", "output", "prompt", "prompts", "result")
_CALLS = ("function_call", "custom_tool_call", "tool_call", "tool_use")


def moment(time: Any) -> datetime:
    """A time with no zone is in UTC."""
    if (since := seconds(time)) is None:
        raise ValueError(f"{time!r:.40} is not a time")
    return datetime.fromtimestamp(since, UTC)


def read_request(span: Span, given: Any, returned: Any, tools: Any = None) -> None:
    given = parsed(given)
    request = mapping(given)
    messages = list(_messages(given, "user"))
    # Langfuse lists a LangChain model's tools among its messages.
    offered = [message for message in messages if _defines_tool(message)]
    messages = [message for message in messages if message not in offered]
    if system := first(request, "system", "instructions"):
        messages.insert(0, {"role": "system", "content": system})
    span.inputs = [item for message in messages for item in _items(message, "user")]
    span.outputs = [
        item for message in _messages(parsed(returned), "assistant") for item in _items(message, "assistant")
    ]
    span.tools = json.dumps([*listed(request.get("tools") or tools), *(message["content"] for message in offered)])


def read_execution(span: Span, tool: str, given: Any, returned: Any, call_id: str = "") -> None:
    given, result = parsed(given), mapping(parsed(returned))
    if mapping(given).keys() == {"args", "kwargs"}:
        # Values passed by position have lost their names, so only the model's own call can say what they were.
        given = None if given["args"] else given["kwargs"]
    result = mapping(result.get("kwargs")) or result
    if "tool_call_id" in result:
        call_id, returned = text_of(result["tool_call_id"]), result.get("content")
    span.inputs = [Item("call", "" if given is None else arguments_text(given), call_id, tool)]
    if returned is not None or span.failed:
        span.outputs = [Item("tool", text_of(returned), call_id, failed=span.failed or result.get("status") == "error")]


def _messages(value: Any, role: str) -> Iterator[Json]:
    """The messages at any depth of a request or a response."""
    if isinstance(value, list):
        yield from (message for each in value for message in _messages(each, role))
    elif isinstance(value, str):
        yield {"role": role, "content": value}
    elif not isinstance(value, dict) or not value:
        return
    elif "lc" in value:
        yield {"type": value["id"][-1].removesuffix("Chunk").removesuffix("Message"), **value["kwargs"]}
    elif "role" in value or "content" in value or "call_id" in value or value.get("type") in (*_CALLS, "reasoning"):
        yield value
    elif holder := next((name for name in (*_HOLDERS, "text") if name in value), None):
        yield from _messages(value[holder], role)
    else:
        raise ValueError(f"no messages among {', '.join(sorted(value)[:5])}")


def _items(message: Json, role: str) -> Iterator[Item]:
    kind = text_of(message.get("type")).lower()
    call_id = text_of(first(message, "call_id", "id"))
    if kind in _CALLS:
        arguments = arguments_text(first(message, "arguments", "input", "args"))
        yield Item("call", arguments, call_id, text_of(message.get("name")))
    elif kind.endswith("call_output"):
        yield Item("tool", text_of(message.get("output")), call_id)
    elif kind.endswith("_call"):
        yield Item("call", arguments_text(first(message, "action", "operation")), call_id, kind.removesuffix("_call"))
    elif "lc_source" in mapping(message.get("additional_kwargs")):
        yield Item("summary", text_of(message.get("content")))
    elif kind != "reasoning":
        speaker = message.get("role") or ("" if kind == "message" else kind.removesuffix("messagechunk"))
        yield from items_of(message | {"role": speaker}, role)


def _defines_tool(message: Json) -> bool:
    content = mapping(message.get("content"))
    is_schema = bool(content.keys() & {"function", "input_schema", "parameters"})
    return message.get("role") == "tool" and "tool_call_id" not in message and is_schema
