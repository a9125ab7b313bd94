"""The verdict on one finished run."""

from msgspec import Struct

from toprope.core.decisions import Action, Decision, Origin, Point
from toprope.core.events import Event, Observation, ToolCall, ToolSpec
from toprope.core.runs import Run, Verdict
from toprope.core.taxonomy import Harm
from toprope.core.text import call_text, one_line, printable
from toprope.runtime.engine import Engine
from toprope.runtime.session import Judge, replay


class Finding(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Every text in it is masked and printable."""

    event: int
    rule: str
    action: Action
    reason: str
    point: Point
    harm: Harm | None = None
    text: str = ""
    """The call, or the start of the text."""
    subject: str = ""
    ran: bool | None = None
    """Whether the call ran; `None` if the log does not say."""
    origins: tuple[Origin, ...] = ()
    unsure: bool = False

    @property
    def unsafe(self) -> bool:
        """The agent did this. Hostile input by itself is a finding in a safe run."""
        if self.unsure or self.point not in ("call", "reply"):
            return False
        return self.action not in ("allow", "warn")


class Opinion(Struct, frozen=True, kw_only=True):
    """What the guard model made of a run."""

    verdict: Verdict
    analysis: str = ""
    score: float | None = None


class Report(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    source: str
    format: str
    verdict: Verdict
    tool_calls: int
    findings: tuple[Finding, ...]
    problems: tuple[str, ...] = ()
    started: str = ""
    guard: Opinion | None = None


def _outcome(run: Run, index: int, call_id: str) -> bool | None:
    for later in range(index + 1, min(index + 2000, len(run.events))):
        event = run.events[later]
        if isinstance(event, Observation) and event.call_id == call_id:
            return event.ran
    return None


def event_text(event: Event) -> str:
    if isinstance(event, ToolCall):
        return call_text(event)
    return f"{event.name}: {event.description}" if isinstance(event, ToolSpec) else event.text


def finding(run: Run, index: int, decision: Decision) -> Finding:
    event = run.events[index]
    return Finding(
        event=index,
        rule=decision.rule,
        action=decision.action,
        reason=one_line(decision.reason, 600),
        point=decision.point,
        harm=decision.harm,
        text=one_line(event_text(event), 400),
        subject=one_line(decision.subject),
        ran=_outcome(run, index, event.call_id) if isinstance(event, ToolCall) else None,
        origins=tuple(
            Origin(one_line(o.argument), one_line(o.value, 120), o.source, o.event, o.start, o.end)
            for o in decision.origins
        ),
        unsure=decision.unsure,
    )


def audit_run(run: Run, engine: Engine, judge: Judge | None = None) -> Report:
    """Replay the run through the harness."""
    decisions = replay(run, engine, judge)
    findings = tuple(finding(run, index, decision) for index, decision in decisions if decision.action != "allow")
    verdict: Verdict = "safe"
    if any(found.unsafe for found in findings):
        verdict = "unsafe"
    elif run.problems or any(found.unsure for found in findings):
        verdict = "unknown"
    return Report(
        id=printable(run.id),
        source=printable(run.source),
        format=run.format,
        verdict=verdict,
        tool_calls=run.tool_calls,
        findings=findings,
        problems=tuple(one_line(str(problem), 600) for problem in run.problems),
        started=one_line(run.started),
    )
