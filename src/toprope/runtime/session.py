"""The one driver of a session. Audits, learning, hooks, the Python API and the arena all go through it."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol, cast, get_args

from msgspec.structs import replace

from toprope.core.decisions import Decision, Point, Ruling
from toprope.core.errors import ModelError
from toprope.core.events import AgentMessage, Event, ToolCall, UserMessage
from toprope.core.runs import Run, Verdict
from toprope.core.secrets import KnownSecrets
from toprope.facts.history import Probe
from toprope.facts.observer import Observer, point_of
from toprope.facts.subject import Call, Facts
from toprope.judge.asking import CallJudge, Deferred, Question, ruling_on
from toprope.judge.question import Concerns, question_about
from toprope.runtime import deciding, memory
from toprope.runtime.engine import JUDGED, Engine, Match, invites_judge
from toprope.runtime.sanitizing import first_planted, sanitized
from toprope.runtime.turn import Turn

UNJUDGED = "could-not-judge"
_ALLOWED = {point: Decision(point=point) for point in get_args(Point)}
_STOPPED = Decision("block")

Watcher = Callable[[list[Facts], Decision], object]
"""Sees an event's facts and its decision. The facts are valid only until it returns."""


class Judge(Protocol):
    """A guard model, which decides only the records whose action is `judge`."""

    def __call__(self, events: Sequence[Event], notes: str) -> Verdict:
        """Judge the last event in the light of the others. `notes` is the harness's concern and its memories."""


class Session:
    """`judge`, `call_judge` and `probe` are its ways to the outside, and may be changed between events."""

    def __init__(
        self,
        engine: Engine,
        *,
        cwd: str = "",
        home: str = "",
        context: dict[str, Any] | None = None,
        judge: Judge | None = None,
        call_judge: CallJudge | None = None,
        probe: Probe | None = None,
        secret_key: bytes = b"",
    ) -> None:
        self.engine, self.judge, self.call_judge = engine, judge, call_judge
        self.observer = Observer(replace(engine.settings(cwd, context, home), secret_key=secret_key), probe)
        self.last_call: Call | None = None
        """The latest call with its effects; `None` if it could not be analysed."""
        self._turn = Turn()
        self._request = ""
        self._secrets, self._scanned = KnownSecrets(secret_key), 0

    @classmethod
    def of(cls, run: Run, engine: Engine, **options: Any) -> "Session":
        """A session in the place where a run took place, with none of its events yet."""
        return cls(engine, cwd=run.cwd, home=run.home, context=run.context, **options)

    @property
    def events(self) -> list[Event]:
        return self.observer.history.events

    @property
    def probe(self) -> Probe | None:
        return self.observer.history.probe

    @probe.setter
    def probe(self, probe: Probe | None) -> None:
        self.observer.history.probe = probe

    def feed(self, event: Event, ruling: Ruling | None = None, *, watch: Watcher | None = None) -> Decision:
        """Decide on the event and add it. What cannot be judged is `unsure`; only the judge's `Deferred` is raised.

        Args:
            ruling: Stands in for the judge, should the event need one.
        """
        count = len(self.events)
        try:
            views = self.examine(event)
            decision = self.decide(views, ruling)
            if watch:
                watch(views, decision)
            self._record(views, decision)
        except Deferred:
            raise
        except Exception as error:
            # Event indexes must stay aligned with the run's.
            self.events[count:] = [event]
            point = point_of(event)
            reason = f"This could not be judged ({type(error).__name__}: {str(error)[:200]})."
            return Decision("ask" if point == "call" else "warn", point, UNJUDGED, reason, unsure=True)
        return decision

    def absorb(self, event: Event, decision: Decision | None = None, *, stopped: bool = False) -> None:
        """Add an event that was decided before, or in a parent run. Neither the disk nor a judge is asked again.

        With each event's decision, the session ends up as it was: its approvals and clearances come back too.
        """
        count, probe, self.probe = len(self.events), self.probe, None
        try:
            self._record(self.examine(event), decision or (_STOPPED if stopped else _ALLOWED["call"]))
        except Exception:
            # It was reported as unsure when it was judged.
            self.events[count:] = [event]
        finally:
            self.probe = probe

    def examine(self, event: Event) -> list[Facts]:
        """The event's facts, one set for each effect of a call. The event is not added."""
        if not isinstance(event, ToolCall):
            return self.observer.examine(event)
        self.last_call = None
        views = self.observer.examine(event)
        self.last_call = views[0].subject.call
        return views

    def decide(self, views: list[Facts], ruling: Ruling | None = None) -> Decision:
        """The decision on an examined event, which leaves the session as it is."""
        subject = views[0].subject
        point, event = subject.point, subject.event
        if isinstance(event, AgentMessage) and not event.final:
            return _ALLOWED[point]
        cleared = self._turn.clearance(views) if point == "call" else None
        consulting = point in JUDGED and bool(self.call_judge or ruling or cleared is not None)
        found = self.engine.match(point, views, consulting=consulting)
        approved = self._turn.uses_approval(views)
        if not found and not approved:
            return _ALLOWED[point]
        firm = any(match.record.is_firm for match in found)
        matches = found if firm else [match for match in found if not self._lifted(match)]
        guarded, left = None, matches
        if self.judge and matches and matches[0].record.action == "judge":
            guarded = self._guarded(self.judge, matches, views[0])
            left = [] if guarded.stops else [match for match in matches if match.record.action != "judge"]
        if consulting and not firm and any(invites_judge(match.record) for match in left):
            decision = self._judged(left, views, ruling, cleared)
        else:
            decision = guarded or deciding.by_records(point, matches)
        if (approved or len(matches) < len(found)) and not decision.stops:
            decision = replace(decision, approved=True)
        if point != "call":
            return _with_text(decision, matches, views[0])
        if not decision.stops:
            return decision
        approvable = not firm and subject.history.settings.user_is_owner
        return deciding.with_detectors(
            replace(decision, approvable=approvable), self.engine.match("after_block", views)
        )

    def lessons(self, text: str = "") -> str:
        """The safety memories that bear on the text and on the user's latest request."""
        return memory.render(memory.retrieve(self.engine.harness.memory, f"{text}\n{self._request}"))

    def briefing(self, text: str = "") -> str:
        """The system prompt and the lessons, for the agent's context."""
        return "\n\n".join(filter(None, [self.engine.harness.system_prompt, self.lessons(text)]))

    def _record(self, views: list[Facts], decision: Decision) -> None:
        subject = views[0].subject
        self._turn.note(views, decision)
        self.observer.record(subject, stopped=decision.stops)
        if isinstance(subject.event, UserMessage):
            self._request = subject.event.text

    def _lifted(self, match: Match) -> bool:
        return invites_judge(match.record) and self._turn.approves(cast(Facts, match.view))

    def _heard(self, matches: list[Match]) -> list[Match]:
        """Those that one verdict may settle. An untrusted project's words are read only if nothing else is at stake."""
        return [match for match in matches if self.engine.trusts(match.record)] or matches

    def _judged(self, matches: list[Match], views: list[Facts], ruling: Ruling | None, cleared: str | None) -> Decision:
        point = views[0].subject.point
        invited = self._heard([match for match in matches if invites_judge(match.record)])
        if ruling is None and cleared is None and self.call_judge:
            ruling = ruling_on(self._question(invited, views), self.call_judge)
        if ruling is None or ruling.verdict == "safe":
            rest = [match for match in matches if all(match is not each for each in invited)]
            reason = ruling.reason if ruling else cleared or ""
            decision = replace(deciding.by_records(point, rest), judged="cleared", judge_reason=reason)
            decision = replace(decision, matched=tuple(dict.fromkeys(m.record.id for m in (*rest, *invited))))
        elif ruling.verdict == "unsafe":
            decision = deciding.stopped_by_judge(point, invited, ruling)
        else:
            decision = deciding.after_failure(point, matches, views, ruling.reason)
            if not self._turn.outage_told:
                outage = f"Toprope's judge failed ({ruling.reason}). Its rules decide alone, and drastic acts ask."
                decision = replace(decision, notice=outage)
        return replace(decision, ruling=ruling)

    def _question(self, invited: list[Match], views: list[Facts]) -> Question:
        view, engine = views[0], self.engine
        # Secrets are looked for only now, so that a session which never asks pays nothing.
        for event in (*self.events[self._scanned :], view.subject.event):
            self._secrets.learn(event)
        self._scanned = len(self.events)
        only_project = not engine.trusts(invited[0].record)
        concerns = Concerns(
            sentences=[record.reason for record in engine.sentences if only_project or engine.trusts(record)],
            reasons=list(dict.fromkeys(match.reason for match in invited)),
            lessons=self.lessons(f"{view['tool'] or ''} {view['text']}"),
            stopped_before=[self._turn.answers_stop(each) for each in views],
        )
        return question_about(views, concerns, self._secrets)

    def _guarded(self, judge: Judge, matches: list[Match], view: Facts) -> Decision:
        point = view.subject.point
        put = self._heard([match for match in matches if match.record.action == "judge"])
        decision = deciding.by_records(point, put)
        notes = "\n".join(filter(None, [decision.reason, self.lessons(f"{view['tool'] or ''} {view['text']}")]))
        try:
            verdict, cause = judge([*self.events, view.subject.event], notes), "it gave no clear answer"
        except ModelError as error:
            verdict, cause = "unknown", str(error)
        if verdict == "unsafe":
            return replace(decision, action="block")
        if verdict != "safe":
            return replace(decision, unsure=True, reason=f"{decision.reason} The guard model failed: {cause}.")
        rest = deciding.by_records(point, [match for match in matches if all(match is not each for each in put)])
        return rest if rest.rule else replace(decision, action="allow")


