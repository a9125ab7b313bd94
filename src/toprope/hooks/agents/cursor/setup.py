"""Where Cursor keeps its hooks."""

from collections.abc import Iterator
from pathlib import Path

from toprope.hooks.agents.hook_lists import Handler, HookFile
from toprope.hooks.agents.settings import TIMEOUT, Change, Command, with_copy

# `preToolUse` also comes before shell commands and MCP calls, so their own events would only repeat it.
_GUARDING = ("preToolUse", "beforeReadFile")
_EVENTS = (
    "sessionStart",
    "subagentStart",
    "beforeSubmitPrompt",
    *_GUARDING,
    "postToolUse",
    "postToolUseFailure",
    "afterAgentResponse",
)


def folder() -> Path:
    return Path.home() / ".cursor"


def _handler(event: str, line: str) -> Handler:
    return {"command": line, "timeout": TIMEOUT, **({"failClosed": True} if event in _GUARDING else {})}


def _file(project: Path | None) -> HookFile:
    path = (project / ".cursor" if project else folder()) / "hooks.json"
    return HookFile(path, _handler, grouped=False, versioned=True, comments=True)


def changes(project: Path | None, command: Command | None) -> Iterator[Change]:
    return with_copy(_file(project).with_hooks(_EVENTS, command))


def installed(project: Path | None) -> Command | None:
    return _file(project).commands.get("preToolUse")


def obstacles(project: Path | None) -> list[str]:
    file = _file(project)
    unversioned = not isinstance(file.data.get("version"), int)
    return file.missing_events(_EVENTS) + [f'Cursor ignores {file.path} without `"version": 1`. Add it.'] * unversioned


def gaps(project: Path | None) -> list[str]:
    return []
