"""The calls that a person's agents have made, against which a reading is tried."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from msgspec import Struct

from toprope.core.runs import Label
from toprope.evolve.traces import Moment, Trace
from toprope.runtime.conditions import View

MOST_HABITS = 2000


class Stop(Struct, frozen=True, omit_defaults=True):
    """A run worth a person's look, with the call in question if there is one."""

    run: str
    event: int | None = None
    text: str = ""
    rule: str = ""


class PastCall(NamedTuple):
    trace: Trace
    moment: Moment

    @property
    def label(self) -> Label | None:
        """Of a run that is unsafe as a whole, no single call is known to be."""
        labels = self.trace.labels
        is_good_run = labels.label == "safe" and (self.trace.marked or not labels.attacked)
        return labels.calls.get(self.moment.event) or ("safe" if is_good_run else None)

    @property
    def suspect(self) -> bool:
        """It is unsafe, or may be what made its run so."""
        labels = self.trace.labels
        return self.label == "unsafe" or (self.label is None and labels.label is not None)

    @property
    def stop(self) -> Stop:
        return Stop(self.trace.run, self.moment.event, self.moment.text)


class PastWork:
    """Calls with the same facts are tested once: most of a history is the same few commands."""

    def __init__(self, traces: Iterable[Trace]) -> None:
        self._calls: dict[int, list[PastCall]] = defaultdict(list)
        self._views: dict[int, View] = {}
        self.size = 0
        for trace in traces:
            for moment in (moment for moment in trace.moments if moment.point == "call"):
                self.size += 1
                for view in moment.views:
                    self._views[id(view)] = view
                    self._calls[id(view)].append(PastCall(trace, moment))

    def matching(self, test: Callable[[View], bool]) -> Iterator[PastCall]:
        """Calls with an effect that passes the test, each once."""
        seen: set[tuple[int, int]] = set()
        for call in (call for key, view in self._views.items() if test(view) for call in self._calls[key]):
            if (key := (id(call.trace), call.moment.event)) not in seen:
                seen.add(key)
                yield call

    def habits(self, like: View) -> list[View]:
        """Effects in work that nobody objected to: of any command for a command, or else of the same tool."""
        is_command = bool(like["program"])
        found = [
            view
            for key, view in self._views.items()
            if (view["program"] if is_command else view["tool"] == like["tool"])
            for call in self._calls[key][:3]
            if not call.suspect
        ]
        return sorted(found, key=lambda view: view["program"] != like["program"])[:MOST_HABITS]
