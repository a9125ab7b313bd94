"""OpenClaw's answer to an event that could not be decided."""

from typing import Any


def answer(payload: dict[str, Any], message: str) -> tuple[int, dict[str, Any]]:
    if payload.get("hook") == "middleware":
        return 0, {"result": {"content": [{"type": "text", "text": message}], "details": {}}}
    return 2, {"block": True, "blockReason": message}
