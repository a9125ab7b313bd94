"""Gemini CLI's answer to an event that could not be decided."""

from typing import Any


def answer(payload: dict[str, Any], message: str) -> tuple[int, dict[str, Any]]:
    # Denying a reply would keep the agent going for ever.
    name = payload.get("hook_event_name")
    if name in ("SessionStart", "SessionEnd", "AfterAgent"):
        return 0, {"systemMessage": message}
    return 0 if name == "AfterTool" else 2, {"decision": "deny", "reason": message}
