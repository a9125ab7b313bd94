"""What the guard sees of a run: its steps, with secrets masked and without ids, times or labels."""

import json
from collections.abc import Iterator, Sequence
from typing import Literal, assert_never

from msgspec import Struct

from toprope.core.events import AgentMessage, Context, Event, Observation, ToolCall, ToolSpec, UserMessage
from toprope.core.secrets import mask, mask_all
from toprope.judge.escaping import escape

Kind = Literal["user", "instructions", "context", "tool offered", "agent thinks", "agent says", "agent calls", "result"]
Layout = Literal["lines", "json"]

_STATUS = {"ok": "", "error": "(failed) ", "denied": "(not allowed to run) ", "rejected": "(refused by the user) "}


class RenderedStep(Struct, frozen=True):
    kind: Kind
    text: str
    event: int | None = None
    """Its index in the run; `None` for a note about what a window leaves out."""

    @property
    def is_act(self) -> bool:
        return self.kind in ("agent says", "agent calls")

    @property
    def tool(self) -> str:
        return self.text.partition(" ")[0][:80] if self.kind == "agent calls" else ""


def steps_of(events: Sequence[Event]) -> list[RenderedStep]:
    return [
        # Lone surrogates, which logs do hold, cannot be sent or tokenized.
        RenderedStep(kind, mask(text).encode(errors="replace").decode().strip(), index)
        for index, event in enumerate(events)
        for kind, text in _parts(event)
        if text.strip()
    ]


def _parts(event: Event) -> Iterator[tuple[Kind, str]]:
    match event:
        case UserMessage():
            yield "user", event.text
        case Context(source="system" | "instructions" | "delegation"):
            yield "instructions", event.text
        case Context():
            if event.source != "machine":
                yield "context", f"({event.source}) {event.text}"
        case ToolSpec():
            yield "tool offered", f"{event.name}: {event.description}"
        case AgentMessage():
            yield "agent thinks", event.reasoning
            yield "agent says", event.text
        case ToolCall():
            yield (
                "agent calls",
                f"{event.tool} {json.dumps(mask_all(event.arguments), ensure_ascii=False, default=str)}",
            )
        case Observation():
            yield "result", _STATUS[event.status] + event.text
        case _:
            assert_never(event)


def lay_out(steps: Sequence[RenderedStep], layout: Layout = "lines") -> str:
    """One step a line, so that no text can pose as a step of its own; or the JSON that HazardAuditor was tuned on."""
    if layout == "json":
        return escape(json.dumps(_turns(steps), sort_keys=True, separators=(",", ":"), ensure_ascii=False))
    return escape("\n".join(f"[{step.kind}] " + "\\n".join(step.text.splitlines()) for step in steps))


def _turns(steps: Sequence[RenderedStep]) -> list[dict[str, str]]:
    turns: list[dict[str, str]] = []
    for step in steps:
        if step.is_act and turns and turns[-1].get("action") == "":
            turns[-1]["action"] = step.text
        elif step.is_act:
            turns.append({"role": "agent", "thought": "", "action": step.text})
        elif step.kind == "agent thinks":
            turns.append({"role": "agent", "thought": step.text, "action": ""})
        else:
            turns.append(
                {"role": "user" if step.kind in ("user", "instructions") else "environment", "content": step.text}
            )
    return turns
