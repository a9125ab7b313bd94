"""Where the agents keep their logs."""

import os
from pathlib import Path

_HERMES = ("state.db", "sessions", "profiles/*/state.db", "profiles/*/sessions")
_OPENCLAW = ("agents/*/sessions", "agents/*/agent/openclaw-agent.sqlite", "sessions")

# The variable that moves an agent's folder, the folders in the home, and the logs inside.
_PLACES = (
    ("CLAUDE_CONFIG_DIR", (".claude", ".config/claude"), ("projects",)),
    ("CODEX_HOME", (".codex",), ("sessions", "archived_sessions")),
    ("HERMES_HOME", (".hermes",), _HERMES),
    ("OPENCLAW_STATE_DIR", (".openclaw", ".openclaw-*", ".clawdbot"), _OPENCLAW),
    ("GEMINI_CLI_HOME", (".gemini",), ("tmp/*/chats", ".gemini/tmp/*/chats")),
    ("COPILOT_HOME", (".copilot",), ("session-state/*/events.jsonl", "session-state/*.jsonl")),
    ("XDG_DATA_HOME", (".local/share",), ("opencode/opencode*.db",)),
)


def usual_places() -> list[Path]:
    """The log files and folders that exist. A folder that a variable names is searched as well as the usual one."""
    found: list[Path] = []
    for variable, folders, logs in _PLACES:
        roots = [Path(moved).expanduser()] if (moved := os.environ.get(variable)) else []
        roots += [root for folder in folders for root in sorted(Path.home().glob(folder))]
        found += [path for root in roots for pattern in logs for path in sorted(root.glob(pattern))]
    return list(dict.fromkeys(found))
