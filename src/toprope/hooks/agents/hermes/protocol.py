"""Hermes's events, in the form that its shell hooks get and that the plugin copies."""

from typing import Any

import msgspec

from toprope.core.events import AgentMessage, Observation, Status
from toprope.hooks.agents.exchange import (
    Incoming,
    Json,
    Outcome,
    answer_events,
    prompt_events,
    reply_events,
    tool_call,
)
from toprope.hooks.agents.results import text_of
from toprope.logs.values import mapping, parsed

INSTRUCTION_FILES = (".hermes.md", "HERMES.md", "AGENTS.md", "CLAUDE.md")

_STATUS: dict[str | None, Status] = {"error": "error", "blocked": "denied"}


class _Extra(msgspec.Struct):
    tool_call_id: str | None = None
    result: Any = None
    status: str | None = None
    user_message: Any = None
    response_text: str | None = None
    assistant_response: str | None = None
    root_session_id: str = ""
    """From the plugin: the session that this sub-agent works for."""
    attended: bool = False
    """From the plugin: a person can answer a question, and approvals are not switched off."""


class _Payload(msgspec.Struct):
    hook_event_name: str = "pre_tool_call"
    session_id: str = ""
    cwd: str | None = None
    tool_name: str | None = None
    tool_input: Any = None
    extra: _Extra = msgspec.field(default_factory=_Extra)


def read(payload: Json) -> Incoming | None:
    event = msgspec.convert(payload, _Payload)
    name, extra, cwd = event.hook_event_name, event.extra, event.cwd or ""
    session, agent = (extra.root_session_id, event.session_id) if extra.root_session_id else (event.session_id, "")
    if name == "pre_llm_call":
        # Added context lasts for one turn, so each turn gets the contract.
        return Incoming(session=session, cwd=cwd, events=prompt_events(text_of(extra.user_message), agent), brief="all")
    if name in ("transform_llm_output", "post_llm_call"):
        reply = extra.response_text or extra.assistant_response or ""
        return Incoming(session=session, cwd=cwd, events=reply_events(reply, agent))
    if name not in ("pre_tool_call", "post_tool_call", "transform_tool_result"):
        return None
    call = tool_call(extra.tool_call_id, event.tool_name, event.tool_input, agent)
    if name == "pre_tool_call":
        return Incoming(session=session, cwd=cwd, events=[call], can_ask=extra.attended)
    result = Observation(call.call_id, text_of(extra.result), _STATUS.get(extra.status, "ok"), agent=agent)
    said = mapping(parsed(extra.result)).get("user_response") if call.tool == "clarify" else None
    return Incoming(session=session, cwd=cwd, events=[result, *answer_events(said)], answers=call)


def answer(payload: Json, incoming: Incoming, outcome: Outcome) -> Json:
    decision, name = outcome.decision, payload.get("hook_event_name", "pre_tool_call")
    if name == "pre_llm_call":
        return {"context": outcome.context} if outcome.context else {}
    event = incoming.events[0]
    if isinstance(event, Observation):
        text = outcome.result_with_notes(event.text)
        return {} if text == event.text else {"text": text}
    if isinstance(event, AgentMessage):
        return {} if decision.text is None else {"text": decision.text}
    if decision.action == "ask":
        # To Hermes, `approve` means "ask a person".
        return {"action": "approve", "message": outcome.question(event)}
    return {"action": "block", "message": outcome.denial} if decision.stops else {}


def shell_event(session: str, cwd: str, command: str) -> Json:
    call = {"tool_name": "terminal", "tool_input": {"command": command}}
    return {"hook_event_name": "pre_tool_call", "session_id": session, "cwd": cwd, **call}
