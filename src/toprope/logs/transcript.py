"""Collects the events of one run, so that every reader pairs calls and ends turns alike."""

import math
from collections import Counter, deque
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Any, TypeVar

from msgspec.structs import replace

from toprope.core.events import AgentMessage, Context, ContextKind, Event, Observation, Status, ToolCall, UserMessage
from toprope.core.runs import Problem, Run
from toprope.logs.files import LogLine
from toprope.logs.values import MALFORMED, MAX_DEPTH, arguments_of, seconds, text_of, too_deep

_ACTION_KEYS = frozenset(
    {"arguments", "args", "input", "tool_input", "command", "cmd", "action", "function", "tool_calls", "call_id"}
)
_ACTION_TYPES = ("tool_use", "tooluse", "call")


T = TypeVar("T")


class Transcript:
    def __init__(self, source: str = "", line: int | None = None) -> None:
        self.source = source
        self.line = line
        """Where the record being read starts, for problems."""
        self.events: list[Event] = []
        self.problems: list[Problem] = []
        self.cwd = ""
        self.started = ""
        self._folder = ""
        self._times: list[float] = []
        self._now = math.inf  # events of unknown time go last among those of other threads
        self._tools: dict[str, str] = {}
        self._uses: Counter[str] = Counter()
        self._waiting: dict[str, deque[str]] = {}
        self._settled: set[int] = set()

    def take(self, reader: Callable[[Any], T], record: Any) -> T | None:
        """Read one record. One of the wrong shape is reported, and never stops the rest."""
        try:
            return reader(record)
        except MALFORMED as error:
            cause = f"no {error}" if isinstance(error, KeyError) else str(error)[:120]
            self.problem(f"a record has an unexpected shape ({cause}) and may hide an action")
            return None

    def take_all(self, reader: Callable[[Any], object], records: Iterable[LogLine | Problem]) -> None:
        for record in records:
            if isinstance(record, Problem):
                self.problems.append(record)
            else:
                self.line = record.line
                self.take(reader, record.value)

    def at(self, time: Any, cwd: Any = None) -> None:
        """Say when and where the next events happen. The first time and folder are the run's."""
        if cwd and isinstance(cwd, str):
            self.cwd, self._folder = self.cwd or cwd, cwd
        if time and (now := seconds(time)) is not None:
            self._times += [self._now if self._times or self._now < now else now] * (
                len(self.events) - len(self._times)
            )
            self._now = now
            self.started = self.started or (
                time if isinstance(time, str) else datetime.fromtimestamp(now, UTC).isoformat()
            )

    @property
    def times(self) -> list[float]:
        """When each event happened."""
        return self._times + [self._now] * (len(self.events) - len(self._times))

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

    def call(self, call_id: Any, tool: Any, arguments: Any) -> None:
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
        self._tools[logged] = text_of(tool)
        cwd = self._folder if self._folder != self.cwd else ""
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

    def tool(self, call_id: Any) -> str:
        """The tool of the latest call with this id, if there was one."""
        return self._tools.get(text_of(call_id), "")

    def awaits(self, call_id: Any) -> bool:
        return text_of(call_id) in self._waiting

    def finished(self) -> list[Event]:
        """The events, with `final` set on the last words before the user speaks again or the run ends."""
        events = list(self.events)
        turn_over = True
        for index in reversed(range(len(events))):
            event = events[index]
            if event.agent:
                continue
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
        fields = {"cwd": self.cwd, "started": self.started, **fields}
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
