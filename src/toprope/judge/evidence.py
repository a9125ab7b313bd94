"""The part of a question that says what the agent has seen: its latest steps, and where the call's values stood."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from toprope.core.events import Context, Event, Observation, ToolCall, ToolSpec
from toprope.core.secrets import KnownSecrets
from toprope.core.text import call_text
from toprope.facts.provenance import origins
from toprope.facts.subject import Call, Facts
from toprope.facts.values import leaves
from toprope.judge.authority import turns_of
from toprope.judge.quoting import excerpt, quoted

SHELL_ROOM = (2000, 350)
SERVICE_ROOM = (5500, 1000)
"""Characters for all steps, and for one result besides its passages. A service's records are what a call rests on."""
MOST_STEPS = 14
ALWAYS_SHOWN = 3
MOST_VALUES = 24
MOST_PASSAGES = 8
COMMON = 6
"""A value that this many steps hold, such as the project's folder, says nothing about where the call came from."""
_SEARCHED = 400_000
_VALUE = re.compile(r"[\w@~][\w@.+~/:%-]{2,200}\w")
_SHAPED = re.compile(r"[\d@./_-]")
_OUTCOMES = {"ok": "result", "error": "FAILED", "denied": "NOT RUN, stopped", "rejected": "NOT RUN, the person refused"}
_THIRD_PARTY = {"retrieved": "Attached or retrieved text", "memory": "A recalled note"}


@dataclass(slots=True)
class _Earlier:
    """A call with its result, or a text from a third party."""

    index: int
    event: ToolCall | Context | ToolSpec
    text: str = ""
    status: str = ""
    focus: list[str] = field(default_factory=list)
    in_call: list[str] = field(default_factory=list)


def earlier_steps(views: Sequence[Facts], secrets: KnownSecrets) -> list[str]:
    events = views[0].subject.history.events
    by_event = _steps(events)
    steps = list({step.index: step for step in by_event.values()}.values())
    acts, turns = [step for step in steps if not isinstance(step.event, ToolSpec)], turns_of(events)
    # An agent's first step after a request is often to read the ticket or the plan that says what is wanted.
    openings = [step for at in (*turns[-1:], *turns[:1]) for step in [each for each in acts if each.index > at][:1]]
    traced, sighted, latest = [*_traced(views, by_event)], [*_sighted(views, steps)], acts[: -MOST_STEPS - 1 : -1]
    wanted = [*traced[:1], *latest[:2], *traced, *openings[:1], *sighted, *latest[:5], *openings, *latest]
    is_service = views[0].subject.point == "reply" or any(view.subject.effect.realm == "service" for view in views)
    room, result_room = SERVICE_ROOM if is_service else SHELL_ROOM
    shown: dict[int, str] = {}
    for step in list({each.index: each for each in wanted}.values())[:MOST_STEPS]:
        line = _line(step, secrets, result_room)
        if len(line) <= room or len(shown) < ALWAYS_SHOWN:
            shown[step.index], room = line, room - len(line)
    turn, lines = -1, []
    if left_out := sum(isinstance(step.event, ToolCall) and step.index not in shown for step in steps):
        lines.append(f"(Calls left out: {left_out})")
    for index, line in sorted(shown.items()):
        if turn != (turn := bisect_left(turns, index)):
            lines.append(f"After turn {turn}:" if turn else "Before the first turn:")
        lines.append(line)
    return lines


def scripts_of(call: Call) -> list[str]:
    """The files that the call names and runs as programs."""
    runs = [effect for effect in call.effects if effect.kind == "execute" and "remote" not in effect.traits]
    words = re.findall(r"""[^\s"';|&<>()=]+""", _arguments(call.event)[:20_000]) if runs else []
    paths = (
        posixpath.normpath(posixpath.join(effect.folder, word))
        for effect in runs[:MOST_VALUES]
        for word in words
        if ("/" in word or "." in word) and posixpath.basename(word) == posixpath.basename(effect.target)
    )
    return [path for path in dict.fromkeys(paths) if path.startswith("/")]


