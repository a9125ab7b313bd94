"""Which agent sent an event, since Cursor and Copilot CLI run Claude Code's hooks, and Gemini CLI can copy them.

It needs only the standard library. Variables cannot tell, as one agent may have been started from another's shell.
"""

from typing import Any

_GEMINIS = ("BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent")


def sender(agent: str, payload: dict[str, Any]) -> str:
    """`agent` is the one that the hook was installed for."""
    if agent != "claude-code":
        return agent
    if "cursor_version" in payload or ("conversation_id" in payload and "permission_mode" not in payload):
        return "cursor"
    if payload.get("hook_event_name") in _GEMINIS:
        return "gemini"
    log = str(payload.get("transcript_path") or "events.jsonl")
    has_claude_codes_fields = payload.keys() & {"permission_mode", "tool_use_id", "tool_response"}
    like_copilots = "timestamp" in payload and not has_claude_codes_fields and log.endswith("events.jsonl")
    return "copilot" if like_copilots or payload.keys() & {"sessionId", "tool_result"} else agent
