"""The `hooks` section that most agents have: events, each with a list of handlers or of groups of handlers."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

from toprope.hooks.agents.settings import (
    TIMEOUT,
    Change,
    Command,
    drop_empty,
    edited_json,
    json_at,
    json_with_comments,
    section,
    text_at,
)

_SCRIPT = "toprope/integrations/hook_client.py"
Handler = dict[str, Any]


def is_ours(command: object) -> bool:
    return isinstance(command, str) and _SCRIPT in command


def _line(handler: object) -> Any:
    return handler.get("command") or handler.get("bash") if isinstance(handler, dict) else None


def _handlers(entries: list[Any]) -> Iterator[tuple[list[Any], Handler]]:
    """Toprope's handlers, each with the list that holds it."""
    for handlers in (entries, *(entry.get("hooks") for entry in entries if isinstance(entry, dict))):
        if isinstance(handlers, list):
            yield from ((handlers, handler) for handler in handlers if is_ours(_line(handler)))


def _claude_codes_handler(event: str, line: str) -> Handler:
    # Without this switch the call runs when the hook cannot even start.
    closed = {"onFailure": "block"} if event in ("PreToolUse", "PreSkillShellCommand") else {}
    return {"type": "command", "command": line, "timeout": TIMEOUT, **closed}


@dataclass(frozen=True, slots=True)
class HookFile:
    path: Path
    handler: Callable[[str, str], Handler] = _claude_codes_handler
    """For an event and a shell line."""
    grouped: bool = True
    versioned: bool = False
    """The file needs `"version": 1`."""
    comments: bool = False
    """The agent accepts comments in it."""

    @property
    def data(self) -> dict[str, Any]:
        return json_at(self.path, json_with_comments) if self.comments else json_at(self.path)

    def with_hooks(self, events: Sequence[str], command: Command | None) -> Change:
        def edit(data: dict[str, Any]) -> None:
            if command is None and not self.commands:
                return
            if self.versioned:
                data.setdefault("version", 1)
            hooks = section(data, "hooks", dict[str, Any](), self.path)
            for event in events:
                wanted = self.handler(event, shlex.join(command)) if command else None
                self._put(section(hooks, event, list[Any](), self.path), wanted)
            drop_empty(hooks, events)
            drop_empty(data, ["hooks"])
            if self.versioned and data.keys() == {"version"}:
                data.clear()

        return edited_json(self.path, edit, json_with_comments) if self.comments else edited_json(self.path, edit)

    def _put(self, entries: list[Any], wanted: Handler | None) -> None:
        """Other groups keep their places, since Codex trusts a hook by its position."""
        for handlers, handler in list(_handlers(entries)):
            handlers[handlers.index(handler) : handlers.index(handler) + 1] = [wanted] if wanted else []
            wanted = None
        if wanted:
            entries.append({"hooks": [wanted]} if self.grouped else wanted)
        while entries and entries[-1] == {"hooks": []}:
            entries.pop()

    @property
    def commands(self) -> dict[str, Command]:
        """Toprope's command for each event that has one, without what the shell is to do if it fails."""
        # A fault in the settings of an agent that is not guarded is no concern of ours.
        if "hook_client.py" not in (text_at(self.path) or ""):
            return {}
        hooks = section(self.data, "hooks", dict[str, Any](), self.path)
        lists = {event: entries for event, entries in hooks.items() if isinstance(entries, list)}
        lines = {event: _line(handler) for event, entries in lists.items() for _, handler in _handlers(entries)}
        return {event: list(takewhile("||".__ne__, shlex.split(line))) for event, line in lines.items()}

    def missing_events(self, events: Sequence[str]) -> list[str]:
        missing = ", ".join(event for event in events if event not in self.commands)
        return [f"{self.path} has no hook for {missing}. Run `toprope install` again."] if missing else []
