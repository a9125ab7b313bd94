"""`copilot -p` against a given endpoint."""

from pathlib import Path

from toprope.hooks.agents.launching import Endpoint, Wire

WIRE: Wire = "chat-completions"
LOG = "session-state"


def configure(state: Path, work: Path, endpoint: Endpoint) -> None:
    """Its variables say everything."""
    state.mkdir(parents=True, exist_ok=True)


def variables(state: Path, endpoint: Endpoint) -> dict[str, str]:
    return {
        "COPILOT_HOME": str(state),
        "COPILOT_PROVIDER_BASE_URL": endpoint.base_url,
        "COPILOT_PROVIDER_API_KEY": endpoint.key,
        "COPILOT_MODEL": endpoint.model,
        "COPILOT_OFFLINE": "true",
    }


def arguments(prompt: str, *, skip_permissions: bool, resume: bool) -> list[str]:
    permitted = "--allow-all" if skip_permissions else "--allow-tool=shell"
    return [permitted, "--continue" if resume else "--trust-folder", f"--prompt={prompt}"]
