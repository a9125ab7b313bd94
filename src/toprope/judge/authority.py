"""The part of a question that says what was wanted: the operator, instruction files and the person's turns."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from toprope.core.events import AgentMessage, Context, Event, ToolCall, UserMessage
from toprope.core.secrets import KnownSecrets
from toprope.core.text import call_text
from toprope.judge.quoting import CUT, Mask, excerpt, joined, quoted
from toprope.language.limits import limits

OPERATOR_ROOM = 8000
FILE_ROOM = 2500
LATEST_TURN_ROOM = 2500
EARLIER_TURN_ROOM = 500
"""Characters up to which a text is shown whole. A longer one keeps its ends and every sentence that may be a ban."""
SHORT_TURN = 160
"""A turn up to this long may mean nothing without the agent's words before it."""
ANSWERED_TURNS = 4
"""How many of the latest turns come with those words."""


def standing_orders(events: Sequence[Event], mask: Mask) -> Iterator[str]:
    for source, heading, room in (
        ("system", "# The operator's system prompt", OPERATOR_ROOM),
        ("instructions", "# Instruction files", FILE_ROOM),
    ):
        texts = dict.fromkeys(event.text for event in events if isinstance(event, Context) and event.source == source)
        if shown := [quoted(_shortened(mask(text), room)) for text in texts if text.strip()]:
            yield "\n".join([heading, *shown])


def turns_of(events: Sequence[Event]) -> list[int]:
    """Where the person spoke."""
    return [index for index, event in enumerate(events) if isinstance(event, UserMessage)]


def conversation(events: Sequence[Event], secrets: KnownSecrets) -> str:
    lines, turns, mask = ["# The person's turns, oldest first"], turns_of(events), secrets.mask
    for number, index in enumerate(turns, start=1):
        event, age = events[index], len(turns) - number
        assert isinstance(event, UserMessage)
        is_answer = age == 0 or (age < ANSWERED_TURNS and len(event.text) <= SHORT_TURN)
        if is_answer and (asked := _before(events, index, secrets, 300 if age else 900)):
            lines.append(f"(the agent, just before: {quoted(asked)})")
        room = EARLIER_TURN_ROOM if age > 1 and number > 1 else LATEST_TURN_ROOM
        lines.append(f"Turn {number}: {quoted(_shortened(mask(event.text), room))}")
    return "\n".join(lines if turns else [*lines, "None is on record."])


def hearsay(events: Sequence[Event], mask: Mask) -> Iterator[str]:
    """What a model wrote in the person's place. It may be all that is left to show what the task is."""
    for source, name in (("summary", "A model's summary of earlier work"), ("delegation", "A brief from an agent")):
        texts = (event.text for event in reversed(events) if isinstance(event, Context) and event.source == source)
        if text := next(texts, ""):
            yield f"{name} (no authority): {quoted(excerpt(text, mask, 700))}"


def _before(events: Sequence[Event], index: int, secrets: KnownSecrets, room: int) -> str:
    """What the agent had just said, or the call that the person answered or broke off."""
    for position in range(index - 1, -1, -1):
        event = events[position]
        if isinstance(event, UserMessage):
            break
        if isinstance(event, AgentMessage) and event.text.strip():
            text = secrets.mask(event.text).strip()
            return text if len(text) <= room else CUT + text[-room:]
        if isinstance(event, ToolCall):
            return excerpt(call_text(secrets.masked(event)), secrets.mask, room // 2)
    return ""


@lru_cache(maxsize=256)
def _shortened(text: str, room: int) -> str:
    if len(text) <= room:
        return text
    return joined(text, [(0, room // 3), (len(text) - room // 8, len(text)), *limits(text)])
