"""OpenCode's answer to an event that could not be decided."""

from typing import Any


def answer(payload: dict[str, Any], message: str) -> tuple[int, dict[str, Any]]:
    """The plugin stops the call or the prompt, or withholds the result."""
    return 0 if payload.get("hook") == "tool.execute.after" else 2, {"block": True, "reason": message}
