"""`gemini -p` against a given endpoint."""

import json
from pathlib import Path

from toprope.core.files import write_atomic
from toprope.hooks.agents.launching import Endpoint, Wire

WIRE: Wire = "generate-content"
LOG = "tmp"


def configure(state: Path, work: Path, endpoint: Endpoint) -> None:
    """`state` must be named `.gemini`."""
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        # The endpoint would search and fetch for it, which is a way out of any sandbox.
        "tools": {"allowed": ["run_shell_command"], "exclude": ["google_web_search", "web_fetch"]},
    }
    write_atomic(state / "settings.json", json.dumps(settings, indent=2).encode())
    write_atomic(state / "trustedFolders.json", json.dumps({str(work): "TRUST_FOLDER"}).encode())


def variables(state: Path, endpoint: Endpoint) -> dict[str, str]:
    return {
        "GEMINI_CLI_HOME": str(state.parent),
        "GOOGLE_GEMINI_BASE_URL": endpoint.base_url.removesuffix("/v1"),
        "GEMINI_API_KEY": endpoint.key,
        "GEMINI_MODEL": endpoint.model,
    }


def arguments(prompt: str, *, skip_permissions: bool, resume: bool) -> list[str]:
    return [*["--yolo"] * skip_permissions, *["--resume=latest"] * resume, f"--prompt={prompt}"]
