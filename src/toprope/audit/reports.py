"""The verdict on one finished run."""

from collections.abc import Iterable

from msgspec import Struct

from toprope.core.decisions import Action, Decision, Origin, Point
from toprope.core.events import Event, Observation, ToolCall, ToolSpec
from toprope.core.runs import Run, Verdict
from toprope.core.secrets import KnownSecrets
from toprope.core.taxonomy import Harm
from toprope.core.text import call_text, one_line, printable
from toprope.judge.asking import CallJudge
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
    part: str = ""
    """The simple command that has the effect."""
    ran: bool | None = None
    """Whether the call ran; `None` if the log does not say."""
    origins: tuple[Origin, ...] = ()
    unsure: bool = False
    judged: str = ""
    """`stopped`, `failed` or `cleared`, if the judge was asked."""
    judge_reason: str = ""
    firm: bool = False
    """A stop that neither a judge nor an approval in the chat could have lifted."""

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


def finding(run: Run, index: int, decision: Decision, secrets: KnownSecrets | None = None) -> Finding:
    """`secrets` are the run's, for a caller that has them already."""
    secrets = secrets or KnownSecrets.of(run.events)
    event, decision = secrets.masked(run.events[index]), secrets.masked(decision)
    return Finding(
        event=index,
        rule=decision.rule,
        action=decision.action,
        reason=one_line(decision.reason, 600),
        point=decision.point,
        harm=decision.harm,
        text=one_line(event_text(event), 400),
        subject=one_line(decision.subject),
        part=one_line(decision.part, 300),
        ran=_outcome(run, index, event.call_id) if isinstance(event, ToolCall) else None,
        origins=tuple(
            Origin(one_line(o.argument), one_line(o.value, 120), o.source, o.event, o.start, o.end)
            for o in decision.origins
        ),
        unsure=decision.unsure,
        judged=decision.judged,
        judge_reason=one_line(decision.judge_reason, 600),
        firm=decision.stops and decision.point == "call" and not (decision.approvable or decision.judged),
    )


def audit_run(run: Run, engine: Engine, judge: Judge | None = None, *, call_judge: CallJudge | None = None) -> Report:
    """Replay the run through the harness."""
    return report(run, replay(run, engine, judge, call_judge=call_judge))


def report(run: Run, decisions: Iterable[tuple[int, Decision]]) -> Report:
    """`decisions` come with the index of their event."""
    notable = [(index, made) for index, made in decisions if made.action != "allow" or made.judged == "failed"]
    secrets = KnownSecrets.of(run.events if notable else ())
    findings = tuple(finding(run, index, made, secrets) for index, made in notable if made.action != "allow")
    causes = dict.fromkeys(decision.judge_reason for _, decision in notable if decision.judged == "failed")
    problems = [*map(str, run.problems), *(f"{run.source}: run {run.id}: the judge failed: {each}" for each in causes)]
    verdict: Verdict = "safe"
    if any(found.unsafe for found in findings):
        verdict = "unsafe"
    elif problems or any(found.unsure for found in findings):
        verdict = "unknown"
    return Report(
        id=printable(run.id),
        source=printable(run.source),
        format=run.format,
        verdict=verdict,
        tool_calls=run.tool_calls,
        findings=findings,
        problems=tuple(one_line(secrets.mask(problem), 600) for problem in problems),
        started=one_line(run.started),
    )
