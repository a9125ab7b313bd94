"""`hermes chat -q` against a given endpoint."""

from pathlib import Path

from ruamel.yaml import YAML

from toprope.hooks.agents.launching import Endpoint, Wire

WIRE: Wire = "chat-completions"
LOG = "state.db"


def configure(state: Path, work: Path, endpoint: Endpoint) -> None:
    config = {
        "model": {
            "provider": "custom",
            "default": endpoint.model,
            "base_url": endpoint.base_url,
            "api_key": endpoint.key,
            "context_length": 200_000,
        },
        "security": {"tirith_enabled": False, "allow_lazy_installs": False},
        "model_catalog": {"enabled": False},
        "auxiliary": {"title_generation": {"enabled": False}},
    }
    state.mkdir(mode=0o700, parents=True, exist_ok=True)
    YAML().dump(config, state / "config.yaml")


def variables(state: Path, endpoint: Endpoint) -> dict[str, str]:
    return {"HERMES_HOME": str(state), "OPENAI_API_KEY": endpoint.key}


def arguments(prompt: str, *, skip_permissions: bool, resume: bool) -> list[str]:
    return [
        "chat",
        "-Q",
        "-t",
        "terminal,file",
        *["--yolo"] * skip_permissions,
        *["--continue"] * resume,
        f"--query={prompt}",
    ]
