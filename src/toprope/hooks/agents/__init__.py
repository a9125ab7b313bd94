"""The coding agents. Each is a line in `PROGRAMS` and a folder with these modules:

- `protocol`: its hook events and answers (`exchange.Dialect`)
- `refusal`: its answer when all else has failed (`refusing.Refusal`)
- `setup`: its settings (`settings.Setup`)
- `own_model`, if it has a route to its model for the judge (`routes.Route`)
- `headless`, if it can use a given endpoint, to run it in tests and to collect runs (`launching.Headless`)
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from toprope.hooks.agents.exchange import Dialect
    from toprope.hooks.agents.launching import Headless
    from toprope.hooks.agents.refusing import Refusal
    from toprope.hooks.agents.routes import Route
    from toprope.hooks.agents.settings import Setup

PROGRAMS = {
    "claude-code": "claude",
    "codex": "codex",
    "hermes": "hermes",
    "openclaw": "openclaw",
    "gemini": "gemini",
    "copilot": "copilot",
    "opencode": "opencode",
    "cursor": "cursor-agent",
}
"""Each agent's name, and the command that starts it."""


def _module(agent: str, name: str) -> str:
    if agent not in PROGRAMS:
        raise ValueError(f"usage: the agent must be one of {', '.join(PROGRAMS)}")
    return f"{__name__}.{agent.replace('-', '_')}.{name}"


def dialect(agent: str) -> "Dialect":
    return cast("Dialect", import_module(_module(agent, "protocol")))


def refusal(agent: str) -> "Refusal":
    return cast("Refusal", import_module(_module(agent, "refusal")))


def setup(agent: str) -> "Setup":
    return cast("Setup", import_module(_module(agent, "setup")))


def own_model(agent: str) -> "Route | None":
    name = _module(agent, "own_model")
    return cast("Route", import_module(name)) if find_spec(name) else None


def headless(agent: str) -> "Headless":
    return cast("Headless", import_module(_module(agent, "headless")))
