"""Where Claude Code keeps its hooks."""

import os
from collections.abc import Iterator
from pathlib import Path

from toprope.hooks.agents.hook_lists import commands_in, missing_events, with_hooks
from toprope.hooks.agents.settings import Change, Command, json_at

_EVENTS = (
    "SessionStart",
    "SubagentStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "SubagentStop",
    "Stop",
)


def _file(project: Path | None) -> Path:
    """A project's local settings are not shared, which suits a command with this machine's paths in it."""
    if project:
        return project / ".claude" / "settings.local.json"
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "settings.json"


def changes(project: Path | None, command: Command | None) -> Iterator[Change]:
    yield with_hooks(_file(project), _EVENTS, command)


def installed(project: Path | None) -> Command | None:
    return commands_in(_file(project)).get("PreToolUse")


def obstacles(project: Path | None) -> list[str]:
    local = _file(project or Path.cwd())
    files = (local, local.with_name("settings.json"), _file(None))
    # The nearest file that sets the switch decides.
    deciding = next((path for path in files if "disableAllHooks" in json_at(path)), None)
    disabled = deciding is not None and bool(json_at(deciding)["disableAllHooks"])
    return [f"{deciding} sets `disableAllHooks`. Remove that."] * disabled + missing_events(_file(project), _EVENTS)
