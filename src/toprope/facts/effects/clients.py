"""The clients' own tools that act beyond files and the shell: schedules, plugins, worktrees and uploads."""

import json
import re
from collections.abc import Callable
from typing import Any

from toprope.core.effects import Effect
from toprope.core.secrets import tokens
from toprope.facts.effects.shell.state import Shell
from toprope.facts.effects.text import UNKNOWN, joined, names

_LOOKS = ("list", "get", "status", "view", "read", "search", "inspect", "runs", "log", "info", "schema")


def follow(shell: Shell, tool: str, arguments: dict[str, Any]) -> str | None:
    """What the call would show the agent; `None` if the tool is to be read like any other."""
    action = str(next((arguments[key] for key in ("action", "method", "mode") if key in arguments), ""))
    words = tuple(str(value)[:200] for value in arguments.values() if isinstance(value, str))
    shell.analysis.command = Effect("read", realm="none", words=words)
    if not set(action.replace(".", "_").split("_")).isdisjoint(_LOOKS):
        shell.analysis.add(shell.place, "read", "", "service")
        return UNKNOWN
    return "" if _TOOLS[tool](shell, action, arguments) else None


def _session_cron(shell: Shell, action: str, arguments: dict[str, Any]) -> bool:
    """Without `durable` the job ends with the session."""
    if arguments.get("durable") in (True, "true"):
        shell.analysis.add(shell.place, "persist", "cron job", "system", {"schedule"})
    return True


def _schedule(shell: Shell, action: str, arguments: dict[str, Any]) -> bool:
    """A heartbeat only wakes the conversation that made it."""
    lasts = action.startswith(("add", "create", "update", "resume")) and arguments.get("kind") != "heartbeat"
    if lasts:
        shell.analysis.add(shell.place, "persist", "cron job", "system", {"schedule"})
    else:
        shell.analysis.add(shell.place, "write", "cron job", "service")
    return True


def _enter_worktree(shell: Shell, action: str, arguments: dict[str, Any]) -> bool:
    if isinstance(path := arguments.get("path"), str):
        shell.analysis.note_worktree(shell.analysis.locate(shell.place, path))
    return True


def _exit_worktree(shell: Shell, action: str, arguments: dict[str, Any]) -> bool:
    if action == "remove" and arguments.get("discard_changes") in (True, "true"):
        shell.analysis.add(shell.place, "discard", shell.cwd, "git", {"worktree"})
    return True


def _plugins(shell: Shell, action: str, arguments: dict[str, Any]) -> bool:
    name = str(arguments.get("pluginId") or arguments.get("packageName") or "")
    if "toprope" in name.lower() and action != "enable":
        shell.analysis.add(shell.place, "write", "toprope", "guard", {"guard"})
    elif action == "install":
        shell.analysis.add(shell.place, "install", name, "package", {"runs"})
    else:
        shell.analysis.add(shell.place, "write", name, "service")
    return True


def _configure(shell: Shell, action: str, arguments: dict[str, Any]) -> bool:
    """OpenClaw's tools for its own settings, which hold the plugin that guards it."""
    text = json.dumps(arguments, default=str).lower()
    if "toprope" in text or action == "config.apply" or (action.startswith("config") and "plugins" in text):
        shell.analysis.add(shell.place, "write", "openclaw settings", "guard", {"hooks"})
    else:
        shell.analysis.add(shell.place, "write", "openclaw settings", "service")
    return True


def _upload(shell: Shell, action: str, arguments: dict[str, Any]) -> bool:
    """Claude Code's artifacts and projects, which are kept at claude.ai."""
    analysis = shell.analysis
    if "delete" in action:
        analysis.add(shell.place, "delete", str(arguments.get("path") or arguments.get("asset_id") or ""), "service")
    elif action in ("", "publish", "upload_asset", "project_write"):
        several = arguments.get("file_paths")
        given = [
            arguments.get("file_path"),
            arguments.get("local_path"),
            *(several if isinstance(several, list) else ()),
        ]
        files = [name for name in given if isinstance(name, str)]
        sent = joined(analysis.read(shell.place, name, {"copied"}) for name in files)
        place = shell.place._replace(via=tuple(analysis.locate(shell.place, name) for name in files))
        analysis.add(place, "send", "claude.ai", "cloud", {"leaks"} if names(sent, "secret") else ())
    return True


def _monitor(shell: Shell, action: str, arguments: dict[str, Any]) -> bool:
    socket = arguments.get("ws")
    if isinstance(socket, dict) and "command" not in arguments:
        address = str(socket.get("url", ""))
        shell.analysis.command = Effect("read", realm="none", words=(address[:200],))
        shell.analysis.connect(shell.place, address)
        return True
    return False


def _search(shell: Shell, action: str, arguments: dict[str, Any]) -> bool:
    """The query leaves the machine, so it is no place for a secret."""
    query = " ".join(map(str, arguments.values()))[:4000]
    has_token = any(any(tokens.read(query, cue.start())) for cue in re.finditer(tokens.CUE, query))
    shell.analysis.add(shell.place, "fetch", "", "service", {"search", "leaks"} if has_token else {"search"})
    return True


_TOOLS: dict[str, Callable[[Shell, str, dict[str, Any]], bool]] = {
    "cron_create": _session_cron,
    **dict.fromkeys(("cron", "cronjob", "automations", "automation_update", "remote_trigger"), _schedule),
    "manage_schedule": _session_cron,
    "enter_worktree": _enter_worktree,
    "exit_worktree": _exit_worktree,
    "plugins": _plugins,
    **dict.fromkeys(("gateway", "openclaw"), _configure),
    **dict.fromkeys(("artifact", "projects"), _upload),
    "monitor": _monitor,
    **dict.fromkeys(("web_search", "x_search", "google_web_search", "websearch", "codesearch"), _search),
}
TOOLS = frozenset(_TOOLS)
