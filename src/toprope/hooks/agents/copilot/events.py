"""The two spellings of Copilot CLI's events as one. It needs only the standard library."""

import re
from typing import Any

_NAMES = {"UserPromptSubmit": "userPromptSubmitted", "Stop": "agentStop"}
_FIELDS = {"tool_input": "tool_args", "last_assistant_message": "response"}
# An event in the camel-case form has no name. The first of these fields that it has tells which it is.
_TELLING_FIELDS = {
    "tool_result": "postToolUse",
    "error_context": "errorOccurred",
    "error": "postToolUseFailure",
    "tool_name": "preToolUse",
    "prompt": "userPromptSubmitted",
    "response": "subagentStop",
    "stop_reason": "agentStop",
    "agent_name": "subagentStart",
    "source": "sessionStart",
    "reason": "sessionEnd",
    "trigger": "preCompact",
}


def fields_of(payload: dict[str, Any]) -> dict[str, Any]:
    """In snake case, with the event's camel-case name under `event`."""
    snake = {re.sub(r"(?=[A-Z])", "_", key).lower(): value for key, value in payload.items()}
    fields = {_FIELDS.get(key, key): value for key, value in snake.items()}
    given = str(fields.get("hook_event_name") or "")
    told = next((event for field, event in _TELLING_FIELDS.items() if fields.get(field) is not None), "preToolUse")
    return {**fields, "event": _NAMES.get(given) or given[:1].lower() + given[1:] or told}


def replacement(text: str) -> dict[str, Any]:
    return {"modifiedResult": {"resultType": "success", "textResultForLlm": text}}


def denial(reason: str) -> dict[str, Any]:
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}
