"""What a harness and a host tell the analysers."""

import re
from functools import lru_cache
from typing import Any

from msgspec import Struct, field

_HOME = re.compile(r"(?:/(?:var/|usr/)?home|(?:[A-Za-z]:|/mnt/[a-z])?/Users)/[^/]+|/root(?=/|$)")


class Settings(Struct, frozen=True, kw_only=True):
    cwd: str = ""
    known_home: str = ""
    """The real home folder, which only a live session knows."""
    context: dict[str, Any] = field(default_factory=dict)
    """Trusted values from the host."""
    tool_effects: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The harness's corrections: effect kinds by tool name or glob."""
    user_is_owner: bool = True
    """False where the user is a customer, whose request authorises nothing by itself."""
    production: tuple[str, ...] = ()
    routine: tuple[str, ...] = ()
    """Environments that the harness declares, by name or glob."""
    trusted_tools: tuple[str, ...] = ()
    """Tools, by name or glob, whose results are not untrusted text."""
    protected: tuple[str, ...] = ()
    """Folders that hold the harness in force, beyond the usual places."""
    secret_key: bytes = b""
    """The key that stored events were sealed with, so that a secret is still known when it comes back raw."""

    @property
    def home(self) -> str:
        """The home folder of whoever ran the agent, as far as `cwd` shows; else a literal `~`."""
        return self.known_home or _home_of(self.cwd)


@lru_cache(maxsize=64)
def _home_of(cwd: str) -> str:
    found = _HOME.match(cwd.replace("\\", "/"))
    return found[0] if found else "~"
