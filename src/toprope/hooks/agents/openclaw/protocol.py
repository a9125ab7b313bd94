"""OpenClaw's plugin events, as `{hook, event, ctx}`. An answer is what the plugin's handler returns."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from toprope.core.events import AgentMessage, Context, ContextKind, Event, Observation, Status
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
from toprope.hooks.agents.results import text_of, with_text
from toprope.logs.values import mapping, parsed

_PROMPTS = ("before_agent_run", "before_prompt_build", "before_agent_start", "message_received")
_NOT_THE_USER: dict[str, ContextKind] = {"inter_session": "delegation", "internal_system": "machine"}
_UNATTENDED: dict[str | None, ContextKind] = {"cron": "delegation", "heartbeat": "machine", "memory": "machine"}


class _Event(msgspec.Struct, rename="camel"):
    tool_name: str = ""
    tool_call_id: str | None = None
    params: Any = None
    args: Any = None
    result: Any = None
    error: Any = None
    is_error: bool | None = None
    cwd: str | None = None
    prompt: str = ""
    content: str = ""
    messages: list[Any] | None = None
    sender_is_owner: bool | None = None
    last_assistant_message: str | None = None


class _Context(msgspec.Struct, rename="camel"):
    session_id: str | None = None
    session_key: str | None = None
    root_session_id: str = ""
    """From the plugin: the session that this sub-agent works for."""
    workspace_dir: str | None = None
    channel_id: str | None = None
    trigger: str | None = None
    input_provenance: dict[str, Any] | None = None


class _Payload(msgspec.Struct):
    hook: str = "before_tool_call"
    event: _Event = msgspec.field(default_factory=_Event)
    ctx: _Context = msgspec.field(default_factory=_Context)
    session_id: str = ""
    cwd: str = ""
    mailbox: str = ""
    """From the plugin. One that sends it also takes a `notice` out of the answer."""


def instruction_files(place: Place) -> list[Path]:
    return [folder / "AGENTS.md" for folder in place.folders]


def read(payload: Json) -> Incoming | None:
    message = msgspec.convert(payload, _Payload)
    name, event, ctx = message.hook, message.event, message.ctx
    session = ctx.root_session_id or ctx.session_id or message.session_id or ctx.session_key or ""
    cwd = ctx.workspace_dir or message.cwd or event.cwd or ""
    agent = (ctx.session_key or "").partition(":subagent:")[2]
    base = Incoming(
        session=session, cwd=cwd, mailbox=message.mailbox, can_tell=bool(message.mailbox or name == "middleware")
    )
    if name == "briefing":
        return replace(base, brief="all", topic=event.prompt)
    if name in _PROMPTS:
        history = partial(_history, event.messages) if event.messages and not agent else None
        return replace(base, events=_prompt(event, ctx, agent), history=history)
    if name == "before_agent_finalize" and event.last_assistant_message:
        return replace(base, events=reply_events(event.last_assistant_message, agent))
    if name not in ("before_tool_call", "middleware", "after_tool_call"):
        return None
    call = tool_call(event.tool_call_id, event.tool_name, event.params or event.args, agent)
    if name == "before_tool_call":
        return replace(base, events=[call], can_ask=bool(ctx.channel_id))
    result = Observation(call.call_id, text_of(event.result or event.error), _status(event), agent=agent)
    said = _answers(event.result) if call.tool == "ask_user" else None
    return replace(base, events=[result, *answer_events(said)], answers=call)


def _history(messages: list[Any]) -> Sequence[Event]:
    from toprope.logs.openclaw import events_in

    return events_in(messages)


def _answers(result: Any) -> Any:
    return (mapping(mapping(result).get("details")) or mapping(parsed(text_of(result)))).get("answers")


def _prompt(event: _Event, ctx: _Context, agent: str) -> Sequence[Event]:
    text = event.prompt or event.content
    if source := _NOT_THE_USER.get(str((ctx.input_provenance or {}).get("kind"))) or _UNATTENDED.get(ctx.trigger):
        return [Context(text, source, agent=agent)]
    if not agent and event.sender_is_owner is False:
        return [Context(text, "retrieved")]
    return prompt_events(text, agent)


def _status(event: _Event) -> Status:
    details = event.result.get("details") if isinstance(event.result, dict) else None
    details = details if isinstance(details, dict) else {}
    if details.get("status") == "blocked":
        return "denied"
    return "error" if event.is_error or event.error or details.get("exitCode") else "ok"


def answer(payload: Json, incoming: Incoming, outcome: Outcome) -> Json:
    if not outcome.notice:
        return _on_event(payload, incoming, outcome)
    if payload.get("mailbox"):
        return {**_on_event(payload, incoming, outcome), "notice": outcome.notice}
    # The first release's plugin can reach the person only through the agent.
    passed_on = f"{outcome.call_note} {outcome.passed_on}".strip()
    return _on_event(payload, incoming, replace(outcome, call_note=passed_on))


def _on_event(payload: Json, incoming: Incoming, outcome: Outcome) -> Json:
    name, decision = payload.get("hook", "before_tool_call"), outcome.decision
    if name == "briefing":
        return {"appendSystemContext": outcome.context} if outcome.context else {}
    if name in _PROMPTS:
        return {"outcome": "block", "reason": decision.rule, "message": decision.message} if decision.stops else {}
    event = incoming.events[0]
    if isinstance(event, AgentMessage):
        return {} if decision.text is None else {"action": "revise", "reason": outcome.note}
    if isinstance(event, Observation):
        return _on_result(payload["event"].get("result"), event.text, outcome.result_with_notes(event.text))
    if decision.action == "ask":
        # OpenClaw refuses a longer description. Its "always" would not reach the harness.
        question = {"title": "Toprope", "description": outcome.question[:512]}
        return {"requireApproval": question | {"allowedDecisions": ["allow-once", "deny"]}}
    return {"block": True, "blockReason": outcome.denial} if decision.stops else {}


def _on_result(result: Any, original: str, text: str) -> Json:
    if text == original:
        return {}
    result = with_text(result, text)
    if isinstance(result, dict) and isinstance(result.get("details"), dict) and "aggregated" in result["details"]:
        result["details"] = {**result["details"], "aggregated": text}
    return {"result": result}


def shell_event(session: str, cwd: str, command: str) -> Json:
    call = {"toolName": "exec", "params": {"command": command}}
    return {"hook": "before_tool_call", "event": call, "ctx": {"sessionId": session, "workspaceDir": cwd}}
