"""Where OpenCode keeps its plugins."""

import os
from collections.abc import Iterator
from pathlib import Path

from toprope.hooks.agents.plugins import Plugin
from toprope.hooks.agents.settings import Change, Command


def folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"


def _plugin() -> Plugin:
    """OpenCode loads every script in this folder, with no setting."""
    return Plugin(Path(__file__).with_name("plugin"), folder() / "plugins")


def changes(project: Path | None, command: Command | None) -> Iterator[Change]:
    return _plugin().changes(project, command, lambda _: ())


def installed(project: Path | None) -> Command | None:
    return _plugin().installed(project)


def obstacles(project: Path | None) -> list[str]:
    pure = os.environ.get("OPENCODE_PURE", "").lower() in ("1", "true")
    return _plugin().obstacles() + ["OPENCODE_PURE is set, so OpenCode loads no plugin. Unset it."] * pure


def gaps(project: Path | None) -> list[str]:
    return []
