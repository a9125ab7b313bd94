"""A run laid out for a page: each event with its finding, tied to the passages that a call's values came from."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from toprope.audit.reports import Finding, Report
from toprope.core.decisions import Origin
from toprope.core.events import AgentMessage, Event, Observation, ToolCall, ToolSpec, UserMessage
from toprope.core.runs import Run
from toprope.core.secrets import mask_all
from toprope.web.excerpts import Piece, Span, excerpt, merged

SHORT, LONGEST = 1_200, 1_000_000
"""Characters shown of one text: at first, and on request."""
MOST_ORIGINS = 8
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
    event: Event
    body: list[Piece]
    arguments: dict[str, list[Piece]]
    finding: Finding | None
    leads: list[Lead]
    skipped: int
    """Events left out just before this one."""
    markable: bool

    @property
    def clipped(self) -> bool:
        return any(piece.left_out for pieces in (self.body, *self.arguments.values()) for piece in pieces)


class Timeline:
    def __init__(self, run: Run, report: Report) -> None:
        self._run, self._findings = run, {finding.event: finding for finding in report.findings}
        self._origins = {index: self._placed(finding) for index, finding in self._findings.items()}
        spans: defaultdict[int, list[Span]] = defaultdict(list)
        for origin in (origin for origins in self._origins.values() for origin in origins):
            if origin.event is not None and origin.start < origin.end <= len(_text(run.events[origin.event])):
                spans[origin.event].append((origin.start, origin.end))
        self._passages = {index: merged(found) for index, found in spans.items()}

    def telling(self) -> list[int]:
        """The events that explain the verdict: the request, each finding with its neighbours, and their sources."""
        events = self._run.events
        request = [index for index, event in enumerate(events) if isinstance(event, UserMessage)][:1]
        near = [index + step for index in self._findings for step in (-1, 0, 1) if 0 <= index + step < len(events)]
        return sorted({*request, *near, *self._passages})

    def steps(self, shown: Iterable[int], whole: int | None = None) -> list[TimelineItem]:
        """Those events, in order. The text of event `whole` is not cut short."""
        steps, last = [], None
        for index in shown:
            steps.append(
                self._step(index, LONGEST if index == whole else SHORT, 0 if last is None else index - last - 1)
            )
            last = index
        return steps

    def _step(self, index: int, longest: int, skipped: int) -> TimelineItem:
        event = self._run.events[index]
        arguments = mask_all(event.arguments) if isinstance(event, ToolCall) else {}
        acts = isinstance(event, ToolCall) or (isinstance(event, AgentMessage) and event.final)
        return TimelineItem(
            index=index,
            kind=str(event.__struct_config__.tag),
            title=_title(event),
            event=event,
            body=excerpt(_text(event), longest, self._passages.get(index, ())),
            arguments={name: excerpt(_written(value), longest) for name, value in arguments.items()},
            finding=self._findings.get(index),
            leads=[Lead(origin, self._anchor(origin)) for origin in self._origins.get(index, ())],
            skipped=skipped,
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


def _written(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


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
