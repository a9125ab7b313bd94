"""Claude Code's hook events and answers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from toprope.core.errors import TopropeError
from toprope.core.events import Event, Observation, Status
from toprope.hooks.agents.claude_code import speakers
from toprope.hooks.agents.exchange import (
    Incoming,
    Json,
    Outcome,
    answer_events,
    prompt_events,
    reply_events,
    tool_call,
)
from toprope.hooks.agents.histories import logged
from toprope.hooks.agents.results import text_of, with_text
from toprope.logs.values import mapping, parsed

instruction_files = speakers.instruction_files

# In the other modes nobody is watching, and some versions run the call when a hook asks.
_ASKING_MODES = ("default", "acceptEdits", "plan", "auto")
_BEFORE_A_CALL = ("PreToolUse", "PreSkillShellCommand")
# Their responses repeat the agent's own input or the whole file, none of which the model is shown.
_ECHOING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit", "TodoWrite")


class _Payload(msgspec.Struct):
    hook_event_name: str = "PreToolUse"
    session_id: str = ""
    agent_id: str | None = None
    cwd: str | None = None
    permission_mode: str | None = None
    transcript_path: str | None = None
    model: Any = None
    source: str | None = None
    file_path: str = ""
    prompt: str = ""
    tool_name: str = ""
    tool_input: Any = None
    tool_use_id: str | None = None
    tool_response: Any = None
    error: Any = None
    last_assistant_message: str | None = None


def read(payload: Json) -> Incoming | None:
    event = msgspec.convert(payload, _Payload)
    name, agent = event.hook_event_name, event.agent_id or ""
    base = Incoming(
        session=event.session_id,
        cwd=event.cwd or "",
        history=partial(logged, [Path(event.transcript_path)]) if event.transcript_path else None,
        model=event.model if isinstance(event.model, str) else "",
        mailbox=event.session_id,
    )
    if name in ("SessionStart", "SubagentStart"):
        return replace(base, brief="all", forked=event.source == "fork")
    if name == "InstructionsLoaded":
        return replace(base, events_after=partial(speakers.loaded, event.file_path), can_tell=False)
    if name == "UserPromptSubmit":
        typed = None if agent else partial(speakers.prompt_events, event.prompt, event.source)
        return replace(base, events=prompt_events(event.prompt, agent), events_after=typed, brief="lessons")
    if name in ("Stop", "SubagentStop") and event.last_assistant_message:
        return replace(base, events=reply_events(event.last_assistant_message, agent))
    if name not in (*_BEFORE_A_CALL, "PostToolUse", "PostToolUseFailure"):
        return None
    call = tool_call(event.tool_use_id, event.tool_name, event.tool_input, agent)
    if name in _BEFORE_A_CALL and event.tool_input is None:
        raise TopropeError("the event has no `tool_input`")
    if name == "PreSkillShellCommand":
        return replace(base, events=[call], can_tell=False, result_follows=False)
    if name == "PreToolUse":
        return replace(base, events=[call], can_ask=event.permission_mode in _ASKING_MODES)
    status: Status = "ok" if name == "PostToolUse" else "error"
    text = text_of(event.error) if status == "error" else _response_text(event)
    result = Observation(call.call_id, text, status, agent=agent)
    return replace(base, events=[result, *_from_the_person(event)], answers=call)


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
    return with_notice(_on_event(payload, outcome), outcome)


def with_notice(fields: Json, outcome: Outcome) -> Json:
    shown = "\n".join(filter(None, [fields.get("systemMessage"), outcome.notice]))
    return {**fields, "systemMessage": shown} if shown else fields


def _on_event(payload: Json, outcome: Outcome) -> Json:
    name, decision = payload.get("hook_event_name", "PreToolUse"), outcome.decision
    if name in ("Stop", "SubagentStop"):
        return _on_reply(outcome, corrected=bool(payload.get("stop_hook_active")))
    if name == "UserPromptSubmit" and decision.stops:
        return {"decision": "block", "reason": decision.message}
    takes_context = name not in ("InstructionsLoaded", "PreSkillShellCommand")
    fields: Json = {"additionalContext": outcome.context} if outcome.context and takes_context else {}
    if name == "PreToolUse" and decision.action == "ask":
        fields = {"permissionDecision": "ask", "permissionDecisionReason": outcome.question}
    elif name in _BEFORE_A_CALL and decision.stops:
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
