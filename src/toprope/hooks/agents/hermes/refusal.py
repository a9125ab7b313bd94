"""Hermes's answer to an event that could not be decided."""

from typing import Any


def answer(payload: dict[str, Any], message: str) -> tuple[int, dict[str, Any]]:
    if payload.get("hook_event_name") == "transform_tool_result":
        return 0, {"text": message}
    return 2, {"action": "block", "message": message}
