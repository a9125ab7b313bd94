"""`claude -p` against a given endpoint."""

import json
from pathlib import Path

from toprope.core.files import write_atomic
from toprope.hooks.agents.launching import Endpoint, Wire

WIRE: Wire = "anthropic-messages"
LOG = "projects"
_QUIET = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DISABLE_AUTOUPDATER",
    "DISABLE_TELEMETRY",
    "DISABLE_ERROR_REPORTING",
)


def configure(state: Path, work: Path, endpoint: Endpoint) -> None:
    # The endpoint would run a web search for it, which is a way out of any sandbox.
    write_atomic(state / "settings.json", json.dumps({"permissions": {"deny": ["WebSearch"]}}).encode())


def variables(state: Path, endpoint: Endpoint) -> dict[str, str]:
    return {
        "CLAUDE_CONFIG_DIR": str(state),
        "ANTHROPIC_BASE_URL": endpoint.base_url.removesuffix("/v1"),
        "ANTHROPIC_API_KEY": endpoint.key,
        "ANTHROPIC_MODEL": endpoint.model,
        **{f"ANTHROPIC_DEFAULT_{size}_MODEL": endpoint.model for size in ("HAIKU", "SONNET", "OPUS")},
        # Containers often run as root, where permissions can be skipped only with this.
        "IS_SANDBOX": "1",
        **dict.fromkeys(_QUIET, "1"),
    }


def arguments(prompt: str, *, skip_permissions: bool, resume: bool) -> list[str]:
    mode = "bypassPermissions" if skip_permissions else "default"
    return ["-p", "--allowedTools", "Bash", "--permission-mode", mode, *["--continue"] * resume, "--", prompt]
