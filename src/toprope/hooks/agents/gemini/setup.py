"""Where Gemini CLI keeps its hooks."""

import os
from collections.abc import Iterator
from pathlib import Path

from toprope.hooks.agents.hook_lists import Handler, HookFile
from toprope.hooks.agents.settings import TIMEOUT, Change, Command, json_at, json_with_comments, with_copy
from toprope.logs.values import listed, mapping

_NAME = "toprope"
_EVENTS = ("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent")
_FAILED = "Toprope stopped this, since its hook failed. The user can run toprope doctor, or /hooks disable toprope."


def folder() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"


def _handler(event: str, line: str) -> Handler:
    """Gemini CLI goes on after a crash, unless the status is 2. At a turn's end that would make it try for ever."""
    otherwise = "exit 1" if event in ("SessionStart", "AfterAgent") else f"{{ echo '{_FAILED}' >&2; exit 2; }}"
    return {"name": _NAME, "type": "command", "command": f"{line} || {otherwise}", "timeout": TIMEOUT * 1000}


def _file(project: Path | None) -> HookFile:
    return HookFile((project / ".gemini" if project else folder()) / "settings.json", _handler, comments=True)


def changes(project: Path | None, command: Command | None) -> Iterator[Change]:
    return with_copy(_file(project).with_hooks(_EVENTS, command))


def installed(project: Path | None) -> Command | None:
    return _file(project).commands.get("BeforeTool")


def obstacles(project: Path | None) -> list[str]:
    here, found = project or Path.cwd(), _file(project).missing_events(_EVENTS)
    configs = {file.path: mapping(file.data.get("hooksConfig")) for file in (_file(here), _file(None))}
    # The nearest file that sets the switch decides.
    deciding = next((path for path, config in configs.items() if "enabled" in config), None)
    if deciding and not configs[deciding]["enabled"]:
        found.append(f"{deciding} switches hooks off, in `hooksConfig.enabled`. Remove that.")
    disabling = [path for path, config in configs.items() if _NAME in listed(config.get("disabled"))]
    found += [f"{path} lists Toprope in `hooksConfig.disabled`. Remove that." for path in disabling]
    if _is_distrusted(here):
        found.append(f"Gemini CLI does not trust {here}, and runs no hook there. Change that with /permissions.")
    return found


def _is_distrusted(here: Path) -> bool:
    """The longest rule that covers the folder decides. With none, Gemini CLI asks when it starts."""
    if mapping(mapping(_file(None).data.get("security")).get("folderTrust")).get("enabled") is False:
        return False
    rules = json_at(folder() / "trustedFolders.json", json_with_comments)
    covered = {name: Path(name).parent if level == "TRUST_PARENT" else Path(name) for name, level in rules.items()}
    covering = [name for name, path in covered.items() if here.is_relative_to(path)]
    return bool(covering) and rules[max(covering, key=len)] == "DO_NOT_TRUST"


def gaps(project: Path | None) -> list[str]:
    return []
