"""Answers of a known type."""

import json
import re
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from toprope.core.errors import ModelError
from toprope.core.text import one_line
from toprope.models.chat import ChatModel, ChatRequest

T = TypeVar("T")

_FENCE = re.compile(r"```(?:json)?(.*)```", re.DOTALL)


def ask_for(model: ChatModel, request: ChatRequest, kind: type[T], *, attempts: int = 2) -> T:
    """The reply as a `kind`, or `ModelError`. A model that misses the schema is told why, and asked again."""
    request = replace(request, schema=request.schema or schema_of(kind), grow=True)
    # Some servers take a schema and pass it over without a word, so the model may not have seen it.
    again = f"Answer again, briefly, with nothing but JSON that follows this schema: {json.dumps(request.schema)}"
    fault = ""
    for _ in range(attempts):
        reply = model.chat(request)
        fenced = None if reply.answer.startswith("{") else _FENCE.search(reply.answer)
        try:
            return msgspec.json.decode(fenced[1] if fenced else reply.answer, type=kind)
        except (msgspec.DecodeError, RecursionError) as error:
            fault = "it ran past the token limit" if reply.cut_off else str(error)
        correction = [
            {"role": "assistant", "content": reply.answer},
            {"role": "user", "content": f"That is not valid: {fault}. {again}"},
        ]
        request = replace(request, messages=[*request.messages, *correction])
    raise ModelError(f"{model.name} gave no valid answer: {one_line(fault)}")


def schema_of(kind: type) -> dict[str, object]:
    """The JSON Schema with the object itself at the root, where vendors refuse a reference."""
    schema = msgspec.json.schema(kind)
    if "$ref" in schema:
        reference = schema.pop("$ref")
        name = reference.rpartition("/")[2]
        definitions = schema.pop("$defs")
        schema = dict(definitions[name])
        if f'"{reference}"'.encode() not in msgspec.json.encode(definitions):
            del definitions[name]
        if definitions:
            schema["$defs"] = definitions
    return schema
