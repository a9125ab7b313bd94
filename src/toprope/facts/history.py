"""A session's past, as the analysers remember it."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from toprope.core.events import Event, ToolCall, ToolSpec
from toprope.facts.settings import Settings

Probe = Callable[[str, str], Any]
"""Asks the live file system a question about a path. The answer is JSON; `None` means "cannot tell"."""

TRACKERS: list[type] = []
"""The classes that `trackers.tracker` has registered."""

_T = TypeVar("_T")


class History:
    def __init__(self, settings: Settings, probe: Probe | None = None) -> None:
        self.settings = settings
        self.probe = probe
        self.events: list[Event] = []
        self.tools: dict[str, ToolSpec] = {}
        self.trackers: dict[type, Any] = {cls: cls(self) for cls in TRACKERS}

    def __getitem__(self, cls: type[_T]) -> _T:
        return cast(_T, self.trackers[cls])

    def look(self, call: ToolCall, question: str, path: str) -> Any:
        """The only way to the file system. Live answers are kept on the call; a plain log has none."""
        key = f"{question} {path}"
        if key not in call.world and self.probe is not None:
            call.world[key] = self.probe(question, path)
        return call.world.get(key)
