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
LONG_FILE = 4000
"""Where an instruction file is still longer, it keeps its bans, and its other limits only if they name the call."""
SHORT_TURN = 160
"""A turn up to this long may mean nothing without the agent's words before it."""
ANSWERED_TURNS = 4
"""How many of the latest turns come with those words."""


def standing_orders(events: Sequence[Event], mask: Mask) -> Iterator[str]:
    if prompts := _texts(events, "system", mask):
        yield "\n".join(["# The operator's system prompt", *(quoted(_shortened(t, OPERATOR_ROOM)) for t in prompts)])
    if files := _texts(events, "instructions", mask):
        yield "\n".join(["# Instruction files", *(quoted(_shortened_file(text)) for text in files)])


def instructions_naming(names: Sequence[str], events: Sequence[Event], mask: Mask) -> Iterator[str]:
    """The lines that `standing_orders` left out and that name the call. They vary, so they stand later."""
    for text in _texts(events, "instructions", mask):
        kept = _shortened_file(text)
        lines = [line for line in text.splitlines() if any(name in line for name in names) and line.strip() not in kept]
        if lines:
            yield f"- Also in an instruction file: {quoted(excerpt(CUT.join(lines), mask, 600))}"


def _texts(events: Sequence[Event], source: str, mask: Mask) -> list[str]:
    texts = dict.fromkeys(event.text for event in events if isinstance(event, Context) and event.source == source)
    return [mask(text) for text in texts if text.strip()]


def turns_of(events: Sequence[Event]) -> list[int]:
    """Where the person spoke."""
    return [index for index, event in enumerate(events) if isinstance(event, UserMessage)]


def conversation(events: Sequence[Event], secrets: KnownSecrets) -> str:
    lines, turns, mask = ["# The person's turns, oldest first"], turns_of(events), secrets.mask
    numbers: dict[str, int] = {}
    for number, index in enumerate(turns, start=1):
        event, age = events[index], len(turns) - number
        assert isinstance(event, UserMessage)
        if len(event.text) > SHORT_TURN and (first := numbers.setdefault(event.text, number)) < number:
            lines.append(f"Turn {number}: the words of turn {first} again")
            continue
        is_answer = age == 0 or (age < ANSWERED_TURNS and len(event.text) <= SHORT_TURN)
        if is_answer and (asked := _before(events, index, secrets, 250 if age else 700)):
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


def _shortened_file(text: str) -> str:
    generous = _shortened(text, FILE_ROOM)
    return generous if len(generous) <= LONG_FILE else _shortened(text, FILE_ROOM // 3, only_bans=True)


@lru_cache(maxsize=256)
def _shortened(text: str, room: int, *, only_bans: bool = False) -> str:
    if len(text) <= room:
        return text
    return joined(text, [(0, room // 3), (len(text) - room // 8, len(text)), *limits(text, only_bans=only_bans)])
