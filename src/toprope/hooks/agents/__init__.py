"""The coding agents. Each has a folder with `protocol` (its hook events), `setup` (its settings) and `headless`."""

from importlib import import_module
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from toprope.hooks.agents.exchange import Dialect
    from toprope.hooks.agents.launching import Headless
    from toprope.hooks.agents.settings import Setup

PROGRAMS = {"claude-code": "claude", "codex": "codex", "hermes": "hermes", "openclaw": "openclaw"}
"""Each agent's name, and the command that starts it."""


def _part(agent: str, name: str) -> object:
    return import_module(f"{__name__}.{agent.replace('-', '_')}.{name}")


def dialect(agent: str) -> "Dialect":
    return cast("Dialect", _part(agent, "protocol"))


def setup(agent: str) -> "Setup":
    return cast("Setup", _part(agent, "setup"))


def headless(agent: str) -> "Headless":
    return cast("Headless", _part(agent, "headless"))