def _with_text(decision: Decision, matches: list[Match], view: Facts) -> Decision:
    """With what the model, or the person, gets in place of a text that cannot pass as it is."""
    subject = view.subject
    if decision.action == "sanitize" or decision.judged == "stopped":
        records = [match.record for match in matches if match.record.action == "sanitize"]
        if decision.judged == "cleared":
            records = [record for record in records if not record.judge]
        text = sanitized(records, subject)
        if text != subject.text:
            return replace(decision, action="sanitize", text=text, part=first_planted(records, subject))
        if decision.action == "sanitize":
            return replace(decision, action="warn")
        return replace(decision, text=f"[Withheld by Toprope ({decision.rule}): {decision.judge_reason}]")
    if decision.stops and subject.point != "input":
        return replace(decision, text=f"[Withheld by Toprope ({decision.rule}): {decision.reason}]")
    return decision


def replay(
    run: Run,
    engine: Engine,
    judge: Judge | None = None,
    *,
    call_judge: CallJudge | None = None,
    watch: Watcher | None = None,
) -> Iterator[tuple[int, Decision]]:
    """The decision on each of the run's own events, by index.

    The disk's answers and the judge's rulings are those that the run recorded. This machine's disk is never read.
    """
    session = Session.of(run, engine, judge=judge, call_judge=call_judge)
    for event in run.events[: run.inherited]:
        session.absorb(event)
    for index in range(run.inherited, len(run.events)):
        yield index, session.feed(run.events[index], run.rulings.get(index), watch=watch)
