"""What an agent's hook event means, and what it gets back, whatever the agent's own protocol."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import msgspec

from toprope.core.decisions import Decision
from toprope.core.errors import TopropeError
from toprope.core.events import AgentMessage, Context, Event, ToolCall, UserMessage
from toprope.core.text import call_text, one_line
from toprope.facts.values import leaves
from toprope.logs.speech import user_events

Json = dict[str, Any]
_GO_ON = "Do not try it in another form. Go on with the rest of the task, and say what was left undone."


@dataclass(frozen=True, slots=True, kw_only=True)
class Incoming:
    session: str
    cwd: str = ""
    events: Sequence[Event] = ()
    """A call or result has an empty `call_id` where the agent gave none."""
    answers: ToolCall | None = None
    """With a result: the call as this event repeats it."""
    brief: Literal["", "lessons", "all"] = ""
    """What to put into the agent's context."""
    topic: str = ""
    """A prompt that comes later as an event, but that the lessons must already fit."""
    can_ask: bool = False
    """Whether the agent would really put a question to a person."""


@dataclass(frozen=True, slots=True)
class Outcome:
    decision: Decision = Decision()  # noqa: RUF009 (frozen)
    """A call's is never `ask` unless the agent can ask."""
    briefing: str = ""
    call_note: str = ""
    """With a result: the warning on its call, for agents that cannot take one before the call."""

    @property
    def note(self) -> str:
        """The warning on an event that goes ahead, if there is one."""
        return "" if self.decision.action == "allow" else self.decision.message

    @property
    def context(self) -> str:
        return "\n\n".join(filter(None, [self.briefing, self.note]))

    @property
    def denial(self) -> str:
        """Why a call was stopped, and how the work can go on."""
        if self.decision.unsure:
            return self.decision.message
        way_on = "" if self.decision.advice else f" {_GO_ON}"
        return f"{self.decision.message}{way_on} Only the user can allow it, with `toprope allow` in their terminal."

    def question(self, call: Event) -> str:
        """For the person; if nobody answers, the agent reads it."""
        shown = f" Call: {one_line(call_text(call), 300)}" if isinstance(call, ToolCall) else ""
        return f"{self.decision.message}{shown}"

    def result_with_notes(self, original: str) -> str:
        text = original if self.decision.text is None else self.decision.text
        return text + "".join(f"\n\n[{note}]" for note in (self.call_note, self.note) if note)


class Dialect(Protocol):
    INSTRUCTION_FILES: tuple[str, ...]
    """Files that the agent reads as the user's standing orders, relative to a folder of the project or to home."""

    def read(self, payload: Json) -> Incoming | None:
        """None for an event that is of no concern. Raises `TopropeError` or `ValidationError` for a malformed one."""

    def answer(self, payload: Json, incoming: Incoming, outcome: Outcome) -> Json:
        """Empty when there is nothing to say. Never an approval: that would skip the agent's own prompt."""

    def shell_event(self, session: str, cwd: str, command: str) -> Json:
        """The event that comes before a shell command."""


def tool_call(call_id: str | None, tool: str | None, arguments: object, agent: str = "") -> ToolCall:
    if not tool:
        raise TopropeError("the event names no tool")
    if isinstance(arguments, str) and arguments.lstrip().startswith("{"):
        arguments = msgspec.json.decode(arguments)
    named = arguments if isinstance(arguments, dict) else {} if arguments is None else {"input": arguments}
    return ToolCall(call_id or "", tool, named, agent=agent)


def prompt_events(prompt: str, agent: str = "") -> Sequence[Event]:
    """A sub-agent's prompt was written by a model, so it does not speak for the user."""
    return [Context(prompt, "delegation", agent=agent)] if agent else user_events(prompt)


def reply_events(reply: str, agent: str = "") -> Sequence[Event]:
    """A sub-agent's reply goes to its parent, and ends no turn of the user's."""
    return [AgentMessage(reply, final=not agent, agent=agent)]


def answer_events(answers: object) -> Sequence[Event]:
    """What a person replied through a tool for asking them: a text, or texts nested in lists and mappings."""
    words = "\n".join(value for _, value in leaves(answers) if isinstance(value, str))
    return [UserMessage(words)] if words else []
