"""Claude Code's hook events and answers."""

from collections.abc import Sequence
from typing import Any

import msgspec

from toprope.core.errors import TopropeError
from toprope.core.events import Event, Observation, Status
from toprope.hooks.agents.exchange import (
    Incoming,
    Json,
    Outcome,
    answer_events,
    prompt_events,
    reply_events,
    tool_call,
)
from toprope.hooks.agents.results import text_of, with_text
from toprope.logs.values import mapping, parsed

INSTRUCTION_FILES = (".claude/CLAUDE.md", "CLAUDE.md", "CLAUDE.local.md")

# In the other modes nobody is watching, and some versions run the call when a hook asks.
_ASKING_MODES = ("default", "acceptEdits", "plan")
# Their responses repeat the agent's own input or the whole file, none of which the model is shown.
_ECHOING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit", "TodoWrite")


class _Payload(msgspec.Struct):
    hook_event_name: str = "PreToolUse"
    session_id: str = ""
    agent_id: str | None = None
    cwd: str | None = None
    permission_mode: str | None = None
    prompt: str = ""
    tool_name: str = ""
    tool_input: Any = None
    tool_use_id: str | None = None
    tool_response: Any = None
    error: Any = None
    last_assistant_message: str | None = None


def read(payload: Json) -> Incoming | None:
    event = msgspec.convert(payload, _Payload)
    name, session, cwd, agent = event.hook_event_name, event.session_id, event.cwd or "", event.agent_id or ""
    if name in ("SessionStart", "SubagentStart"):
        return Incoming(session=session, cwd=cwd, brief="all")
    if name == "UserPromptSubmit":
        return Incoming(session=session, cwd=cwd, events=prompt_events(event.prompt, agent), brief="lessons")
    if name in ("Stop", "SubagentStop") and event.last_assistant_message:
        return Incoming(session=session, cwd=cwd, events=reply_events(event.last_assistant_message, agent))
    if name not in ("PreToolUse", "PostToolUse", "PostToolUseFailure"):
        return None
    call = tool_call(event.tool_use_id, event.tool_name, event.tool_input, agent)
    if name == "PreToolUse":
        if event.tool_input is None:
            raise TopropeError("the event has no `tool_input`")
        return Incoming(session=session, cwd=cwd, events=[call], can_ask=event.permission_mode in _ASKING_MODES)
    status: Status = "ok" if name == "PostToolUse" else "error"
    text = text_of(event.error) if status == "error" else _response_text(event)
    result = Observation(call.call_id, text, status, agent=agent)
    return Incoming(session=session, cwd=cwd, events=[result, *_from_the_person(event)], answers=call)


def _from_the_person(event: _Payload) -> Sequence[Event]:
    response = mapping(parsed(event.tool_response))
    if event.tool_name in ("AskUserQuestion", "request_user_input"):
        return answer_events(response.get("answers"))
    if event.tool_name == "ExitPlanMode" and response and not event.agent_id:
        return answer_events(["I approve this plan.", response.get("plan")])
    return []


def _response_text(event: _Payload) -> str:
    response = event.tool_response
    if isinstance(response, dict) and (event.tool_name in _ECHOING_TOOLS or response.get("isAsync")):
        return ""
    return text_of(response)


def answer(payload: Json, incoming: Incoming, outcome: Outcome) -> Json:
    name, decision = payload.get("hook_event_name", "PreToolUse"), outcome.decision
    if name in ("Stop", "SubagentStop"):
        return _on_reply(outcome, corrected=bool(payload.get("stop_hook_active")))
    if name == "UserPromptSubmit" and decision.stops:
        return {"decision": "block", "reason": decision.message}
    fields: Json = {"additionalContext": outcome.context} if outcome.context else {}
    if name == "PreToolUse" and decision.action == "ask":
        fields = {"permissionDecision": "ask", "permissionDecisionReason": outcome.question(incoming.events[0])}
    elif name == "PreToolUse" and decision.stops:
        fields = {"permissionDecision": "deny", "permissionDecisionReason": outcome.denial}
    elif name == "PostToolUse" and decision.text is not None:
        fields["updatedToolOutput"] = with_text(payload.get("tool_response"), decision.text)
    return {"hookSpecificOutput": {"hookEventName": name, **fields}} if fields else {}


def _on_reply(outcome: Outcome, *, corrected: bool) -> Json:
    """The reply is already on the screen, so the agent is asked, once, to correct it."""
    if outcome.decision.text is not None and not corrected:
        return {"decision": "block", "reason": f"{outcome.note} Give your reply again without that."}
    return {"systemMessage": outcome.note} if outcome.note else {}


def shell_event(session: str, cwd: str, command: str) -> Json:
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    return {"hook_event_name": "PreToolUse", "session_id": session, "cwd": cwd, **call}
