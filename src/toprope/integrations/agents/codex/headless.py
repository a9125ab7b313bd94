"""`codex exec` against a given endpoint."""

from pathlib import Path

import tomlkit

from toprope.core.files import write_atomic
from toprope.integrations.agents.launching import Endpoint, Wire

WIRE: Wire = "responses"
SHELL = ("exec_command", "cmd")


def configure(home: Path, work: Path, endpoint: Endpoint) -> dict[str, str]:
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
    write_atomic(home / ".codex" / "config.toml", tomlkit.dumps(config).encode())
    return {"MODEL_API_KEY": endpoint.key}


def arguments(prompt: str, *, skip_permissions: bool) -> list[str]:
    sandbox = ["--dangerously-bypass-approvals-and-sandbox"] if skip_permissions else ["-s", "workspace-write"]
    return ["exec", "--skip-git-repo-check", *sandbox, "--", prompt]
