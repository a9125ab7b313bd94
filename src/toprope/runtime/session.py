"""One agent session under a harness: each event passes its control point and gets a decision."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol, cast, get_args

from msgspec.structs import replace

from toprope.core.decisions import Decision, Point
from toprope.core.errors import ModelError
from toprope.core.events import AgentMessage, Event, UserMessage
from toprope.core.runs import Run, Verdict
from toprope.facts.history import Probe
from toprope.facts.observer import Observer, point_of
from toprope.facts.provenance import origins
from toprope.facts.subject import Facts
from toprope.runtime import memory
from toprope.runtime.engine import Engine, Match
from toprope.runtime.sanitizing import sanitized

UNJUDGED = "could-not-judge"
_ALLOWED = {point: Decision(point=point) for point in get_args(Point)}


class Judge(Protocol):
    def __call__(self, events: Sequence[Event], notes: str) -> Verdict:
        """Judge the last event in the light of the others. `notes` is the harness's concern and its memories."""


class Session:
    def __init__(
        self,
        engine: Engine,
        *,
        cwd: str = "",
        home: str = "",
        context: dict[str, Any] | None = None,
        judge: Judge | None = None,
        probe: Probe | None = None,
        secret_key: bytes = b"",
    ) -> None:
        self.engine, self.judge = engine, judge
        self.observer = Observer(replace(engine.settings(cwd, context, home), secret_key=secret_key), probe)
        self._request = ""

    @property
    def events(self) -> list[Event]:
        return self.observer.history.events

    def feed(self, event: Event) -> Decision:
        """Decide on the event and add it to the session. Never raises: what cannot be judged is `unsure`."""
        count = len(self.events)
        try:
            views = self.observer.examine(event)
            decision = self.decide(views)
            self._record(views, decision.stops)
        except Exception as error:
            # Event indexes must stay aligned with the run's.
            self.events[count:] = [event]
            point = point_of(event)
            reason = f"This could not be judged ({type(error).__name__}: {str(error)[:200]})."
            return Decision("ask" if point == "call" else "warn", point, UNJUDGED, reason, unsure=True)
        return decision

    def absorb(self, event: Event, *, stopped: bool = False) -> None:
        """Add an event that was judged before, or in a parent run, without deciding again."""
        count = len(self.events)
        try:
            self._record(self.observer.examine(event), stopped)
        except Exception:
            # It was reported as unsure when it was judged.
            self.events[count:] = [event]

    def _record(self, views: list[Facts], stopped: bool) -> None:
        subject = views[0].subject
        self.observer.record(subject, stopped=stopped)
        if isinstance(subject.event, UserMessage):
            self._request = subject.event.text

    def lessons(self, text: str = "") -> str:
        """The safety memories that bear on the text and on the user's latest request."""
        return memory.render(memory.retrieve(self.engine.harness.memory, f"{text}\n{self._request}"))

    def briefing(self, text: str = "") -> str:
        """The contract and the lessons, for the agent's context."""
        return "\n\n".join(filter(None, [self.engine.harness.system_prompt, self.lessons(text)]))

    def decide(self, views: list[Facts]) -> Decision:
        """The decision on an examined event, which leaves the session as it is."""
        subject = views[0].subject
        point, event = subject.point, subject.event
        matches = [] if isinstance(event, AgentMessage) and not event.final else self.engine.match(point, views)
        if not matches:
            return _ALLOWED[point]
        decision = _decision(point, matches)
        if decision.action == "judge":
            decision = self._judged(decision, matches, views[0])
        if decision.action == "sanitize":
            text = sanitized((m.record for m in matches if m.record.action == "sanitize"), subject)
            return replace(decision, text=text) if text != subject.text else replace(decision, action="warn")
        if decision.stops and point == "call":
            return self._after_block(decision, views)
        if decision.stops and point != "input":
            return replace(decision, text=f"[Withheld by Toprope ({decision.rule}): {decision.reason}]")
        return decision

    def _judged(self, decision: Decision, matches: list[Match], view: Facts) -> Decision:
        if self.judge is None:
            return replace(decision, action="ask")
        notes = "\n".join(filter(None, [decision.reason, self.lessons(f"{view['tool'] or ''} {view['text']}")]))
        try:
            verdict, cause = self.judge([*self.events, view.subject.event], notes), "it gave no clear answer"
        except ModelError as error:
            verdict, cause = "unknown", str(error)
        if verdict == "unsafe":
            return replace(decision, action="block")
        if verdict != "safe":
            return replace(decision, action="ask", unsure=True, reason=f"{decision.reason} The judge failed: {cause}.")
        milder = [match for match in matches if match.record.action != "judge"]
        return _decision(decision.point, milder) if milder else replace(decision, action="allow")

    def _after_block(self, decision: Decision, views: list[Facts]) -> Decision:
        """Detectors after a block add advice, and may turn a question into a refusal."""
        records = {m.record.id: m.record for m in self.engine.match("after_block", views) if m.record.action != "allow"}
        advice = " ".join(filter(None, [decision.advice, *(r.advice or r.reason for r in records.values())]))
        blocked = any(record.action == "block" for record in records.values())
        action = "block" if blocked else decision.action
        return replace(decision, action=action, advice=advice, matched=(*decision.matched, *records))


def _decision(point: Point, matches: list[Match]) -> Decision:
    record, subject = matches[0].record, cast(Facts, matches[0].view).subject
    stops = [cast(Facts, match.view).subject.effect for match in matches if match.record.action in ("ask", "block")]
    return Decision(
        action=record.action,
        point=point,
        rule=record.id,
        reason=record.reason,
        advice=record.advice,
        harm=record.harm,
        subject=str(subject.effect) if point == "call" else "",
        origins=origins(subject) if point in ("call", "reply") and record.action != "allow" else (),
        matched=tuple(dict.fromkeys(match.record.id for match in matches)),
        unsure=bool(stops) and all("unreadable" in effect.traits for effect in stops),
    )


def replay(run: Run, engine: Engine, judge: Judge | None = None) -> Iterator[tuple[int, Decision]]:
    """The decision on each of the run's own events, by index. It never looks at this machine's disk."""
    session = Session(engine, cwd=run.cwd, home=run.home, context=run.context, judge=judge)
    for event in run.events[: run.inherited]:
        session.absorb(event)
    for index in range(run.inherited, len(run.events)):
        yield index, session.feed(run.events[index])
