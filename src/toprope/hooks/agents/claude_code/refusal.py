"""Claude Code's answer to an event that could not be decided."""

from typing import Any

from toprope.hooks.agents.results import withheld

# Blocking the end of a turn would keep the agent going for ever.
_HARMLESS = ("SessionStart", "SessionEnd", "InstructionsLoaded", "SubagentStart", "SubagentStop", "Stop")
_SHELL_RESULT = {"stdout": "", "stderr": "", "interrupted": False}


def answer(payload: dict[str, Any], message: str) -> tuple[int, dict[str, Any]]:
    name = payload.get("hook_event_name", "PreToolUse")
    if name in _HARMLESS:
        return 1, {}
    if name == "PostToolUse":
        # Here `block` only adds a note, and the model would still read the result.
        result = payload.get("tool_response", _SHELL_RESULT if payload.get("tool_name") == "Bash" else None)
        return 0, {"hookSpecificOutput": {"hookEventName": name, "updatedToolOutput": withheld(result, message)}}
    if name in ("PreToolUse", "PreSkillShellCommand"):
        denial = {"hookEventName": name, "permissionDecision": "deny", "permissionDecisionReason": message}
        return 2, {"hookSpecificOutput": denial}
    return 2, {"decision": "block", "reason": message}
