"""Where Claude Code keeps its hooks."""

import os
from collections.abc import Iterator
from pathlib import Path

from toprope.hooks.agents.hook_lists import HookFile
from toprope.hooks.agents.plugins import Plugin
from toprope.hooks.agents.settings import Change, Command, json_at, own_judge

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
_LATER_EVENTS = {
    "PreSkillShellCommand": "Shell lines in skills and slash commands are not judged.",
    "InstructionsLoaded": "Instruction files in subfolders are not read.",
}
"""What the first release did not register, and what is missed without each."""


def folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def _file(project: Path | None) -> Path:
    """A project's local settings are not shared, which suits a command with this machine's paths in it."""
    if project:
        return project / ".claude" / "settings.local.json"
    return folder() / "settings.json"


def _mod() -> Plugin:
    """Claude Code loads a plugin in this folder with no setting."""
    return Plugin(Path(__file__).with_name("mod"), folder() / "skills" / "toprope")


def changes(project: Path | None, command: Command | None) -> Iterator[Change]:
    hooks = HookFile(_file(project)).with_hooks((*_EVENTS, *_LATER_EVENTS), command)
    yield from _mod().changes(project, command if own_judge(command) else None, lambda _: ())
    yield hooks


def installed(project: Path | None) -> Command | None:
    return HookFile(_file(project)).commands.get("PreToolUse")


def obstacles(project: Path | None) -> list[str]:
    local = _file(project or Path.cwd())
    files = (local, local.with_name("settings.json"), _file(None))
    # The nearest file that sets the switch decides.
    deciding = next((path for path in files if "disableAllHooks" in json_at(path)), None)
    disabled = deciding is not None and bool(json_at(deciding)["disableAllHooks"])
    found = [f"{deciding} sets `disableAllHooks`. Remove that."] * disabled
    found += HookFile(_file(project)).missing_events(_EVENTS)
    return found + (_mod().obstacles() if own_judge(installed(project)) else [])


def gaps(project: Path | None) -> list[str]:
    return [missed for event, missed in _LATER_EVENTS.items() if event not in HookFile(_file(project)).commands]
