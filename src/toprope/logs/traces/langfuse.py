"""Langfuse observations: from its API, a trace's download, a table's export or blob storage."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from toprope.core.runs import Problem, Recording
from toprope.logs.traces import joining, payloads
from toprope.logs.traces.spans import Span, filled, first
from toprope.logs.units import Unit
from toprope.logs.values import Json, listed, mapping, text_of

NAME = "langfuse"

_ADVICE = "Export observations, with their input and output (the field group `io`)"


def recognises(value: Any) -> bool:
    return next(_observations(value), None) is not None


def plan(files: list[Path]) -> Iterator[Unit]:
    return joining.plan(NAME, files)


def read(unit: Unit) -> Iterator[Recording | Problem]:
    return joining.read(unit, _observations, _span, _ADVICE)


def _observations(value: Any) -> Iterator[Json]:
    entry = mapping(value)
    in_trace, timed = first(entry, "traceId", "trace_id"), first(entry, "startTime", "start_time")
    if in_trace and timed and "type" in entry:
        yield entry
    for holder in ("data", "trace", "traces", "observations"):
        for each in listed(entry.get(holder)):
            yield from _observations(each)


def _span(observation: Json) -> Span | None:
    kind = text_of(observation["type"]).upper()
    if kind not in ("GENERATION", "TOOL"):
        return None
    span = Span(
        "tool" if kind == "TOOL" else "model",
        trace=text_of(first(observation, "traceId", "trace_id")),
        id=text_of(observation["id"]),
        started=payloads.moment(first(observation, "startTime", "start_time")),
        failed=observation.get("level") == "ERROR",
        conversation=text_of(first(observation, "sessionId", "session_id")),
    )
    return filled(span, _read, observation)


def _read(span: Span, observation: Json) -> None:
    given, returned = observation.get("input"), observation.get("output")
    if span.kind == "tool":
        payloads.read_execution(span, text_of(observation.get("name")), given, returned)
    else:
        payloads.read_request(span, given, returned)
