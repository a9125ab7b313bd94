"""What an agent's hook event means, and what it gets back, whatever the agent's own protocol."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

import msgspec

from toprope.core.decisions import Decision
from toprope.core.errors import TopropeError
from toprope.core.events import AgentMessage, Context, Event, ToolCall, UserMessage
from toprope.facts.values import leaves
from toprope.logs.speech import user_events

Json = dict[str, Any]
_GO_ON = "Do not try it in another form. Go on with the rest of the task, and say what was left undone."


@dataclass(frozen=True, slots=True)
class Place:
    """Where the agent runs."""

    cwd: str
    home: str
    variables: Mapping[str, str] = field(default_factory=dict)

    def folder(self, variable: str, default: str) -> Path:
        """An agent's own folder: where the variable says, or else under home."""
        return Path(self.variables.get(variable) or Path(self.home, default))

    @property
    def folders(self) -> list[Path]:
        """Where instruction files may be: home first and the nearest last."""
        return list(dict.fromkeys([Path(self.home), *reversed(Path(self.cwd).parents), Path(self.cwd)]))


@dataclass(frozen=True, slots=True)
class Past:
    """What a session knows before an event."""

    place: Place
    events: Sequence[Event]
    acting_since: float | None
    """When the agent made its first call."""

    def is_the_users(self, path: Path) -> bool:
        """Whether the agent cannot have written the file. No program can set the time of change that this reads."""
        try:
            return self.acting_since is None or max(path.stat().st_ctime, path.lstat().st_ctime) < self.acting_since
        except OSError:
            return False


@dataclass(frozen=True, slots=True, kw_only=True)
class Incoming:
    session: str
    task: str = ""
    """Another name for the session, for events that carry no other."""
    cwd: str = ""
    events: Sequence[Event] = ()
    """A call or result has an empty `call_id` where the agent gave none."""
    events_after: Callable[[Past], Sequence[Event]] | None = None
    """In place of `events`, where they depend on what came before."""
    history: Callable[[], Sequence[Event]] | None = None
    """The agent's own log of the conversation, for one that was forked or began without the hook."""
    forked: bool = False
    """The session starts as a copy of another, so that a history is sure to come."""
    answers: ToolCall | None = None
    """With a result: the call as this event repeats it."""
    can_refuse: bool = False
    """With a result: whether its call can still be stopped, since it only read and the model has seen nothing."""
    brief: Literal["", "lessons", "all"] = ""
    """What to put into the agent's context."""
    topic: str = ""
    """A prompt that comes later as an event, but that the lessons must already fit."""
    can_ask: bool = False
    """Whether the agent would really put a question to a person."""
    can_tell: bool = True
    """Whether the answer can show the person a line. If not, the line waits for one that can."""
    result_follows: bool = True
    """With a call: whether the hook will get its result."""
    can_clean: bool = True
    """With a call: whether the agent would take other text in place of its result."""
    identity: str = ""
    """The same for each hook that is given this event, where an agent may run several."""
    model: str = ""
    """The model that the agent runs on, if the event says."""
    mailbox: str = ""
    """Where a plugin inside the agent looks for questions to the judge."""


@dataclass(frozen=True, slots=True)
class Outcome:
    decision: Decision = Decision()  # noqa: RUF009 (frozen)
    """A call's is never `ask` unless the agent can ask."""
    briefing: str = ""
    call_note: str = ""
    """With a result: the warning on its call, for agents that cannot take one before the call."""
    call: str = ""
    """A call that is put to the person, on one line and masked."""
    notice: str = ""
    """For the person."""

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
        decision = self.decision
        if decision.unsure:
            return decision.message
        way_on = "" if decision.advice else _GO_ON
        way_out = "" if decision.approvable else "Only the user can allow it, with `toprope allow` in their terminal."
        return " ".join(filter(None, [decision.message, way_on, way_out]))

    @property
    def question(self) -> str:
        """For the person; if nobody answers, the agent reads it."""
        return f"{self.decision.message} Call: {self.call}"

    @property
    def correction(self) -> str:
        """For a reply that is already on the screen. It comes back as a prompt, which must not pass for the user's."""
        return f"Stop hook feedback: {self.note} Give your reply again without that."

    @property
    def passed_on(self) -> str:
        """The notice, where only the agent can bring it to the person."""
        return f"Tell the user: {self.notice}" if self.notice else ""

    def result_with_notes(self, original: str) -> str:
        text = original if self.decision.text is None else self.decision.text
        return text + "".join(f"\n\n[{note}]" for note in (self.call_note, self.note) if note)


class Dialect(Protocol):
    def instruction_files(self, place: Place) -> Iterable[Path]:
        """Those that the agent would read as the user's standing orders when it starts. They need not exist."""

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
