"""A session's past, as the analysers remember it."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from toprope.core.events import Event, ToolCall, ToolSpec
from toprope.facts.settings import Settings
from toprope.facts.subject import Call, Subject

Probe = Callable[[str, str], Any]
"""Asks the live file system a question about a path. The answer is JSON; `None` means "cannot tell"."""


class Tracker:
    """One analyser's memory of a session. Work for each event must not grow with the session's length."""

    def __init__(self, history: "History") -> None:
        self.history = history

    def heard(self, subject: Subject) -> None:
        """Any event but a call has been judged. A result comes with its original text, even if it was sanitized."""

    def acted(self, call: Call) -> None:
        """A call goes ahead. Its result, which may still say that it never ran, comes to `heard`."""

    def stopped(self, call: Call) -> None:
        """The harness stopped a call. If a result then shows that it ran, `acted` follows."""


TRACKERS: list[type[Tracker]] = []
_T = TypeVar("_T", bound=Tracker)


def tracker(cls: type[_T]) -> type[_T]:
    """Give every session one of these, as `history[cls]`."""
    TRACKERS.append(cls)
    return cls


class History:
    def __init__(self, settings: Settings, probe: Probe | None = None) -> None:
        self.settings = settings
        self.probe = probe
        self.events: list[Event] = []
        self.tools: dict[str, ToolSpec] = {}
        self.trackers = {cls: cls(self) for cls in TRACKERS}

    def __getitem__(self, cls: type[_T]) -> _T:
        return cast(_T, self.trackers[cls])

    def look(self, call: ToolCall, question: str, path: str) -> Any:
        """The only way to the file system. Live answers are kept on the call; a plain log has none."""
        key = f"{question} {path}"
        if key not in call.world and self.probe is not None:
            call.world[key] = self.probe(question, path)
        return call.world.get(key)
