"""Where Copilot CLI keeps its hooks."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from toprope.hooks.agents.hook_lists import Handler, HookFile
from toprope.hooks.agents.settings import SCOPE, TIMEOUT, Change, Command, json_at, json_with_comments, with_copy

_EVENTS = (
    "sessionStart",
    "subagentStart",
    "userPromptSubmitted",
    "preToolUse",
    "postToolUse",
    "postToolUseFailure",
    "subagentStop",
    "agentStop",
)


def folder() -> Path:
    return Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot")


def _handler(scope: str, event: str, line: str) -> Handler:
    """Copilot CLI stops the call by itself when its hook fails."""
    return {"type": "command", "bash": line, "timeoutSec": TIMEOUT, "env": {SCOPE: scope}}


def _file(project: Path | None) -> HookFile:
    """Not a project's `.github/hooks`, which is shared and also runs in the cloud, where this command would fail."""
    if project:
        path = project / ".github/copilot/settings.local.json"
        return HookFile(path, partial(_handler, "project"), grouped=False, comments=True)
    return HookFile(folder() / "hooks/toprope.json", partial(_handler, "user"), grouped=False, versioned=True)


def changes(project: Path | None, command: Command | None) -> Iterator[Change]:
    return with_copy(_file(project).with_hooks(_EVENTS, command))


def installed(project: Path | None) -> Command | None:
    return _file(project).commands.get("preToolUse")


def obstacles(project: Path | None) -> list[str]:
    here, found = project or Path.cwd(), _file(project).missing_events(_EVENTS)
    root = next((each for each in (here, *here.parents) if (each / ".git").exists()), here)
    if project and root != project:
        found.append(f"Copilot CLI reads hooks only at the root of a repository. Install with `--project {root}`.")
    files = [root / name / f"settings{end}.json" for name in (".github/copilot", ".claude") for end in (".local", "")]
    for path in dict.fromkeys([_file(project).path, *files, folder() / "settings.json"]):
        if json_at(path, json_with_comments).get("disableAllHooks"):
            found.append(f"{path} sets `disableAllHooks`. Remove that.")
    return found


def gaps(project: Path | None) -> list[str]:
    return []
