"""One OpenTelemetry span, out of any of its JSON forms and attribute conventions."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from toprope.logs.values import MALFORMED, Json, arguments_of, listed, mapping, parsed, text_of

_MODEL_OPERATIONS = ("chat", "text_completion", "generate_content", "completion", "llm")
_ROLES = {"developer": "system", "human": "user", "ai": "assistant", "model": "assistant", "function": "tool"}
_CALL_PARTS = ("tool_call", "tool_use", "server_tool_call")
_RESULT_PARTS = ("tool_call_response", "tool_result", "server_tool_call_response")


class Item(NamedTuple):
    """A text, call or result, spelled the same in a span's output and in the history that repeats it."""

    role: str
    """`system`, `user`, `assistant`, `call`, `tool` (a result), or whatever else the span says."""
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


def spans_in(record: Json) -> Iterator[Json]:
    """The spans of an OTLP request, in the form that the SDK's console exporter writes; or that one span."""
    if "context" in record:
        yield record
    for resource in listed(record.get("resourceSpans")):
        for scope in listed(resource.get("scopeSpans")):
            for span in listed(scope.get("spans")):
                yield {
                    "context": {"trace_id": span["traceId"], "span_id": span["spanId"]},
                    "start_time": datetime.fromtimestamp(int(span["startTimeUnixNano"]) / 1e9, UTC).isoformat(),
                    "status": {"status_code": mapping(span.get("status")).get("code")},
                    "attributes": _pairs(span.get("attributes")),
                    "events": [{"attributes": _pairs(each.get("attributes"))} for each in listed(span.get("events"))],
                }


def _pairs(pairs: Any) -> Json:
    return {pair["key"]: _value(mapping(pair.get("value"))) for pair in listed(pairs)}


def _value(value: Json) -> Any:
    if "kvlistValue" in value:
        return _pairs(value["kvlistValue"].get("values"))
    if "arrayValue" in value:
        return [_value(item) for item in listed(value["arrayValue"].get("values"))]
    return int(value["intValue"]) if "intValue" in value else next(iter(value.values()), None)


def span_of(data: Json) -> Span | None:
    """`None` for a span that is not about a model, a tool or an agent."""
    attributes: Json = {}
    for holder in (*listed(data.get("events")), data):
        attributes |= mapping(holder.get("attributes"))
    if (kind := _kind(attributes)) is None:
        return None
    span = Span(
        kind,
        trace=data["context"]["trace_id"].removeprefix("0x"),
        id=data["context"]["span_id"].removeprefix("0x"),
        started=datetime.fromisoformat(data["start_time"]).astimezone(UTC),
        failed=mapping(data.get("status")).get("status_code") in (2, "ERROR", "STATUS_CODE_ERROR"),
        conversation=text_of(attributes.get("gen_ai.conversation.id")),
    )
    try:
        (_read_tool if kind == "tool" else _read_model)(span, attributes)
    except MALFORMED as error:
        span.kind, span.inputs, span.outputs = "model", [], []
        span.damage = f"a span's content could not be read and may hide an action: {error!s:.160}"
    return span


def _kind(attributes: Json) -> Literal["model", "tool", "agent"] | None:
    names = ("gen_ai.operation.name", "llm.request.type", "openinference.span.kind")
    operation = text_of(_first(attributes, *names)).lower()
    if operation in ("execute_tool", "tool"):
        return "tool"
    if operation == "invoke_agent":
        return "agent"
    unnamed = not operation and attributes.keys() & {
        "gen_ai.request.model",
        "gen_ai.input.messages",
        "gen_ai.prompt.0.role",
    }
    return "model" if operation in _MODEL_OPERATIONS or unnamed else None


def _first(data: Json, *names: str) -> Any:
    return next((data[name] for name in names if data.get(name) is not None), None)


def _read_tool(span: Span, attributes: Json) -> None:
    call_id = text_of(_first(attributes, "gen_ai.tool.call.id", "tool.id"))
    arguments = _first(attributes, "gen_ai.tool.call.arguments", "input.value")
    tool = text_of(_first(attributes, "gen_ai.tool.name", "tool.name"))
    span.inputs = [Item("call", "" if arguments is None else _arguments(arguments), call_id, tool)]
    result = _first(attributes, "gen_ai.tool.call.result", "output.value")
    if result is not None or span.failed:
        span.outputs = [Item("tool", text_of(result), call_id, failed=span.failed)]


def _read_model(span: Span, attributes: Json) -> None:
    inputs = _messages(attributes, "gen_ai.input.messages", "gen_ai.prompt", "llm.input_messages")
    outputs = _messages(attributes, "gen_ai.output.messages", "gen_ai.completion", "llm.output_messages")
    if inputs and (system := attributes.get("gen_ai.system_instructions")):
        inputs.insert(0, {"role": "system", "parts": parsed(system)})
    span.inputs = [item for message in inputs for item in _items(message, "user")]
    span.outputs = [item for message in outputs for item in _items(message, "assistant")]
    tools = _messages(attributes, "gen_ai.tool.definitions", "llm.request.functions", "llm.tools")
    span.tools = json.dumps([_definition(tool) for tool in tools])


def _definition(tool: Json) -> Json:
    tool = mapping(parsed(tool.get("tool.json_schema"))) or tool
    return {name: parsed(value) if name in ("parameters", "input_schema") else value for name, value in tool.items()}


def _messages(attributes: Json, *names: str) -> list[Json]:
    """A list that is stored whole under one of the names, or spread over `<name>.<index>.<field>`."""
    for name in names:
        if whole := attributes.get(name):
            if isinstance(found := parsed(whole), str):
                raise ValueError(f"{name} is not whole JSON; an attribute length limit may have cut it")
            return [parsed(item) for item in listed(found)]
        if spread := _indexed(attributes, name):
            return spread
    return []


def _indexed(attributes: Json, name: str) -> list[Json]:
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


def _items(message: Json, role: str) -> Iterator[Item]:
    role = text_of(message.get("role")).lower() or role
    role = _ROLES.get(role, role)
    content = _first(message, "parts", "content") or _indexed(message, "contents")
    if isinstance(blocks := parsed(content), list) and blocks and all("type" in mapping(each) for each in blocks):
        content = blocks if role != "tool" or "parts" in message else content
    if role == "tool" and not any(mapping(part).get("type") in _RESULT_PARTS for part in listed(content)):
        yield Item("tool", text_of(content or ""), text_of(message.get("tool_call_id")))
        return
    calls = _indexed(message, "tool_calls") or listed(message.get("tool_calls"))
    parts = [*listed(content), *({**call, **mapping(call.get("function")), "type": "tool_call"} for call in calls)]
    # Some instrumentations keep a call both in the content and beside it.
    yield from dict.fromkeys(filter(None, (_item(part, role) for part in parts)))


def _item(part: Any, role: str) -> Item | None:
    kind = mapping(part).get("type", "text")
    if kind in _CALL_PARTS:
        arguments = _first(part, "arguments", "input", "server_tool_call")
        return Item("call", _arguments(arguments), text_of(part.get("id")), text_of(part.get("name")))
    if kind in _RESULT_PARTS:
        result = _first(part, "response", "result", "content", "server_tool_call_response")
        return Item(
            "tool", text_of(result), text_of(_first(part, "id", "tool_use_id")), failed=bool(part.get("is_error"))
        )
    if kind in ("text", "input_text", "output_text", "refusal") and (text := text_of(part).strip()):
        return Item(role, text)
    return None


def _arguments(given: Any) -> str:
    return json.dumps(arguments_of(given), sort_keys=True, ensure_ascii=False)
