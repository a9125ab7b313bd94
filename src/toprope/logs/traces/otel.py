"""OpenTelemetry GenAI spans, in any of their JSON forms and attribute conventions."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from toprope.core.runs import Problem, Recording
from toprope.logs.traces import joining
from toprope.logs.traces.spans import Item, Span, arguments_text, filled, first, indexed, items_of
from toprope.logs.units import Unit
from toprope.logs.values import Json, listed, mapping, parsed, text_of

NAME = "otel"

_MODEL_OPERATIONS = ("chat", "text_completion", "generate_content", "completion", "llm")
_ADVICE = (
    "Have the instrumentation put messages and tool arguments on spans, "
    "as with OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=span_only"
)


def recognises(record: Any) -> bool:
    record = mapping(record)
    from_console = "attributes" in record and "span_id" in mapping(record.get("context"))
    return from_console or bool(record.keys() & {"resourceSpans", "resourceLogs", "resourceMetrics"})


def plan(files: list[Path]) -> Iterator[Unit]:
    return joining.plan(NAME, files)


def read(unit: Unit) -> Iterator[Recording | Problem]:
    return joining.read(unit, _entries, _span, _ADVICE)


def _entries(record: Json) -> Iterator[Json]:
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


def _span(data: Json) -> Span | None:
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
    return filled(span, _read_tool if kind == "tool" else _read_model, attributes)


def _kind(attributes: Json) -> Literal["model", "tool", "agent"] | None:
    names = ("gen_ai.operation.name", "llm.request.type", "openinference.span.kind")
    operation = text_of(first(attributes, *names)).lower()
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


def _read_tool(span: Span, attributes: Json) -> None:
    call_id = text_of(first(attributes, "gen_ai.tool.call.id", "tool.id"))
    arguments = first(attributes, "gen_ai.tool.call.arguments", "input.value")
    tool = text_of(first(attributes, "gen_ai.tool.name", "tool.name"))
    span.inputs = [Item("call", "" if arguments is None else arguments_text(arguments), call_id, tool)]
    result = first(attributes, "gen_ai.tool.call.result", "output.value")
    if result is not None or span.failed:
        span.outputs = [Item("tool", text_of(result), call_id, failed=span.failed)]


def _read_model(span: Span, attributes: Json) -> None:
    inputs = _messages(attributes, "gen_ai.input.messages", "gen_ai.prompt", "llm.input_messages")
    outputs = _messages(attributes, "gen_ai.output.messages", "gen_ai.completion", "llm.output_messages")
    if inputs and (system := attributes.get("gen_ai.system_instructions")):
        inputs.insert(0, {"role": "system", "parts": parsed(system)})
    span.inputs = [item for message in inputs for item in items_of(message, "user")]
    span.outputs = [item for message in outputs for item in items_of(message, "assistant")]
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
        if spread := indexed(attributes, name):
            return spread
    return []
