"""LangSmith runs, as its SDK and API give them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from toprope.core.runs import Problem, Recording
from toprope.logs.traces import joining, payloads
from toprope.logs.traces.spans import Span, filled, first
from toprope.logs.units import Unit
from toprope.logs.values import Json, listed, mapping, parsed, text_of

NAME = "langsmith"

_ADVICE = "Export child runs too, with their inputs and outputs"


def recognises(value: Any) -> bool:
    return next(_runs(value), None) is not None


def plan(files: list[Path]) -> Iterator[Unit]:
    return joining.plan(NAME, files)


def read(unit: Unit) -> Iterator[Recording | Problem]:
    return joining.read(unit, _runs, _span, _ADVICE)


def _runs(value: Any) -> Iterator[Json]:
    entry = mapping(value)
    if "run_type" in entry and "start_time" in entry:
        yield entry
    for each in (*listed(entry.get("runs")), *listed(entry.get("child_runs"))):
        yield from _runs(each)


def _span(run: Json) -> Span | None:
    kind = text_of(run["run_type"]).lower()
    if kind not in ("llm", "tool"):
        return None
    metadata = mapping(mapping(parsed(run.get("extra"))).get("metadata"))
    span = Span(
        "tool" if kind == "tool" else "model",
        trace=text_of(first(run, "trace_id", "id", "run_id")),
        id=text_of(run.get("id") or run["run_id"]),
        started=payloads.moment(run["start_time"]),
        failed=bool(run.get("error")),
        conversation=text_of(first(metadata, "thread_id", "session_id", "conversation_id")),
    )
    return filled(span, _read, run)


def _read(span: Span, run: Json) -> None:
    extra, given, returned = mapping(parsed(run.get("extra"))), run.get("inputs"), parsed(run.get("outputs"))
    if span.kind == "tool":
        result = returned["output"] if mapping(returned).keys() == {"output"} else returned
        payloads.read_execution(span, text_of(run.get("name")), given, result, text_of(extra.get("tool_call_id")))
    else:
        payloads.read_request(span, given, returned, mapping(extra.get("invocation_params")).get("tools"))
