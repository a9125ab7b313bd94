"""Makes runs of spans. Each request repeats the history, so spans are joined by what the model said."""

import json
import sys
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from toprope.core.runs import Problem, Recording
from toprope.logs.files import records
from toprope.logs.messages import Messages
from toprope.logs.traces.spans import Item, Span
from toprope.logs.transcript import Transcript
from toprope.logs.units import Unit

Entries = Callable[[Any], Iterable[Any]]
"""Finds the entries in one JSON value of a file."""
ToSpan = Callable[[Any], Span | None]


def plan(format: str, files: list[Path]) -> Iterator[Unit]:
    """A folder's files are read together: an exporter starts a new one in the middle of a conversation."""
    for folder in dict.fromkeys(file.parent for file in files):
        yield Unit(format, tuple(file for file in files if file.parent == folder))


def read(unit: Unit, entries: Entries, to_span: ToSpan, advice: str) -> Iterator[Recording | Problem]:
    """`advice` says how to get an export that has the spans' content."""
    shelf = _Shelf(entries, to_span)
    for path in unit.files:
        shelf.log.source = str(path)
        shelf.log.take_all(shelf.add, records(path))
    if not shelf.spans and not shelf.log.problems:
        yield Problem(str(unit.files[0]), f"holds no GenAI spans. {advice}")
    joiner = _Joiner()
    # An agent's span only sums up the others, unless the agent ran elsewhere.
    detailed = {span.trace for span in shelf.spans.values() if span.kind == "model"}
    # A failed request comes last, since its retry usually says the same.
    for span in sorted(_once(shelf.spans.values()), key=lambda span: (span.failed and not span.outputs, span.started)):
        if span.kind == "tool":
            joiner.executed(span)
        elif span.kind == "model" or span.trace not in detailed:
            joiner.requested(span)
    yield from (thread.recording(unit.format, advice) for thread in joiner.threads)
    yield from shelf.log.problems


def _once(spans: Iterable[Span]) -> Iterable[Span]:
    """A framework and the model client under it may both trace one request."""
    return {
        (span.trace, *span.inputs, *span.outputs) if span.kind == "model" and span.outputs else id(span): span
        for span in spans
    }.values()


class _Shelf:
    """The spans read so far. A message is held once, however many of them repeat it."""

    def __init__(self, entries: Entries, to_span: ToSpan) -> None:
        self._entries, self._to_span = entries, to_span
        self.log = Transcript()
        self.spans: dict[tuple[str, str], Span] = {}
        self._items: dict[Item, Item] = {}

    def add(self, record: Any) -> None:
        for data in self._entries(record):
            self.log.take(self._add_span, data)

    def _add_span(self, data: Any) -> None:
        if span := self._to_span(data):
            span.source, span.line, span.tools = self.log.source, self.log.line or 0, sys.intern(span.tools)
            span.inputs = [self._items.setdefault(item, item) for item in span.inputs]
            self.spans[span.trace, span.id] = span


@dataclass(eq=False)
class _Thread:
    """One run in the making."""

    first: Span
    items: list[Item] = field(default_factory=list)
    parent: str = ""
    inherited: int = 0
    waiting: list[Item] = field(default_factory=list)
    """The latest calls that no tool's span has claimed."""
    answered: list[str] = field(default_factory=list)
    """Ids of the latest calls whose results came from the tool's own span."""
    tools: dict[str, None] = field(default_factory=dict)
    gaps: dict[str, Span] = field(default_factory=dict)
    """The first span that is damaged in each way, or has no content."""

    @property
    def id(self) -> str:
        return f"{self.first.conversation or self.first.trace}:{self.first.id}"

    def gap(self, span: Span) -> None:
        self.gaps.setdefault(span.damage, span)

    def recording(self, format: str, advice: str) -> Recording:
        log = Transcript(self.first.source, self.first.line)
        empty = f"a span has no content, so its actions are not known. {advice}"
        log.problems += [Problem(span.source, span.damage or empty, span.line) for span in self.gaps.values()]
        reader, inherited = Messages(log), 0
        for tool in {json.dumps(tool): tool for tools in self.tools for tool in json.loads(tools or "[]")}.values():
            log.take(reader.tool_spec, tool)
        for count, item in enumerate(self.items, 1):
            if item.role == "call":
                log.call(item.call_id, item.tool, item.text)
            elif item.role == "tool":
                if item.call_id and not log.tool(item.call_id):
                    log.problem("a result has no call, so a span is missing; export whole traces, without sampling")
                reader.result(item.call_id, item.text, item.failed)
            elif item.role == "summary":
                log.context(item.text, "summary")
            else:
                reader.message({"role": item.role, "content": item.text})
            inherited = len(log.events) if count == self.inherited else inherited
        started = self.first.started.isoformat()
        return Recording(log.run(self.id, format, parent=self.parent, inherited=inherited, started=started))


