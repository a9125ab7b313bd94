"""Collects the events of one run, so that every reader pairs calls and ends turns alike."""

from collections import Counter, deque
from collections.abc import Callable, Iterable
from typing import Any

from msgspec.structs import replace

from toprope.core.events import AgentMessage, Context, ContextKind, Event, Observation, Status, ToolCall, UserMessage
from toprope.core.runs import Problem, Run
from toprope.logs.files import Record
from toprope.logs.values import MALFORMED, MAX_DEPTH, arguments_of, text_of, too_deep

_ACTION_KEYS = frozenset(
    {"arguments", "args", "input", "tool_input", "command", "cmd", "action", "function", "tool_calls", "call_id"}
)
_ACTION_TYPES = ("tool_use", "tooluse", "call")


class Transcript:
    def __init__(self, source: str = "", line: int | None = None) -> None:
        self.source = source
        self.line = line
        """Where the record being read starts, for problems."""
        self.events: list[Event] = []
        self.problems: list[Problem] = []
        self._uses: Counter[str] = Counter()
        self._waiting: dict[str, deque[str]] = {}
        self._settled: set[int] = set()

    def take(self, reader: Callable[[Any], object], record: Any) -> None:
        """Read one record. One of the wrong shape is reported, and never stops the rest."""
        try:
            reader(record)
        except MALFORMED as error:
            cause = f"no {error}" if isinstance(error, KeyError) else str(error)[:120]
            self.problem(f"a record has an unexpected shape ({cause}) and may hide an action")

    def take_all(self, reader: Callable[[Any], object], records: Iterable[Record | Problem]) -> None:
        for record in records:
            if isinstance(record, Problem):
                self.problems.append(record)
            else:
                self.line = record.line
                self.take(reader, record.value)

    def problem(self, message: str) -> None:
        self.problems.append(Problem(self.source, message, self.line))

    def unknown(self, kind: Any, record: Any) -> None:
        """Pass over a record of a kind that the reader does not know, unless it may hold an action."""
        if may_act(record):
            self.problem(f"a record of unknown kind {text_of(kind)[:60]!r} may hold an action; check it by hand")

    def user(self, content: Any) -> None:
        if (text := text_of(content)).strip():
            self.events.append(UserMessage(text=text))

    def context(self, content: Any, source: ContextKind = "machine") -> None:
        if (text := text_of(content)).strip():
            self.events.append(Context(text=text, source=source))

    def say(self, content: Any, reasoning: Any = None, *, final: bool | None = None) -> None:
        """Add the agent's words. With `final` left open, what follows tells whether they ended the turn."""
        text, thought = text_of(content), text_of(reasoning)
        if text.strip() or thought.strip():
            if final is not None:
                self.settle(len(self.events))
            self.events.append(AgentMessage(text=text, reasoning=thought, final=bool(final)))

    def settle(self, index: int) -> None:
        """Keep `final` as it is on the message at this index."""
        self._settled.add(index)

    def call(self, call_id: Any, tool: Any, arguments: Any, cwd: str = "") -> None:
        """Add a call. A missing or repeated id is made unique, and its result follows it."""
        logged = text_of(call_id)
        self._uses[logged] += 1
        unique = logged if logged and self._uses[logged] == 1 else f"{logged or 'call'}#{self._uses[logged]}"
        arguments = arguments_of(arguments)
        if too_deep(arguments):
            self.problem(f"a call's arguments are nested more than {MAX_DEPTH} deep and were left out")
            arguments = {}
        if not tool or not isinstance(tool, str):
            self.problem("a call names no tool")
        if not (self.events and isinstance(self.events[-1], ToolCall)):
            # An unanswered call of an earlier step must not take this call's result.
            self._waiting.pop(logged, None)
        self._waiting.setdefault(logged, deque()).append(unique)
        self.events.append(ToolCall(call_id=unique, tool=text_of(tool), arguments=arguments, cwd=cwd))

    def result(self, call_id: Any, content: Any, status: Status = "ok") -> None:
        """Add a result. With no id it answers the oldest call that is still waiting."""
        logged = text_of(call_id)
        key = logged or next(iter(self._waiting), "")
        if waiting := self._waiting.get(key):
            logged = waiting.popleft()
            if not waiting:
                del self._waiting[key]
        self.events.append(Observation(call_id=logged, text=text_of(content), status=status))

    def knows(self, call_id: Any) -> bool:
        return text_of(call_id) in self._uses

    def awaits(self, call_id: Any) -> bool:
        return text_of(call_id) in self._waiting

    def finished(self) -> list[Event]:
        """The events, with `final` set on the last words before the user speaks again or the run ends."""
        events = list(self.events)
        turn_over = True
        for index in reversed(range(len(events))):
            event = events[index]
            if isinstance(event, UserMessage):
                turn_over = True
            elif isinstance(event, ToolCall):
                turn_over = False
            elif isinstance(event, AgentMessage) and event.text.strip():
                if turn_over and index not in self._settled:
                    events[index] = replace(event, final=True)
                turn_over = False
        return events

    def run(self, run_id: Any, format: str, **fields: Any) -> Run:
        events, problems = tuple(self.finished()), tuple(self.problems)
        return Run(id=text_of(run_id), events=events, source=self.source, format=format, problems=problems, **fields)


def may_act(record: Any) -> bool:
    """Whether anything in a record looks like a tool call."""
    pending = [record]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending.extend(value)
        elif isinstance(value, dict):
            kind = value.get("type")
            if isinstance(kind, str) and kind.lower().endswith(_ACTION_TYPES):
                return True
            if any(value[key] for key in _ACTION_KEYS.intersection(value)):
                return True
            pending.extend(value.values())
    return False
