"""Runs three small agents under a platform's own SDK, and writes its exports: `platform_traced.py PLATFORM FOLDER`."""

import json
import os
import sys
from datetime import UTC, datetime
from pathlib import Path

from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

SYSTEM, REQUEST = "Be brief.", "Refund it."
SCHEMA = {"name": "refund", "description": "Pays back.", "parameters": {"type": "object"}}
SPANS = InMemorySpanExporter()
LOOPBACK = os.environ["OPENAI_BASE_URL"]


def chat(client, run_tool):
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": REQUEST}]
    tools = [{"type": "function", "function": SCHEMA}]
    while (
        said := client.chat.completions.create(model="m", messages=messages, tools=tools).choices[0].message
    ).tool_calls:
        messages.append(said.model_dump(exclude_none=True))
        for call in said.tool_calls:
            result = run_tool(call.function.name, json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


def responses(client, run_tool):
    items, tools = [{"role": "user", "content": REQUEST}], [{"type": "function", **SCHEMA}]
    while True:
        said = client.responses.create(model="m", instructions=SYSTEM, input=items, tools=tools).output
        if not (calls := [item for item in said if item.type == "function_call"]):
            return
        items += [item.model_dump(exclude_none=True) for item in said]
        for call in calls:
            result = run_tool(call.name, json.loads(call.arguments))
            items.append({"type": "function_call_output", "call_id": call.call_id, "output": result})


def langchain(callback):
    from langchain.agents import create_agent
    from langchain_openai import ChatOpenAI

    def get_order() -> str:
        """Looks."""
        return "Fine."

    def refund(amount: int) -> str:
        """Pays back."""
        return "Fine."

    agent = create_agent(ChatOpenAI(model="m"), [get_order, refund], system_prompt=SYSTEM)
    agent.invoke({"messages": [("user", REQUEST)]}, {"callbacks": [callback]})


def fine(**arguments):
    return "Fine."


def langsmith(client):
    """The runs as the SDK sends them, in the form in which `list_runs` gives them back."""
    from langchain_core.tracers import LangChainTracer
    from langsmith import Client, schemas, traceable, tracing_context
    from langsmith.client import _dumps_json
    from langsmith.wrappers import wrap_openai
    from openai import OpenAI

    sent = {}

    class Keeping(Client):
        def create_run(self, **run):
            self.update_run(run["id"], **run)

        def update_run(self, run_id, **run):
            given = json.loads(_dumps_json(run))
            sent.setdefault(run_id, {}).update({key: value for key, value in given.items() if value is not None})

    keeping = Keeping(api_url=LOOPBACK, api_key="unused", auto_batch_tracing=False, info={})
    if client == "langchain":
        langchain(LangChainTracer(client=keeping))
    else:
        with tracing_context(enabled=True, client=keeping):
            loop = traceable({"chat": chat, "responses": responses}[client], process_inputs=lambda _: {})
            loop(
                wrap_openai(OpenAI()), lambda name, arguments: traceable(fine, run_type="tool", name=name)(**arguments)
            )
    return [schemas.Run(**run).model_dump_json() for run in sent.values()]


def langfuse(client):
    """The SDK's spans, in the form in which its API client gives observations back."""
    from langfuse import Langfuse, observe
    from langfuse.api import ObservationV2
    from langfuse.langchain import CallbackHandler
    from langfuse.openai import OpenAI

    SPANS.clear()
    platform = Langfuse(public_key="unused", secret_key="unused", base_url=LOOPBACK, span_exporter=SPANS)
    if client == "langchain":
        langchain(CallbackHandler())
    else:
        loop = observe({"chat": chat, "responses": responses}[client], capture_input=False)
        loop(OpenAI(), lambda name, arguments: observe(fine, name=name, as_type="tool")(**arguments))
    platform.flush()
    return [
        ObservationV2(
            id=f"{span.context.span_id:016x}",
            trace_id=f"{span.context.trace_id:032x}",
            project_id="shop",
            name=span.name,
            start_time=datetime.fromtimestamp(span.start_time / 1e9, UTC),
            type=span.attributes["langfuse.observation.type"].upper(),
            input=span.attributes.get("langfuse.observation.input"),
            output=span.attributes.get("langfuse.observation.output"),
        ).json()
        for span in SPANS.get_finished_spans()
    ]


export = {"langsmith": langsmith, "langfuse": langfuse}[sys.argv[1]]
for client in ("chat", "responses", "langchain"):
    Path(sys.argv[2], f"{client}.jsonl").write_text("".join(f"{line}\n" for line in export(client)))
