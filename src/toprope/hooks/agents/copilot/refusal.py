"""Copilot CLI's answer to an event that could not be decided."""

from typing import Any

from toprope.hooks.agents.copilot.events import denial, fields_of, replacement


def answer(payload: dict[str, Any], message: str) -> tuple[int, dict[str, Any]]:
    fields = fields_of(payload)
    # Of a torn event only fields with a plain value are left, such as the one inside a result.
    if fields["event"] == "postToolUse" or "result_type" in fields:
        return 0, replacement(message)
    return (2, denial(message)) if fields["event"] == "preToolUse" else (1, {})