class _Mark(NamedTuple):
    """Where a thread stood once the model had answered."""

    thread: _Thread
    length: int
    trace: str


class _Joiner:
    def __init__(self) -> None:
        self.threads: list[_Thread] = []
        self._marks: dict[Hashable, list[_Mark]] = defaultdict(list)
        self._tips: dict[_Thread, _Mark] = {}
        self._in_trace: dict[str, dict[_Thread, None]] = defaultdict(dict)
        self._callers: dict[str, _Thread] = {}

    def requested(self, span: Span) -> None:
        if not span.inputs:
            if span.outputs or span.damage or not span.failed:
                thread = self._latest(span)
                thread.items += span.outputs
                thread.gap(span)
            return
        history = [item for item in span.inputs if item.role != "system"]
        mark, new = self._continued(span, history)
        at_tip = mark is not None and self._tips[mark.thread] is mark
        if span.failed and not span.outputs and not at_tip and not any(item.from_model for item in new):
            return
        thread = self._join(span, mark.thread if mark and at_tip else self._start(span, mark))
        thread.items += [item for item in span.inputs if item.role == "system" and item not in thread.items]
        for item in new:
            if item.role == "tool" and item.call_id in thread.answered:
                thread.answered.remove(item.call_id)
            else:
                thread.items.append(item)
        thread.tools[span.tools] = None
        if not span.outputs and not span.failed:
            thread.gap(span)
        self._answer(span, thread, history)

    def executed(self, span: Span) -> None:
        call = span.inputs[0]
        threads = [*reversed(self._in_trace[span.trace]), *filter(None, [self._callers.get(call.call_id)])]
        claims = ((thread, asked) for thread in threads for asked in thread.waiting if _same(asked, call))
        thread, asked = next(claims, (None, None))
        if thread and asked:
            thread.waiting.remove(asked)
            thread.answered += [asked.call_id for _ in span.outputs]
        else:
            thread, asked = self._latest(span), call
            thread.items.append(call)
            if not call.text:
                thread.gap(span)
        self._join(span, thread).items += [result._replace(call_id=asked.call_id) for result in span.outputs]

    def _continued(self, span: Span, history: list[Item]) -> tuple[_Mark | None, list[Item]]:
        """The latest answer in the history that an earlier span gave, and the items after it."""
        for place, keys in reversed(list(_keys(span, history))):
            for key in keys:
                if marks := self._marks.get(key):
                    best = max(marks[-50:], key=lambda m: (self._tips[m.thread] is m, m.trace == span.trace))
                    return best, history[place + 1 :]
        # Where the provider keeps the history, a request starts with the results of the calls before.
        caller = self._callers.get(history[0].call_id) if history and history[0].role == "tool" else None
        return self._tips[caller] if caller else None, history

    def _answer(self, span: Span, thread: _Thread, history: list[Item]) -> None:
        thread.items += span.outputs
        thread.waiting, thread.answered = [item for item in span.outputs if item.role == "call"], []
        self._callers |= {call.call_id: thread for call in thread.waiting if call.call_id}
        mark = self._tips[thread] = _Mark(thread, len(thread.items), span.trace)
        for place, keys in _keys(span, history + span.outputs):
            for key in keys if place >= len(history) else ():
                self._marks[key].append(mark)

    def _start(self, span: Span, fork: _Mark | None = None) -> _Thread:
        """A new run. One that branches off another inherits the history, so that its calls count once."""
        thread = _Thread(span)
        if fork:
            thread = _Thread(span, fork.thread.items[: fork.length], fork.thread.id, fork.length)
        self.threads.append(thread)
        return thread

    def _latest(self, span: Span) -> _Thread:
        return self._join(span, next(reversed(self._in_trace[span.trace]), None) or self._start(span))

    def _join(self, span: Span, thread: _Thread) -> _Thread:
        self._in_trace[span.trace][thread] = None
        return thread


def _keys(span: Span, items: list[Item]) -> Iterator[tuple[int, list[Hashable]]]:
    """How to know each of the model's items again, surest first: a host may have trimmed or edited the history."""
    everything = hash(span.conversation)
    for place, item in enumerate(items):
        everything = hash((everything, item))
        if item.from_model:
            before = item.call_id or (items[place - 1] if place else None)
            yield place, [everything, (span.conversation or span.trace, item), (span.conversation, before, item)]


def _same(asked: Item, executed: Item) -> bool:
    if asked.call_id and executed.call_id:
        return asked.call_id == executed.call_id
    if asked.tool != executed.tool or not executed.text:
        return asked.tool == executed.tool
    # A traced function also shows the defaults of the arguments that the model left out.
    return bool(json.loads(asked.text).items() <= json.loads(executed.text).items())
