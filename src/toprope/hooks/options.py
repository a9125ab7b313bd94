"""How a hook was called."""

import time
from dataclasses import dataclass

from toprope.core.errors import TopropeError
from toprope.hooks.agents.exchange import Place
from toprope.hooks.client import DEADLINE


class Late(TopropeError):
    """The hook has given up, so that what is decided now would reach nobody."""

    def __init__(self) -> None:
        super().__init__("no decision came in time")


@dataclass(frozen=True, slots=True, kw_only=True)
class HookOptions:
    agent: str
    place: Place
    until: float
    """When the hook refuses by itself."""
    harness: str = ""
    judge: str = ""
    model: str = ""
    """A guard model, which decides only the records whose action is `judge`."""
    base_url: str = ""
    key_variable: str = ""

    @property
    def seconds_left(self) -> float:
        return max(self.until - time.time(), 0)

    def check_time(self) -> None:
        if not self.seconds_left:
            raise Late


def hook_options(agent: str, given: dict[str, str]) -> HookOptions:
    variables = dict(pair.partition("=")[::2] for pair in given.get("variables", "").split("\0") if pair)
    return HookOptions(
        agent=agent,
        place=Place(given.get("cwd", ""), given.get("home", ""), variables),
        until=float(given.get("until") or time.time() + DEADLINE),
        harness=given.get("harness", ""),
        judge=given.get("judge", ""),
        model=given.get("model", ""),
        base_url=given.get("base-url", ""),
        key_variable=given.get("api-key-env", ""),
    )
