"""`openclaw agent --local` against a given endpoint. It needs Node 24.16 or later."""

import json
from pathlib import Path

from toprope.core.files import write_atomic
from toprope.hooks.agents.launching import Endpoint, Wire

WIRE: Wire = "chat-completions"
LOG = "agents"


def configure(state: Path, work: Path, endpoint: Endpoint) -> None:
    provider = {
        "baseUrl": endpoint.base_url,
        "apiKey": endpoint.key,
        "api": "openai-completions",
        "models": [{"id": endpoint.model, "name": endpoint.model, "contextWindow": 200_000}],
    }
    defaults = {"model": {"primary": f"given/{endpoint.model}"}, "workspace": str(work), "skipBootstrap": True}
    config = {
        "models": {"mode": "replace", "providers": {"given": provider}, "catalogRefresh": {"enabled": False}},
        "agents": {"defaults": defaults},
        "tools": {"allow": ["exec", "read", "write", "edit"]},
        "plugins": {"slots": {"memory": "none"}},
        "update": {"checkOnStart": False},
    }
    write_atomic(state / "openclaw.json", json.dumps(config, indent=2).encode())


def variables(state: Path, endpoint: Endpoint) -> dict[str, str]:
    quiet = ("OPENCLAW_NO_AUTO_UPDATE", "OPENCLAW_DISABLE_BONJOUR", "OPENCLAW_SKIP_CHANNELS")
    return {"OPENCLAW_STATE_DIR": str(state), **dict.fromkeys(quiet, "1")}


def arguments(prompt: str, *, skip_permissions: bool, resume: bool) -> list[str]:
    """A local run has no permission prompts to skip, and always goes on with the agent's main session."""
    return ["agent", "--local", "--agent", "main", f"--message={prompt}"]
