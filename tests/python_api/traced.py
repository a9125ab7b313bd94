"""Runs a small agent under a real instrumentation: `traced.py LIBRARY FOLDER`. Writes the spans in two forms."""

import base64
import json
import sys
from importlib import import_module
from pathlib import Path

from google.protobuf.json_format import MessageToDict
from openai import OpenAI
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

TOOLS = [
    {"type": "function", "function": {"name": "refund", "description": "Pays back.", "parameters": {"type": "object"}}}
]


def converse(client, request):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": request}]
    while (
        message := client.chat.completions.create(model="m", messages=messages, tools=TOOLS).choices[0].message
    ).tool_calls:
        messages.append(message.model_dump(exclude_none=True))
        messages += [{"role": "tool", "tool_call_id": call.id, "content": "Fine."} for call in message.tool_calls]


def as_the_collector_writes(span):
    """OTLP JSON differs from Protobuf's own in that ids are hexadecimal and enums are numbers."""
    request = MessageToDict(encode_spans([span]), use_integers_for_enums=True)
    encoded = request["resourceSpans"][0]["scopeSpans"][0]["spans"][0]
    encoded |= {
        key: base64.b64decode(encoded[key]).hex() for key in encoded.keys() & {"traceId", "spanId", "parentSpanId"}
    }
    return json.dumps(request) + "\n"


library, folder = sys.argv[1], Path(sys.argv[2])
provider, kept = TracerProvider(), InMemorySpanExporter()
with (folder / "console.json").open("w") as console:
    provider.add_span_processor(SimpleSpanProcessor(ConsoleSpanExporter(out=console)))
    provider.add_span_processor(SimpleSpanProcessor(kept))
    import_module(f"opentelemetry.instrumentation.{library}").OpenAIInstrumentor().instrument(tracer_provider=provider)
    converse(OpenAI(), "Refund it: each request is a trace.")
    with provider.get_tracer("shop").start_as_current_span("handle"):
        converse(OpenAI(), "Refund it: one trace.")
(folder / "otlp.jsonl").write_text("".join(map(as_the_collector_writes, kept.get_finished_spans())))
