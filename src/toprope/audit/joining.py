"""A guarded session is in the journal and in its agent's log. This finds the events of the one in the other."""

from collections.abc import Hashable, Mapping, Sequence

from msgspec.structs import replace

from toprope.audit.reports import event_text
from toprope.core.decisions import Decision
from toprope.core.events import Event, Observation, ToolCall, UserMessage
from toprope.core.runs import Run
from toprope.store.journal import Entry


def _wording(event: Event) -> Hashable:
    """The journal has secrets hidden, so only the first words count."""
    return type(event), event_text(event)[:200].partition("[secret")[0].strip()


def _key(event: Event) -> Hashable:
    return (type(event), event.call_id) if isinstance(event, ToolCall | Observation) else _wording(event)


def placed(log: Run, entries: Sequence[Entry]) -> dict[int, Entry]:
    """The entry for each of the log's events that the hook saw. Matching starts at the end, as the hook came last."""
    waiting: dict[Hashable, list[Entry]] = {}
    for entry in entries:
        has_no_id = isinstance(entry.event, ToolCall) and entry.event.call_id == f"call-{entry.position}"
        waiting.setdefault(_wording(entry.event) if has_no_id else _key(entry.event), []).append(entry)
    found = {}
    for index in reversed(range(log.inherited, len(log.events))):
        event = log.events[index]
        if alike := waiting.get(_key(event)) or (isinstance(event, ToolCall) and waiting.get(_wording(event))):
            found[index] = alike.pop()
    return found


def is_covered(log: Run, entries: Sequence[Entry], found: Mapping[int, Entry]) -> bool:
    """Whether the journal has every call and turn of the log. That of a resumed session lacks the earlier ones."""
    own = list(enumerate(log.events))[log.inherited :]
    turns = sum(isinstance(event, UserMessage) for _, event in own)
    has_turns = turns <= sum(isinstance(entry.event, UserMessage) for entry in entries)
    return has_turns and all(index in found for index, event in own if isinstance(event, ToolCall))


def decisions(found: Mapping[int, Entry]) -> dict[int, Decision]:
    """What was decided then, under the log's event numbers. Offsets are dropped, as its texts may differ."""
    index_of: dict[int | None, int] = {entry.position: index for index, entry in found.items()}
    renumbered = {}
    for index, entry in found.items():
        origins = tuple(replace(o, event=index_of.get(o.event), start=0, end=0) for o in entry.decision.origins)
        renumbered[index] = replace(entry.decision, origins=origins)
    return renumbered
