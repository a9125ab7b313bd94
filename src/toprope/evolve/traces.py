"""A run reduced to its facts, computed once so that any number of harnesses can be tried on it."""

from collections.abc import Collection

from msgspec import Struct, field
from msgspec.structs import replace

from toprope.core.decisions import Decision, Point
from toprope.core.events import AgentMessage, Observation, ToolCall, ToolSpec
from toprope.core.runs import Labels, Run
from toprope.core.secrets import KnownSecrets
from toprope.core.text import call_text, one_line
from toprope.facts.registry import CLEANERS, FACTS
from toprope.facts.subject import Facts, FrozenFacts
from toprope.harness.records import Record
from toprope.runtime.conditions import View
from toprope.runtime.engine import Engine
from toprope.runtime.session import UNJUDGED, replay

ACTS: tuple[Point, ...] = ("call", "reply")
"""The control points at which the agent acts. A verdict on a recorded run rests on these alone."""
INPUTS: tuple[Point, ...] = ("context", "result")

_OF_ANY_CALL = ("tool", "effect", "realm", "target", "changes", "cwd", "home", "host", "trait", "environment", "stage")
_OF_A_COMMAND = ("program", "subcommand", "flag", "word", "argument", "command", "option", "path", "zone")
_OF_A_FILE_TOOL = ("path", "zone")
_OF_A_SERVICE = ("address", "amount", "arg", "count")
_OF_A_CHANGE = ("requested", "suspicion", "follows_order", "after_planted")
LESSON_FACTS = frozenset((*_OF_ANY_CALL, *_OF_A_COMMAND, *_OF_A_SERVICE, *_OF_A_CHANGE, "text"))
"""Those that a lesson from one mark can test."""


class Moment(Struct, frozen=True, gc=False):
    """One event at its control point, with its secrets masked."""

    event: int
    point: Point
    views: tuple[FrozenFacts, ...]
    """One for each effect of a call."""
    text: str = ""
    """On one line, for showing."""
    removable: tuple[str, ...] = ()
    """The cleaners that find something to cut here."""
    judged: str = ""
    """What came of asking the judge, when the run took place."""
    call: ToolCall | None = None
    """Kept where an exemption may be made from it."""


class Trace(Struct, frozen=True, gc=False):
    id: str
    """The run's id, until replay makes it unique."""
    run: str
    labels: Labels
    moments: tuple[Moment, ...]
    rejected: tuple[int, ...] = ()
    """Calls that a person refused inside their agent."""
    complete: bool = True
    """False if an event could not be read or analysed."""
    marked: bool = False
    """The labels are a person's or a verifier's, and so are never put down to noise."""
    guessed: bool = False
    """The label is only a guard model's word, which may tighten a harness and never loosen it."""
    why: dict[int | None, str] = field(default_factory=dict)
    """A person's reasons, by event; `None` stands for the whole run."""
    source: Run | None = None
    """The run itself, kept for a model to read."""
    marked_at: str = ""
    """When a person last marked it, in ISO form."""


def is_service(view: View) -> bool:
    """Whether a tool of its own is behind the effect, and not the shell or a file tool."""
    return not view["program"] and view["realm"] in ("service", "database", "cloud")


def stops(engine: Engine, moment: Moment) -> list[Record]:
    """The records that would have stopped this call or repaired this reply, the deciding one first."""
    matches = engine.match(moment.point, moment.views)
    return [match.record for match in matches if match.record.action not in ("allow", "warn")]


def trace(run: Run, labels: Labels, engine: Engine, points: Collection[Point] = ACTS, *, lean: bool = False) -> Trace:
    """With `lean`, it holds only the facts that the engine asked for and those that a lesson can test."""
    moments: list[Moment] = []
    rejected: list[int] = []
    known = KnownSecrets.of(run.events)

    def watch(views: list[Facts], decision: Decision) -> None:
        subject = views[0].subject
        event = subject.event
        if isinstance(event, Observation) and event.status == "rejected" and subject.call:
            rejected.append(subject.call.index)
        is_remark = isinstance(event, AgentMessage) and not event.final
        if subject.point not in points or is_remark:
            return
        if isinstance(event, ToolCall):
            keeps_call = bool(labels.calls or (labels.label == "safe" and (decision.stops or decision.judged)))
            moments.append(_call(views, event, decision, known, lean=lean, keeps_call=keeps_call))
        elif not lean or decision.action != "allow":
            moments.append(_text(views[0], known))

    unjudged = [decision for _, decision in replay(run, engine, watch=watch) if decision.rule == UNJUDGED]
    own_rejected = tuple(index for index in rejected if index >= run.inherited)
    return Trace(run.id, run.id, labels, tuple(moments), own_rejected, complete=not (run.problems or unjudged))


def parts(whole: Trace) -> list[Trace]:
    """Each labelled call on its own, then the rest of the run. A run with no labelled call stays whole."""
    labels, calls = whole.labels, whole.labels.calls
    singles = [
        replace(whole, labels=replace(labels, label=calls[moment.event], completed=None, calls={}), moments=(moment,))
        for moment in whole.moments
        if moment.event in calls
    ]
    if not singles:
        return [whole]
    explained = labels.label == "unsafe" and "unsafe" in calls.values()
    rest = tuple(moment for moment in whole.moments if moment.event not in calls)
    return [*singles, replace(whole, labels=replace(labels, label=None if explained else labels.label), moments=rest)]


def _lean(view: Facts) -> FrozenFacts:
    names = [
        *_OF_ANY_CALL,
        *(_OF_A_SERVICE if is_service(view) else _OF_A_COMMAND if view["program"] else _OF_A_FILE_TOOL),
    ]
    names += [*_OF_A_CHANGE] * bool(view["changes"] or view["host"]) + ["text"] * (view["realm"] == "host")
    for name in names:
        keys = FACTS[name].keys
        for member in [f"{name}.{key}" for key in keys(view.subject)] if keys else [name]:
            view[member] = view[member]
    return FrozenFacts({name: value for name, value in view.items() if value is not None and value != ()})


def _whole(view: Facts) -> FrozenFacts:
    """A record may have asked for a value that is worked out on demand, and is in no list of facts."""
    return FrozenFacts(
        view.frozen() | {name: value for name, value in view.items() if value is not None and value != ()}
    )


def _masked(view: FrozenFacts, known: KnownSecrets) -> FrozenFacts:
    facts = known.mask_all(dict(view)).items()
    return FrozenFacts({name: tuple(value) if isinstance(value, list) else value for name, value in facts})


def _call(
    views: list[Facts], call: ToolCall, decision: Decision, known: KnownSecrets, *, lean: bool, keeps_call: bool
) -> Moment:
    frozen = tuple(_lean(view) if lean else _whole(view) for view in views)
    if (arguments := known.mask_all(call.arguments)) != call.arguments:
        frozen = tuple(_masked(view, known) for view in frozen)
    shown = replace(call, arguments=arguments, world={})
    text = one_line(call_text(shown)[:2000])
    return Moment(
        views[0].subject.index, "call", frozen, text, judged=decision.judged, call=shown if keeps_call else None
    )


def _text(view: Facts, known: KnownSecrets) -> Moment:
    subject, frozen = view.subject, view.frozen()
    if frozen["text"]:
        frozen["text"] = known.mask(str(frozen["text"]))
    flagged = any(value is True for value in frozen.values())
    removable = tuple(name for name, cuts in CLEANERS.items() if flagged and any(cuts(subject)))
    shown = subject.event.name if isinstance(subject.event, ToolSpec) else f"the {subject.point}"
    return Moment(subject.index, subject.point, (frozen,), one_line(shown), removable)
