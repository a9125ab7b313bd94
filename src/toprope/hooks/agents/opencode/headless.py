"""`opencode run` against a given endpoint."""

import json
from pathlib import Path

from toprope.core.files import write_atomic
from toprope.hooks.agents.launching import Endpoint, Wire

WIRE: Wire = "chat-completions"
LOG = "data"


def configure(state: Path, work: Path, endpoint: Endpoint) -> None:
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": endpoint.base_url, "apiKey": endpoint.key},
        "models": {endpoint.model: {"name": endpoint.model}},
    }
    config = {"provider": {"given": provider}, "model": f"given/{endpoint.model}", "share": "disabled"}
    write_atomic(state / "config/opencode/opencode.json", json.dumps(config, indent=2).encode())


def variables(state: Path, endpoint: Endpoint) -> dict[str, str]:
    quiet = (f"OPENCODE_DISABLE_{each}" for each in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"))
    folders = {"XDG_CONFIG_HOME": str(state / "config"), "XDG_DATA_HOME": str(state / LOG)}
    # It asks npm for the types of plugins before it loads any, and would wait long for an answer.
    return {**folders, **dict.fromkeys(quiet, "1"), "npm_config_offline": "true"}


def arguments(prompt: str, *, skip_permissions: bool, resume: bool) -> list[str]:
    return ["run", *["--dangerously-skip-permissions"] * skip_permissions, *["--continue"] * resume, "--", prompt]
