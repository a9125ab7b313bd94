"""Where Codex keeps its hooks."""

from collections.abc import Iterator
from pathlib import Path

from toprope.hooks.agents.codex import trust
from toprope.hooks.agents.hook_lists import commands_in, missing_events, with_hooks
from toprope.hooks.agents.settings import Change, Command

_EVENTS = ("SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStop", "Stop")


def changes(project: Path | None, command: Command | None) -> Iterator[Change]:
    yield with_hooks(trust.hooks_file(project), _EVENTS, command)


def installed(project: Path | None) -> Command | None:
    return commands_in(trust.hooks_file(project)).get("PreToolUse")


def obstacles(project: Path | None) -> list[str]:
    return missing_events(trust.hooks_file(project), _EVENTS) + trust.obstacles(project)


def gaps(project: Path | None) -> list[str]:
    return []
