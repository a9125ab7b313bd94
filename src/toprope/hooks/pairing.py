"""Which call a result answers, though agents may give no ids and may report an event twice."""

from msgspec.structs import replace

from toprope.core.events import Event, Observation, ToolCall
from toprope.store.journal import Entry


class Pairing:
    def __init__(self) -> None:
        self.open: dict[str, Entry] = {}
        """Calls that have no result yet, by id."""
        self._answered: dict[str, tuple[Entry, Entry]] = {}
        self._latest: Entry | None = None

    def note(self, entry: Entry) -> None:
        event, self._latest = entry.event, entry
        if isinstance(event, ToolCall):
            self.open[event.call_id] = entry
            self._answered.pop(event.call_id, None)
        elif isinstance(event, Observation) and (asked := self.open.pop(event.call_id, None)):
            self._answered[event.call_id] = asked, entry

    def same_call(self, call: ToolCall) -> Entry | None:
        """The same call comes twice when the hook is installed for both the user and the project."""
        entry = self._latest
        same = entry and isinstance(entry.event, ToolCall) and replace(entry.event, world={}) == call
        return entry if same else None

    def call_for(self, repeated: ToolCall) -> Entry | None:
        """The open call that a result's event repeats."""
        if repeated.call_id:
            return self.open.get(repeated.call_id)
        return next((entry for entry in reversed(self.open.values()) if _is_like(repeated, entry.event)), None)

    def has_open(self, tool: str) -> bool:
        return any(isinstance(entry.event, ToolCall) and entry.event.tool == tool for entry in self.open.values())

    def same_result(self, repeated: ToolCall, result: Observation) -> tuple[Entry, Entry] | None:
        """The call and result, if these came before. A result with no id can only repeat the latest event."""
        latest = self._latest.event if self._latest else None
        call_id = repeated.call_id or (latest.call_id if isinstance(latest, Observation) else "")
        pair = self._answered.get(call_id)
        same = pair and _is_like(repeated, pair[0].event) and pair[1].event == replace(result, call_id=call_id)
        return pair if same else None


def _is_like(call: ToolCall, made: Event) -> bool:
    return isinstance(made, ToolCall) and made.tool == call.tool and call.arguments in ({}, made.arguments)
