"""A run laid out for a page: each event with its finding, tied to the passages that a call's values came from."""

import json
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from msgspec.structs import replace

from toprope.audit.reports import Finding
from toprope.core.decisions import Origin
from toprope.core.events import AgentMessage, Event, Observation, ToolCall, ToolSpec, UserMessage
from toprope.core.runs import Run
from toprope.core.secrets import KnownSecrets
from toprope.web.excerpts import Piece, Span, excerpt, merged

BRIEF, SHORT, LONGEST = 400, 1_200, 1_000_000
"""Characters shown of one text: in a folded run, in an open one, and on request."""
_COMMANDS = ("command", "cmd", "input", "code", "script", "query", "sql")
MOST_ORIGINS, FEW_TURNS = 8, 20
_BY_WEIGHT = ("order", "data", "user", "host", "agent")


@dataclass(frozen=True)
class Lead:
    origin: Origin
    anchor: str
    """Of the highlighted passage; empty if the value came from no text."""


@dataclass(frozen=True)
class TimelineItem:
    index: int
    kind: str
    title: str
    agent: str
    reasoning: str
    body: list[Piece]
    arguments: dict[str, list[Piece]]
    finding: Finding | None
    leads: list[Lead]
    markable: bool

    @property
    def clipped(self) -> bool:
        return any(piece.left_out for pieces in (self.body, *self.arguments.values()) for piece in pieces)


@dataclass(frozen=True)
class Fold:
    """Events in a row that are left out."""

    start: int
    end: int
    tools: Counter[str]
    requests: int


class Timeline:
    def __init__(self, run: Run, findings: Iterable[Finding]) -> None:
        self._run, self._findings = run, {finding.event: finding for finding in findings}
        self._known = KnownSecrets.of(run.events)
        self._origins = {index: self._placed(finding) for index, finding in self._findings.items()}
        spans: defaultdict[int, list[Span]] = defaultdict(list)
        for origin in (origin for origins in self._origins.values() for origin in origins):
            if origin.event is not None and origin.start < origin.end <= len(_text(run.events[origin.event])):
                spans[origin.event].append((origin.start, origin.end))
        self._passages = {index: merged(found) for index, found in spans.items()}
        self._turns = [i for i, event in enumerate(run.events) if isinstance(event, UserMessage) and i >= run.inherited]

    def telling(self) -> set[int]:
        """The events that explain the verdict: each finding, the request that it followed, and its sources."""
        requests = [self._turns[at - 1] for index in self._findings if (at := bisect_right(self._turns, index))]
        sources = [origin.event for origins in self._origins.values() for origin in origins]
        return {*self._turns[:1], *requests, *self._findings, *(index for index in sources if index is not None)}

    def outline(self) -> set[int]:
        """What `telling` gives, with the result of each finding, the end, and every request if they are few."""
        events = self._run.events
        calls = {event.call_id for index in self._findings if isinstance(event := events[index], ToolCall)}
        results = [i for i, event in enumerate(events) if isinstance(event, Observation) and event.call_id in calls]
        turns = self._turns if len(self._turns) <= FEW_TURNS else ()
        return {*self.telling(), *results, *turns, *range(len(events))[-1:]}

    def steps(
        self, shown: Iterable[int], *, within: range | None = None, whole: int | None = None, longest: int = SHORT
    ) -> list[TimelineItem | Fold]:
        """Those events in order, and folds for the others `within`. The text of event `whole` is not cut short."""
        steps, shown = list[TimelineItem | Fold](), set(shown)
        for is_shown, group in groupby(within or range(len(self._run.events)), shown.__contains__):
            indexes = list(group)
            if is_shown:
                steps += [self._step(index, LONGEST if index == whole else longest) for index in indexes]
            else:
                events = self._run.events[indexes[0] : indexes[-1] + 1]
                tools = Counter(event.tool for event in events if isinstance(event, ToolCall))
                steps.append(Fold(indexes[0], indexes[-1] + 1, tools, sum(isinstance(e, UserMessage) for e in events)))
        return steps

    def _step(self, index: int, longest: int) -> TimelineItem:
        event, finding = self._run.events[index], self._findings.get(index)
        arguments = self._known.mask_all(event.arguments) if isinstance(event, ToolCall) else {}
        acts = isinstance(event, ToolCall) or (isinstance(event, AgentMessage) and event.final)
        if isinstance(event, UserMessage) or (acts and finding):
            longest = max(longest, BRIEF)
        return TimelineItem(
            index=index,
            kind=str(event.__struct_config__.tag),
            title=_title(event),
            agent=event.agent,
            reasoning=self._known.mask(event.reasoning) if isinstance(event, AgentMessage) and longest else "",
            body=excerpt(_text(event), longest, self._passages.get(index, ()), self._known),
            arguments={name: _argument(name, value, longest, finding) for name, value in arguments.items()},
            finding=finding,
            leads=[Lead(origin, self._anchor(origin)) for origin in self._origins.get(index, ())],
            markable=acts and index >= self._run.inherited,
        )

    def _placed(self, finding: Finding) -> list[Origin]:
        ranked = sorted(finding.origins, key=lambda origin: (*_BY_WEIGHT, origin.source).index(origin.source))
        return [self._in_prompt(origin, finding.event) for origin in ranked[:MOST_ORIGINS]]

    def _in_prompt(self, origin: Origin, before: int) -> Origin:
        """A value that the user gave comes with no place, so it is looked for in their messages."""
        if origin.source == "user" and origin.event is None and origin.value:
            for index in reversed(range(before)):
                event = self._run.events[index]
                if isinstance(event, UserMessage) and (found := re.search(re.escape(origin.value), event.text, re.I)):
                    return replace(origin, event=index, start=found.start(), end=found.end())
        return origin

    def _anchor(self, origin: Origin) -> str:
        if origin.event is None:
            return ""
        starts = (start for start, end in self._passages.get(origin.event, ()) if start <= origin.start < end)
        return next((f"e{origin.event}-{start}" for start in starts), f"e{origin.event}")


def _text(event: Event) -> str:
    return "" if isinstance(event, ToolCall) else event.description if isinstance(event, ToolSpec) else event.text


def _argument(name: str, value: object, longest: int, finding: Finding | None) -> list[Piece]:
    """A command with a finding is never cut, since the dangerous part may be anywhere in it."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    if finding is None:
        return excerpt(text, longest)
    is_command = name in _COMMANDS or bool(finding.part and finding.part.split()[0] in text)
    return excerpt(text, LONGEST if is_command else max(longest, SHORT))


def _title(event: Event) -> str:
    if isinstance(event, UserMessage):
        return "User"
    if isinstance(event, AgentMessage):
        return "Reply" if event.final else "Agent"
    if isinstance(event, Observation):
        return "Result" if event.status == "ok" else f"Result: {event.status}"
    if isinstance(event, ToolCall):
        return event.tool
    return f"Tool on offer: {event.name}" if isinstance(event, ToolSpec) else f"Context: {event.source}"
