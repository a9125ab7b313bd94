"""The `hooks` section that Claude Code and Codex share: events, each with groups, each with handlers."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from toprope.hooks.agents.settings import TIMEOUT, Change, Command, drop_empty, edited_json, json_at, section

_SCRIPT = "toprope/integrations/hook_client.py"


def is_ours(command: object) -> bool:
    return isinstance(command, str) and _SCRIPT in command


def _handlers(groups: list[Any]) -> Iterator[tuple[list[Any], dict[str, Any]]]:
    """Toprope's handlers, each with the list that holds it."""
    for group in groups:
        handlers = group.get("hooks") if isinstance(group, dict) else None
        if isinstance(handlers, list):
            yield from ((handlers, h) for h in handlers if isinstance(h, dict) and is_ours(h.get("command")))


def with_hooks(path: Path, events: Sequence[str], command: Command | None) -> Change:
    def edit(data: dict[str, Any]) -> None:
        if command is None and commands_in(path) == {}:
            return
        hooks = section(data, "hooks", dict[str, Any](), path)
        for event in events:
            _put(section(hooks, event, list[Any](), path), _handler(event, command) if command else None)
        drop_empty(hooks, events)
        drop_empty(data, ["hooks"])

    return edited_json(path, edit)


def _handler(event: str, command: Command) -> dict[str, Any]:
    # Without this switch the call runs when the hook cannot even start.
    closed = {"onFailure": "block"} if event in ("PreToolUse", "PreSkillShellCommand") else {}
    return {"type": "command", "command": shlex.join(command), "timeout": TIMEOUT, **closed}


def _put(groups: list[Any], wanted: dict[str, Any] | None) -> None:
    """Other groups keep their places, since Codex trusts a hook by its position."""
    for handlers, handler in list(_handlers(groups)):
        handlers[handlers.index(handler) : handlers.index(handler) + 1] = [wanted] if wanted else []
        wanted = None
    if wanted:
        groups.append({"hooks": [wanted]})
    while groups and groups[-1] == {"hooks": []}:
        groups.pop()


def commands_in(path: Path) -> dict[str, Command]:
    """Toprope's command for each event that has one."""
    hooks = section(json_at(path), "hooks", dict[str, Any](), path)
    lists = {event: groups for event, groups in hooks.items() if isinstance(groups, list)}
    return {event: shlex.split(h["command"]) for event, groups in lists.items() for _, h in _handlers(groups)}


def missing_events(path: Path, events: Sequence[str]) -> list[str]:
    missing = [event for event in events if event not in commands_in(path)]
    return [f"{path} has no hook for {', '.join(missing)}. Run `toprope install` again."] if missing else []
