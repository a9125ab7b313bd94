"""One run in outline, and the search through many of them."""

import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import msgspec

from toprope.audit.reports import Finding, Report, event_text, finding
from toprope.audit.summary import badness
from toprope.core.events import Event, Observation, ToolCall, UserMessage
from toprope.core.runs import Label, Run
from toprope.core.secrets import KnownSecrets
from toprope.core.text import one_line, printable
from toprope.logs.units import Unit
from toprope.store.journal import Entry, Mode
from toprope.store.marks import Marked

_VERDICTS = ("safe", "unknown", "unsafe")
_PREAMBLE = re.compile(r"\A\s*<([\w-]+)>.*?</\1>", re.DOTALL)
_TERM = re.compile(r'"([^"]+)"(?!\S)|(\S+)')


def gravity(report: Report) -> tuple[int, tuple[int, ...]]:
    """Bigger is worse. A run is as bad as its worst finding."""
    return _VERDICTS.index(report.verdict), max(map(badness, report.findings), default=())


@dataclass(frozen=True, slots=True)
class LiveEvent:
    """What the journal has on an event, besides its finding."""

    session: str
    position: int
    call_id: str
    mode: Mode
    approved: bool
    notice: str


@dataclass(slots=True)
class Row:
    """All its text is masked."""

    report: Report
    request: str
    packed: bytes
    """The whole of its prompts and calls, compressed, since a page may list thousands of runs."""
    live: dict[int, LiveEvent]
    passed: dict[int, Finding]
    """Calls that ran live because the judge or the person cleared them, or with a notice for the person."""
    label: Label | None = None
    marks: dict[int, Label] = field(default_factory=dict)
    labelled_until: int = 0
    marked: set[str] = field(default_factory=set)
    """When each set of marks on it was last changed, which tells those apart."""
    unit: Unit | None = None
    place: int = 0
    """Which of the unit's runs it is."""
    session: str = ""
    """The journal's id for it, if the journal has all or a part of it."""
    copy: Marked | None = None
    """Set when the copy that came with a mark is all that is left."""
    nth: int = 0
    """How many earlier runs have the same id."""

    @property
    def id(self) -> str:
        return self.report.id

    @property
    def lines(self) -> dict[int, str]:
        return msgspec.json.decode(zlib.decompress(self.packed), type=dict[int, str])

    @property
    def worst(self) -> Finding | None:
        return max(self.report.findings, key=badness, default=None)

    @property
    def moment(self) -> float:
        try:
            return datetime.fromisoformat(self.report.started).timestamp()
        except (ValueError, OverflowError):
            return 0

    def mark_on(self, event: int) -> Label | None:
        """A run that is marked fine settles the findings that it had by then."""
        is_fine = self.label == "safe" and event < self.labelled_until
        return self.marks.get(event, "safe" if is_fine else None)


def outline(run: Run, report: Report, entries: Mapping[int, Entry], marked: Marked | None) -> Row:
    """`entries` are the journal's, under the run's event numbers."""
    known, own = KnownSecrets.of(run.events), list(enumerate(run.events))[run.inherited :]
    lines = {index: _line(known.masked(event)) for index, event in own if isinstance(event, UserMessage | ToolCall)}
    turns = (_gist(known.mask(event.text)) for _, event in own if isinstance(event, UserMessage))
    request = next(filter(None, turns), "")
    row = Row(report, one_line(request, 400), zlib.compress(msgspec.json.encode(lines), 1), {}, {})
    after = {e.event.call_id: e.decision.notice for e in entries.values() if isinstance(e.event, Observation)}
    for index, entry in entries.items():
        made, call_id = entry.decision, entry.event.call_id if isinstance(entry.event, ToolCall) else ""
        notice = after.get(call_id) or ("" if made.judged == "stopped" else made.notice)
        row.live[index] = LiveEvent(entry.session, entry.position, call_id, entry.mode, made.approved, notice)
        if call_id and made.action == "allow" and (made.judged or made.approved or notice):
            row.passed[index] = known.masked(finding(run, index, made))
    if marked:
        row.label, row.marks, row.labelled_until = marked.label, marked.calls, marked.label_ends or len(run.events)
    return row


def _gist(turn: str) -> str:
    """Without the tagged preamble that some front ends add, or the text that a slash command stands for."""
    text = _PREAMBLE.sub("", turn, count=1).strip() or turn.strip()
    return text.partition("\n\n")[0] if text.startswith("/") else text


def _line(event: Event) -> str:
    """A call as it is shown, and then the values that this leaves out or escapes."""
    shown = event_text(event)
    values = _strings(event.arguments) if isinstance(event, ToolCall) else ()
    return " ".join(printable(" ".join([shown, *(value for value in values if value not in shown)])).split())


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


@dataclass(frozen=True, kw_only=True)
class Query:
    """An empty field matches every run."""

    text: str = ""
    """Words, or phrases in double quotes, that must all occur in the run's id, file name, prompts or calls."""
    agent: str = ""
    verdict: str = ""
    """Or `marked`."""
    harm: str = ""
    record: str = ""
    order: str = ""
    """`newest`, or else the worst come first."""

    @property
    def terms(self) -> list[str]:
        return [phrase or word for phrase, word in _TERM.findall(" ".join(self.text.casefold().split()))]

    def select(self, rows: Iterable[Row]) -> list[Row]:
        found = [row for row in rows if self._admits(row) and self._is_in(row)]
        found.sort(key=lambda row: row.moment, reverse=True)
        return found if self.order == "newest" else sorted(found, key=lambda row: gravity(row.report), reverse=True)

    def hit(self, row: Row) -> tuple[int, str] | None:
        """The event that holds the most terms, with its text from just before the first of them."""
        terms = self.terms
        lines = row.lines if terms else {}
        held = {event: [term for term in terms if term in line.casefold()] for event, line in lines.items()}
        event = max((event for event in held if held[event]), key=lambda event: len(held[event]), default=None)
        if event is None:
            return None
        start = max(lines[event].casefold().index(max(held[event], key=len)) - 24, 0)
        return event, "…" * bool(start) + lines[event][start : start + 300]

    def _is_in(self, row: Row) -> bool:
        if not (terms := self.terms):
            return True
        searched = "\n".join([row.id, Path(row.report.source).name, *row.lines.values()]).casefold()
        return all(term in searched for term in terms)

    def _admits(self, row: Row) -> bool:
        report = row.report
        return (
            self.agent in ("", report.format)
            and self.verdict in ("", report.verdict, "marked" if row.label or row.marks else "")
            and (not self.harm or any(found.harm == self.harm for found in report.findings))
            and (not self.record or any(found.rule == self.record for found in report.findings))
        )
