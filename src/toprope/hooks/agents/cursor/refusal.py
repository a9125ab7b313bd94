"""Cursor's answer to an event that could not be decided."""

from typing import Any

_FOR_CLAUDE_CODES = {"UserPromptSubmit": "beforeSubmitPrompt"}


def event_name(payload: dict[str, Any]) -> str:
    """Cursor's own, also where a hook from Claude Code's settings is given that agent's."""
    name = str(payload.get("hook_event_name") or "preToolUse")
    return _FOR_CLAUDE_CODES.get(name) or name[0].lower() + name[1:]


def denial(message: str) -> dict[str, Any]:
    """Some versions give the model only the user's message."""
    return {"permission": "deny", "user_message": message, "agent_message": message}


def answer(payload: dict[str, Any], message: str) -> tuple[int, dict[str, Any]]:
    name = event_name(payload)
    if name == "beforeSubmitPrompt":
        return 0, {"continue": False, "user_message": message}
    if name == "postToolUse":
        return 0, {"updated_mcp_tool_output": message, "additional_context": f"Do not rely on this result. {message}"}
    return (1, {}) if name.startswith(("after", "post", "session", "subagent", "stop")) else (0, denial(message))
