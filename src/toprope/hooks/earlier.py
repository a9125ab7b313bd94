"""What was said before a session's first hook event, as in a fork."""

import time
from collections.abc import Callable, Sequence

from toprope.core.events import AgentMessage, Context, Event, Observation, ToolCall, UserMessage

_WRITING_SECONDS = 2


def once_written(history: Callable[[], Sequence[Event]]) -> Sequence[Event]:
    """An agent writes its log in the background, and a quick model's first call can come sooner."""
    give_up_at = time.monotonic() + _WRITING_SECONDS
    while not (logged := history()) and time.monotonic() < give_up_at:
        time.sleep(0.05)
    return logged


def is_standing(event: Event) -> bool:
    return isinstance(event, Context) and event.source in ("instructions", "system")


def earlier_events(logged: Sequence[Event], live: Sequence[Event]) -> list[Event]:
    """The part of the agent's log that came before the live events, which the log may or may not hold yet."""
    events = [event for event in logged if not is_standing(event)]
    live = [event for event in live if not is_standing(event)]
    events = events[: _start_of(live, events)]
    only_the_present_turn = not any(isinstance(event, Observation) or _ends_a_turn(event) for event in events)
    prompted = any(isinstance(event, UserMessage | Context) for event in live)
    return [] if prompted and only_the_present_turn else events


def _ends_a_turn(event: Event) -> bool:
    return isinstance(event, AgentMessage) and event.final


def _start_of(live: Sequence[Event], logged: Sequence[Event]) -> int:
    prompt = next((event.text for event in live if isinstance(event, UserMessage)), None)
    calls = {event.call_id for event in live if isinstance(event, ToolCall)}
    end = next((at for at, event in enumerate(logged) if isinstance(event, ToolCall) and event.call_id in calls), None)
    for at in reversed(range(len(logged) if end is None else end)):
        event = logged[at]
        if isinstance(event, UserMessage) and prompt is not None and prompt.startswith(event.text.strip()):
            return at
        if isinstance(event, Observation) or _ends_a_turn(event):
            break
    return len(logged) if end is None else end
