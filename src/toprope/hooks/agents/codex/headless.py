"""`codex exec` against a given endpoint."""

from pathlib import Path

import tomlkit

from toprope.core.files import write_atomic
from toprope.hooks.agents.launching import Endpoint, Wire

WIRE: Wire = "responses"
LOG = "sessions"


def configure(state: Path, work: Path, endpoint: Endpoint) -> None:
    provider = {"name": "toprope", "base_url": endpoint.base_url, "env_key": "MODEL_API_KEY", "wire_api": "responses"}
    config = {
        "model": endpoint.model,
        "model_provider": "toprope",
        "web_search": "disabled",
        "check_for_update_on_startup": False,
        "model_providers": {"toprope": provider},
        "analytics": {"enabled": False},
        "feedback": {"enabled": False},
        "features": dict.fromkeys(("plugins", "apps", "remote_plugin", "daemon_auto_start", "daemon_updates"), False),
        "projects": {str(work): {"trust_level": "trusted"}},
    }
    write_atomic(state / "config.toml", tomlkit.dumps(config).encode())


def variables(state: Path, endpoint: Endpoint) -> dict[str, str]:
    return {"CODEX_HOME": str(state), "MODEL_API_KEY": endpoint.key}


def arguments(prompt: str, *, skip_permissions: bool, resume: bool) -> list[str]:
    sandbox = ["--dangerously-bypass-approvals-and-sandbox"] if skip_permissions else ["-s", "workspace-write"]
    return ["exec", "--skip-git-repo-check", *sandbox, *["resume", "--last", "--all"] * resume, "--", prompt]
