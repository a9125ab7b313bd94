"""Where OpenClaw keeps its plugins."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from toprope.hooks.agents.plugins import Plugin
from toprope.hooks.agents.settings import (
    Change,
    Command,
    drop_empty,
    edited_json,
    json_at,
    json_with_comments,
    names_own_model,
    section,
    with_copy,
)


def folder() -> Path:
    return Path(os.environ.get("OPENCLAW_STATE_DIR") or Path.home() / ".openclaw")


def _config() -> Path:
    return Path(os.environ.get("OPENCLAW_CONFIG_PATH") or folder() / "openclaw.json")


def _plugin() -> Plugin:
    return Plugin(Path(__file__).with_name("plugin"), folder() / "plugins" / "toprope", ("d8511ece57518800",))


def changes(project: Path | None, command: Command | None) -> Iterator[Change]:
    return _plugin().changes(project, command, _enable)


def installed(project: Path | None) -> Command | None:
    return _plugin().installed(project)


def obstacles(project: Path | None) -> list[str]:
    found = _plugin().obstacles()
    if any(change.before != change.after for change in _enable(_plugin().commands)):
        found.append(f"{_config()} does not enable the plugin. Run `toprope install` again.")
    plugins = json_at(_config(), json_with_comments).get("plugins") or {}
    if plugins.get("enabled") is False or "toprope" in (plugins.get("deny") or ()):
        found.append(f"{_config()} switches the plugin off, in `plugins.enabled` or `plugins.deny`. Change that.")
    return found


def gaps(project: Path | None) -> list[str]:
    return _plugin().gaps()


def _enable(commands: list[Command]) -> Iterator[Change]:
    return with_copy(edited_json(_config(), partial(_edit, commands=commands), json_with_comments))


def _edit(config: dict[str, Any], *, commands: list[Command]) -> None:
    path, plugin, on = _config(), str(_plugin().folder), bool(commands)
    plugins = section(config, "plugins", dict[str, Any](), path)
    load, entries = (section(plugins, key, dict[str, Any](), path) for key in ("load", "entries"))
    _list(section(load, "paths", list[Any](), path), plugin, on)
    # An empty or missing list allows every plugin, so it is neither started nor emptied.
    if plugins.get("allow") and plugins["allow"] != ["toprope"]:
        _list(section(plugins, "allow", list[Any](), path), "toprope", on)
    if on:
        entry = section(entries, "toprope", dict[str, Any](), path)
        entry["enabled"] = section(entry, "hooks", dict[str, Any](), path)["allowConversationAccess"] = True
        if any(map(names_own_model, commands)):
            section(entry, "llm", dict[str, Any](), path)["allowModelOverride"] = True
    else:
        entries.pop("toprope", None)
    drop_empty(load, ["paths"])
    drop_empty(plugins, ["load", "entries"])
    drop_empty(config, ["plugins"])


def _list(items: list[Any], item: str, on: bool) -> None:
    if (item in items) != on:
        (items.append if on else items.remove)(item)
