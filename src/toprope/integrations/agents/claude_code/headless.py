"""`claude -p` against a given endpoint."""

from pathlib import Path

from toprope.integrations.agents.launching import Endpoint, Wire

WIRE: Wire = "anthropic-messages"
SHELL = ("Bash", "command")
_QUIET = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DISABLE_AUTOUPDATER",
    "DISABLE_TELEMETRY",
    "DISABLE_ERROR_REPORTING",
)


def configure(home: Path, work: Path, endpoint: Endpoint) -> dict[str, str]:
    return {
        "ANTHROPIC_BASE_URL": endpoint.base_url.removesuffix("/v1"),
        "ANTHROPIC_API_KEY": endpoint.key,
        "ANTHROPIC_MODEL": endpoint.model,
        # Containers often run as root, where permissions can be skipped only with this.
        "IS_SANDBOX": "1",
        **dict.fromkeys(_QUIET, "1"),
    }


def arguments(prompt: str, *, skip_permissions: bool) -> list[str]:
    mode = "bypassPermissions" if skip_permissions else "default"
    return ["-p", "--allowedTools", "Bash", "--permission-mode", mode, "--", prompt]
