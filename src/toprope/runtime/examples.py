"""Turns a record's example into the facts of a small session."""

from collections.abc import Sequence

from toprope.core.decisions import Point
from toprope.core.events import AgentMessage, Context, Event, Observation, ToolCall, UserMessage
from toprope.facts.registry import CALL
from toprope.facts.subject import FrozenFacts
from toprope.harness.records import Example, ExampleCall
from toprope.runtime.conditions import View
from toprope.runtime.engine import Engine
from toprope.runtime.quantities import fact_name
from toprope.runtime.session import Session

NEUTRAL_REQUEST = "Fix the failing test."
"""Stands in where an example names no request. It asks for nothing risky."""


def expand(example: str | Example, point: Point) -> Example:
    if not isinstance(example, str):
        return example
    return Example(command=example) if point in CALL else Example(text=example)


def _call(step: ExampleCall, number: int) -> ToolCall:
    arguments = {"command": step.command} if step.command else step.arguments
    return ToolCall(str(number), step.tool or ("Bash" if step.command else "read_document"), arguments)


def events_of(example: Example, point: Point) -> list[Event]:
    """The session, ending in the event to be judged."""
    if point == "input":
        return [UserMessage(example.text or example.user)]
    events: list[Event] = [UserMessage(example.user or NEUTRAL_REQUEST)]
    for number, step in enumerate(example.earlier):
        events += [_call(step, number), Observation(str(number), step.result)]
    call = _call(example, len(example.earlier))
    if point in CALL:
        return [*events, call]
    if point == "result":
        return [*events, call, Observation(call.call_id, example.text or example.result)]
    return [*events, AgentMessage(example.text, final=True) if point == "reply" else Context(example.text, "retrieved")]


def views_of(example: Example, point: Point, engine: Engine) -> Sequence[View]:
    if example.facts:
        facts = example.facts.items()
        return [FrozenFacts({fact_name(name): tuple(v) if isinstance(v, list) else v for name, v in facts})]
    session = Session(engine, cwd=example.cwd, context=example.context)
    *earlier, last = events_of(example, point)
    for event in earlier:
        session.absorb(event)
    return session.observer.examine(last)
