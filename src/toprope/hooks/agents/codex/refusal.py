"""Codex's answer to an event that could not be decided."""

from typing import Any

from toprope.hooks.agents.claude_code import refusal as claude_code


def answer(payload: dict[str, Any], message: str) -> tuple[int, dict[str, Any]]:
    if payload.get("hook_event_name") == "PostToolUse":
        return 0, {"decision": "block", "reason": message}
    return claude_code.answer(payload, message)
