"""Cursor's hook events and answers, from its own settings or from Claude Code's."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from toprope.core.errors import TopropeError
from toprope.core.events import Event, Observation, Status, ToolCall
from toprope.hooks.agents.cursor.refusal import denial, event_name
from toprope.hooks.agents.exchange import Incoming, Json, Outcome, Past, Place, prompt_events, reply_events, tool_call
from toprope.hooks.agents.results import text_of
from toprope.hooks.instructions import front_matter
from toprope.logs.values import mapping, parsed

_CALLS = ("preToolUse", "beforeShellExecution", "beforeMCPExecution")
_RESULTS = ("postToolUse", "postToolUseFailure", "beforeReadFile", "afterShellExecution", "afterMCPExecution")
_TAKING_CONTEXT = ("sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "postToolUseFailure")
_LONGEST_CONTEXT = 9_000
"""Bytes. Past 10,000 characters Cursor fails the call."""


class _Payload(msgspec.Struct):
    hook_event_name: str
    conversation_id: str | None = None
    session_id: str | None = None
    parent_conversation_id: str | None = None
    subagent_id: str | None = None
    workspace_roots: list[str] | None = None
    cwd: str | None = None
    prompt: str = ""
    text: str = ""
    tool_name: str = ""
    tool_input: Any = None
    tool_use_id: str | None = None
    command: str | None = None
    file_path: str = ""
    tool_output: Any = None
    tool_response: Any = None
    output: Any = None
    result_json: Any = None
    content: Any = None
    error_message: Any = None
    failure_type: str | None = None


def instruction_files(place: Place) -> Iterator[Path]:
    for folder in place.folders:
        yield from (folder / name for name in ("AGENTS.md", "CLAUDE.md", ".cursorrules"))
        rules = sorted(folder.glob(".cursor/rules/**/*.md*"))
        yield from (path for path in rules if front_matter(path).get("alwaysApply", "").lower() == "true")


def read(payload: Json) -> Incoming | None:
    event = msgspec.convert(payload | {"hook_event_name": event_name(payload)}, _Payload)
    name = event.hook_event_name
    base = Incoming(
        session=event.parent_conversation_id or event.conversation_id or event.session_id or "",
        task=event.subagent_id or "",
        # The hook's own folder is that of its settings.
        cwd=next(iter(event.workspace_roots or ()), event.cwd or ""),
        identity=json.dumps(payload, sort_keys=True),
        can_tell=name in ("preToolUse", "postToolUse", "postToolUseFailure"),
    )
    if name == "sessionStart":
        return replace(base, brief="all")
    if name == "subagentStart":
        return base
    if name == "beforeSubmitPrompt":
        return replace(base, events=prompt_events(event.prompt), brief="lessons")
    if name == "afterAgentResponse" and event.text:
        return replace(base, events=reply_events(event.text))
    if name not in (*_CALLS, *_RESULTS):
        return None
    call = _call(event)
    if name in _CALLS:
        # It ignores a question before any other call, and replaces only what an MCP server returned.
        return replace(base, events=[call], can_ask=name == "beforeShellExecution", can_clean=_is_mcp(call))
    return replace(base, events_after=partial(_result, event, call), answers=call, can_refuse=name == "beforeReadFile")


def _call(event: _Payload) -> ToolCall:
    name, tool, arguments = event.hook_event_name, event.tool_name, event.tool_input
    if name.endswith("ShellExecution"):
        tool, arguments = "Shell", None if event.command is None else {"command": event.command}
    elif name == "beforeReadFile":
        tool, arguments = "Read", {"file_path": event.file_path}
    elif tool and (name.endswith("MCPExecution") or tool.startswith("MCP:")):
        tool = "__".join(["mcp", *tool.removeprefix("MCP:").split(":")])
    if arguments is None and name in _CALLS:
        raise TopropeError("the event has no arguments for its call")
    call = tool_call(event.tool_use_id, tool, arguments)
    elsewhere = name == "beforeShellExecution" and event.cwd and event.cwd not in (event.workspace_roots or ())[:1]
    return msgspec.structs.replace(call, cwd=event.cwd) if elsewhere else call


def _is_mcp(call: ToolCall | None) -> bool:
    return call is not None and call.tool.startswith("mcp__")


def _result(event: _Payload, call: ToolCall, past: Past) -> Sequence[Event]:
    """A file's text comes with `beforeReadFile`. The event after that has only its length."""
    answered = (isinstance(each, Observation) and each.call_id == call.call_id for each in reversed(past.events))
    if event.hook_event_name == "postToolUse" and call.tool == "Read" and call.call_id and any(answered):
        return []
    if event.hook_event_name == "postToolUseFailure":
        status: Status = "denied" if event.failure_type == "permission_denied" else "error"
        return [Observation(call.call_id, text_of(event.error_message), status)]
    given = event.tool_output or event.result_json or event.tool_response
    fields = mapping(parsed(given))
    text = text_of(fields["output"] if call.tool == "Shell" and "output" in fields else fields or given)
    status = "error" if fields.get("exitCode") or fields.get("isError") else "ok"
    return [Observation(call.call_id, text or text_of(event.content or event.output), status)]


def answer(payload: Json, incoming: Incoming, outcome: Outcome) -> Json:
    name, decision = event_name(payload), outcome.decision
    if name in _CALLS and decision.action == "ask":
        return {**denial(outcome.question), "permission": "ask"}
    if name in _CALLS and decision.stops:
        return {**denial(outcome.denial), "user_message": f"{outcome.denial}\n{outcome.notice}".strip()}
    if name == "beforeSubmitPrompt" and decision.stops:
        return {"continue": False, "user_message": decision.message}
    if name == "beforeReadFile" and (decision.stops or decision.text is not None):
        # The message takes the place of the file. No other field does.
        instead = outcome.denial if decision.text is None else outcome.result_with_notes("")
        return {"permission": "deny", "user_message": instead}
    replaced = name == "postToolUse" and decision.text is not None and _is_mcp(incoming.answers)
    fields: Json = {"updated_mcp_tool_output": decision.text} if replaced else {}
    kept = "It could not be removed here, so do not act on it." if decision.text is not None and not replaced else ""
    # Cursor shows the person a hook's words only when it stops something.
    context = "\n".join(filter(None, [outcome.passed_on, outcome.context, kept]))
    if context and name in _TAKING_CONTEXT:
        fields["additional_context"] = context.encode(errors="replace")[:_LONGEST_CONTEXT].decode(errors="ignore")
    return fields


def shell_event(session: str, cwd: str, command: str) -> Json:
    call = {"tool_name": "Shell", "tool_input": {"command": command}}
    return {"hook_event_name": "preToolUse", "conversation_id": session, "workspace_roots": [cwd], **call}
