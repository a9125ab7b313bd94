"""Where Codex keeps its hooks."""

from collections.abc import Iterator
from pathlib import Path

from toprope.hooks.agents.codex import trust
from toprope.hooks.agents.hook_lists import HookFile
from toprope.hooks.agents.settings import Change, Command

_EVENTS = ("SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStop", "Stop")


def folder() -> Path:
    return trust.hooks_file(None).parent


def changes(project: Path | None, command: Command | None) -> Iterator[Change]:
    yield HookFile(trust.hooks_file(project)).with_hooks(_EVENTS, command)


def installed(project: Path | None) -> Command | None:
    return HookFile(trust.hooks_file(project)).commands.get("PreToolUse")


def obstacles(project: Path | None) -> list[str]:
    return HookFile(trust.hooks_file(project)).missing_events(_EVENTS) + trust.obstacles(project)


def gaps(project: Path | None) -> list[str]:
    return []
