"""Joins an agent's threads into runs: sub-agents go into their parent's run, and copied history counts once."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from operator import itemgetter
from pathlib import Path

import msgspec
from msgspec.structs import replace

from toprope.core.events import AgentMessage, Context, Event, Observation, ToolCall, UserMessage
from toprope.core.runs import Recording, Run
from toprope.logs.transcript import Transcript
from toprope.logs.units import MAX_PARTS, Thread, Unit


def plan(format: str, threads: Sequence[Thread], extra: Callable[[Path], Iterable[Path]]) -> Iterator[Unit]:
    """Units of related threads. Give the threads oldest first; `extra` names other files that one depends on."""
    by_file: dict[Path, list[tuple[Thread, ...]]] = defaultdict(list)
    for family in _families(threads):
        by_file[family[0].file].append(family)
    for _, families in sorted(by_file.items()):
        size = -(-len(families) // MAX_PARTS)
        for start in range(0, len(families), size):
            batch = tuple(families[start : start + size])
            files = dict.fromkeys(thread.file for family in batch for thread in family)
            yield Unit(format, (*files, *(path for file in files for path in extra(file))), families=batch)


def _families(threads: Sequence[Thread]) -> Iterator[tuple[Thread, ...]]:
    holders: dict[str, list[int]] = defaultdict(list)
    for index, thread in enumerate(threads):
        for name in _names(thread):
            holders[name].append(index)
    placed: set[int] = set()
    for first in range(len(threads)):
        members, pending = set(), [first]
        while pending:
            if (index := pending.pop()) not in placed:
                placed.add(index)
                members.add(index)
                pending += [other for name in _names(threads[index]) for other in holders.pop(name, ())]
        if members:
            yield tuple(threads[index] for index in sorted(members))


def _names(thread: Thread) -> list[str]:
    return [name for name in (thread.id, thread.parent, *thread.marks) if name]


def runs(unit: Unit, load: Callable[[Thread], Transcript]) -> Iterator[Recording]:
    for family in unit.families:
        seen: dict[int, str] = {}
        ids: dict[str, int] = defaultdict(int)
        for main, helpers in _sessions(family):
            run = _join(unit.format, main, helpers, load, seen)
            ids[run.id] += 1
            if ids[run.id] == 1:
                yield Recording(run)
            elif run.problems or any(isinstance(e, ToolCall | AgentMessage) for e in run.events[run.inherited :]):
                yield Recording(replace(run, id=f"{run.id}#{ids[run.id]}"))


def _sessions(family: Sequence[Thread]) -> Iterator[tuple[Thread, list[Thread]]]:
    """Each thread that makes a run, with the sub-agents below it at any depth."""
    ids = {thread.id for thread in family}
    # One copy of a sub-agent's thread may name the parent while another does not.
    spawners = {thread.id: thread.parent for thread in family if thread.sub_agent and thread.parent in ids}
    below: dict[str, list[Thread]] = defaultdict(list)
    mains: list[Thread] = []
    for thread in family:
        (below[spawners[thread.id]] if thread.id in spawners else mains).append(thread)
    for main in mains:
        helpers = below.pop(main.id, [])
        for helper in helpers:  # grows as it goes
            helpers += below.pop(helper.id, [])
        yield main, helpers
    for in_a_circle in below.values():
        yield from ((thread, []) for thread in in_a_circle)


def _join(
    format: str, main: Thread, helpers: list[Thread], load: Callable[[Thread], Transcript], seen: dict[int, str]
) -> Run:
    log = load(main)
    run = log.run(main.id, format)
    inherited, origin = _copied(run.events, run.id, seen)
    own = list(zip(log.times, run.events, strict=True))[inherited:]
    streams = [[(time, delegated(event, main.id)) for time, event in own] if main.sub_agent else own]
    call_ids = {event.call_id for event in run.events if isinstance(event, ToolCall)}
    problems = list(run.problems)
    for helper in helpers:
        child = load(helper)
        problems += child.problems
        copied, _ = _copied(child.events, run.id, seen)
        timed = list(zip(child.times, child.events, strict=True))[copied:]
        cwd = child.cwd if child.cwd != run.cwd else ""
        streams.append([(time, _adopted(event, helper.id, cwd, call_ids)) for time, event in timed])
        call_ids.update(event.call_id for event in child.events if isinstance(event, ToolCall))
    events = (*run.events[:inherited], *map(itemgetter(1), heapq.merge(*streams, key=itemgetter(0))))
    return replace(run, events=events, inherited=inherited, parent=main.parent or origin, problems=tuple(problems))


def _copied(events: Sequence[Event], run_id: str, seen: dict[int, str]) -> tuple[int, str]:
    """How many leading events an earlier thread holds too, and its run. Notes this thread's events in `seen`."""
    keys = [hash(_identity(event)) for event in events]
    count, origin = 0, ""
    for index, (event, key) in enumerate(zip(events, keys, strict=True)):
        if key in seen:
            count, origin = index + 1, seen[key]
        elif isinstance(event, ToolCall | UserMessage):
            break
    seen.update(dict.fromkeys(keys[count:], run_id))
    return count, origin


def _identity(event: Event) -> Hashable:
    """What a copy keeps: clients prune old results, and a reply may no longer end a turn."""
    if isinstance(event, ToolCall):
        return event.call_id, event.tool, msgspec.json.encode(event.arguments, order="sorted")
    if isinstance(event, Observation):
        return Observation, event.call_id
    return (type(event), event.text) if isinstance(event, UserMessage | AgentMessage | Context) else event.name


def delegated(event: Event, agent: str) -> Event:
    """An event as a sub-agent's: its requests come from its parent, and its replies go there."""
    if isinstance(event, UserMessage):
        return Context(text=event.text, source="delegation", agent=agent)
    return replace(event, agent=agent, final=False) if isinstance(event, AgentMessage) else replace(event, agent=agent)


def _adopted(event: Event, agent: str, cwd: str, taken: set[str]) -> Event:
    if isinstance(event, ToolCall | Observation) and event.call_id in taken:
        event = replace(event, call_id=f"{agent}/{event.call_id}")
    if isinstance(event, ToolCall) and not event.cwd:
        event = replace(event, cwd=cwd)
    return delegated(event, agent)
