"""Hermes's events, in the form that its shell hooks get and that the plugin copies."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from toprope.core.errors import TopropeError
from toprope.core.events import AgentMessage, Context, Event, Observation, Status
from toprope.hooks.agents.exchange import (
    Incoming,
    Json,
    Outcome,
    Place,
    answer_events,
    prompt_events,
    reply_events,
    tool_call,
)
from toprope.hooks.agents.results import text_of
from toprope.logs.values import mapping, parsed

_INSTRUCTIONS = (".hermes.md", "HERMES.md", "AGENTS.md", "CLAUDE.md", ".cursorrules")
_STATUS: dict[str | None, Status] = {"error": "error", "blocked": "denied"}


class _Extra(msgspec.Struct):
    tool_call_id: str | None = None
    task_id: str | None = None
    platform: str | None = None
    conversation_history: list[Any] | None = None
    result: Any = None
    status: str | None = None
    user_message: Any = None
    response_text: str | None = None
    assistant_response: str | None = None
    root_session_id: str = ""
    """From the plugin: the session that this sub-agent works for."""
    attended: bool = False
    """From the plugin: a person can answer a question, and approvals are not switched off."""
    mailbox: str = ""
    """From the plugin."""


class _Payload(msgspec.Struct):
    hook_event_name: str = "pre_tool_call"
    session_id: str = ""
    cwd: str | None = None
    tool_name: str | None = None
    tool_input: Any = None
    extra: _Extra = msgspec.field(default_factory=_Extra)


def instruction_files(place: Place) -> Iterator[Path]:
    return (folder / name for folder in place.folders for name in _INSTRUCTIONS)


def read(payload: Json) -> Incoming | None:
    event = msgspec.convert(payload, _Payload)
    name, extra = event.hook_event_name, event.extra
    session, agent = (extra.root_session_id, event.session_id) if extra.root_session_id else (event.session_id, "")
    # Calls inside `execute_code` name only their task. A plugin can show the person nothing but the reply.
    base = Incoming(
        session=session, task=extra.task_id or "", cwd=event.cwd or "", can_tell=False, mailbox=extra.mailbox
    )
    if name == "pre_llm_call":
        text = text_of(extra.user_message)
        events = [Context(text, "delegation")] if extra.platform == "cron" else prompt_events(text, agent)
        history = partial(_history, extra.conversation_history) if extra.conversation_history and not agent else None
        # Added context lasts for one turn, so each turn gets all of it.
        return replace(base, events=events, history=history, brief="all")
    if name in ("transform_llm_output", "post_llm_call"):
        reply = extra.response_text or extra.assistant_response or ""
        return replace(base, events=reply_events(reply, agent), can_tell=name == "transform_llm_output" and not agent)
    if name not in ("pre_tool_call", "post_tool_call", "transform_tool_result"):
        return None
    call = tool_call(extra.tool_call_id, event.tool_name, event.tool_input, agent)
    if name == "pre_tool_call":
        return replace(base, events=[call], can_ask=extra.attended)
    result = Observation(call.call_id, text_of(extra.result), _STATUS.get(extra.status, "ok"), agent=agent)
    said = mapping(parsed(extra.result)).get("user_response") if call.tool == "clarify" else None
    return replace(base, events=[result, *answer_events(said)], answers=call)


def _history(messages: list[Any]) -> Sequence[Event]:
    from toprope.logs.chat import events_from_messages

    try:
        return events_from_messages(messages)
    except TopropeError:
        return ()


def answer(payload: Json, incoming: Incoming, outcome: Outcome) -> Json:
    decision, name = outcome.decision, payload.get("hook_event_name", "pre_tool_call")
    if name == "pre_llm_call":
        return {"context": outcome.context} if outcome.context else {}
    event = incoming.events[0]
    if isinstance(event, Observation):
        text = outcome.result_with_notes(event.text)
        return {} if text == event.text else {"text": text}
    if isinstance(event, AgentMessage):
        text = "\n\n".join(filter(None, [event.text if decision.text is None else decision.text, outcome.notice]))
        return {} if text == event.text else {"text": text}
    if decision.action == "ask":
        # To Hermes, `approve` means "ask a person".
        return {"action": "approve", "message": outcome.question}
    return {"action": "block", "message": outcome.denial} if decision.stops else {}


def shell_event(session: str, cwd: str, command: str) -> Json:
    call = {"tool_name": "terminal", "tool_input": {"command": command}}
    return {"hook_event_name": "pre_tool_call", "session_id": session, "cwd": cwd, **call}