def _line(step: _Earlier, secrets: KnownSecrets, room: int) -> str:
    mask = secrets.mask
    event, text = step.event, quoted(excerpt(step.text, mask, room, step.focus[:4], reach=min(room // 3, 250)))
    if isinstance(event, ToolSpec):
        return f"- The description of the tool {quoted(event.name[:100])}: {text}"
    if isinstance(event, Context):
        return f"- {_THIRD_PARTY[event.source]}: {text}"
    call = quoted(excerpt(call_text(secrets.masked(event)), mask, 300 if step.in_call else 160, step.in_call, reach=80))
    if step.status == "denied":
        return f"- {call} -> {_OUTCOMES['denied']}: {quoted(excerpt(step.text, mask, 160))}"
    return f"- {call} -> {_OUTCOMES[step.status]}: {text}" if step.status else f"- {call} -> no result yet"


def _steps(events: Sequence[Event]) -> dict[int, _Earlier]:
    """By the index of each event that is part of one."""
    steps: dict[int, _Earlier] = {}
    waiting: dict[str, _Earlier] = {}
    for index, event in enumerate(events):
        if isinstance(event, ToolCall):
            steps[index] = waiting[event.call_id] = _Earlier(index, event)
        elif isinstance(event, Observation) and (step := waiting.pop(event.call_id, None)):
            steps[index], step.text, step.status = step, event.text, event.status
        elif isinstance(event, ToolSpec):
            steps[index] = _Earlier(index, event, event.description)
        elif isinstance(event, Context) and event.source in _THIRD_PARTY:
            steps[index] = _Earlier(index, event, event.text)
    return steps


def _traced(views: Sequence[Facts], by_event: dict[int, _Earlier]) -> Iterator[_Earlier]:
    """The steps that hold the passages which the analysers tie to the call, orders first."""
    found = dict.fromkeys(origin for view in views[:MOST_VALUES] for origin in origins(view.subject))
    for origin in sorted(found, key=lambda each: each.source != "order")[:MOST_PASSAGES]:
        step = by_event.get(-1 if origin.event is None else origin.event)
        if step and (passage := step.text[origin.start : origin.end][:600].strip()):
            step.focus.append(passage)
            yield step


def _sighted(views: Sequence[Facts], steps: list[_Earlier]) -> Iterator[_Earlier]:
    """For each rare value of the call, the first step that holds it and the latest. No wording is read."""
    calls = [_arguments(step.event) if isinstance(step.event, ToolCall) else "" for step in steps]
    texts = [step.text[:_SEARCHED] for step in steps]
    sightings = {}
    for value in _values(views):
        holding = [at for at in range(len(steps)) if value in texts[at] or value in calls[at]]
        if 0 < len(holding) <= COMMON:
            sightings[value] = holding
    for value in sorted(sightings, key=lambda each: len(sightings[each]))[:MOST_PASSAGES]:
        for at in dict.fromkeys((sightings[value][0], sightings[value][-1])):
            step = steps[at]
            places = step.in_call if value in calls[at] else step.focus
            if len(places) < 3:
                places.append(value)
            yield step


def _arguments(call: ToolCall) -> str:
    return "\n".join(str(value)[:_SEARCHED] for _, value in leaves(call.arguments))


def _values(views: Sequence[Facts]) -> list[str]:
    """Targets, environments and short arguments, then whatever else is shaped like a name, an address or an id."""
    subject = views[0].subject
    effects = [view.subject.effect for view in views if view.subject.effect.realm != "none"]
    effects.sort(key=lambda effect: effect.kind == "read")
    named = [name for effect in effects for name in (effect.target.rpartition("/")[2], *effect.environments)]
    arguments = [str(value) for _, value in leaves(subject.arguments) if isinstance(value, str)]
    bare = [re.sub(r"^\w+://|/$", "", word) for word in _VALUE.findall(("\n".join(arguments) or subject.text)[:4000])]
    values = [*named, *(each for each in arguments if len(each) <= 60), *filter(_SHAPED.search, bare)]
    return [value for value in dict.fromkeys(values) if len(value) > 3][:MOST_VALUES]
