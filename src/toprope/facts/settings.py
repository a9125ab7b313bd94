"""What a harness and a host tell the analysers."""

from typing import Any

from msgspec import Struct, field


class Settings(Struct, frozen=True, kw_only=True):
    cwd: str = ""
    context: dict[str, Any] = field(default_factory=dict)
    """Trusted values from the host."""
    tool_effects: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The harness's corrections: effect kinds by tool name or glob."""
    user_is_owner: bool = True
    """False where the user is a customer, whose request authorises nothing by itself."""
    protected: tuple[str, ...] = ()
    """Folders that hold the harness in force, beyond the usual places."""
