"""Copilot CLI's hook events and answers, from its own settings or from Claude Code's."""

import json
import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from toprope.core.errors import TopropeError
from toprope.core.events import Context, Event, Observation, Status, ToolCall
from toprope.hooks.agents.copilot import setup
from toprope.hooks.agents.copilot.events import denial, fields_of, replacement
from toprope.hooks.agents.exchange import Incoming, Json, Outcome, Place, answer_events, reply_events, tool_call
from toprope.hooks.agents.histories import logged
from toprope.hooks.instructions import front_matter
from toprope.logs import copilot
from toprope.logs.values import mapping, parsed, seconds, text_of

# A hook from Claude Code's settings gets that agent's names for the tools, with Copilot's arguments.
_OWN_NAMES = {"Bash": "bash", "Read": "view", "Write": "create", "Edit": "edit", "Grep": "grep", "Glob": "glob"} | {
    "Agent": "task",
    "WebFetch": "web_fetch",
    "WebSearch": "web_search",
    "AskUserQuestion": "ask_user",
}
_STATUS: dict[object, Status] = {"failure": "error", "timeout": "error", "denied": "denied", "rejected": "rejected"}
_LOG_TAIL = 1_000_000
_WRITING_SECONDS = 1


class _Payload(msgspec.Struct):
    event: str
    session_id: str = ""
    timestamp: Any = None
    cwd: str | None = None
    agent_id: str | None = None
    parent_agent_id: str | None = None
    transcript_path: str | None = None
    prompt: str = ""
    response: str | None = None
    tool_name: str = ""
    tool_args: Any = None
    tool_result: Any = None
    error: Any = None


def instruction_files(place: Place) -> Iterator[Path]:
    own = place.folder("COPILOT_HOME", ".copilot")
    named = [Path(name) for name in place.variables.get("COPILOT_CUSTOM_INSTRUCTIONS_DIRS", "").split(",") if name]
    folders = [*named, *place.folders]
    yield from (folder / name for folder in folders for name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md"))
    for folder in (own, *(folder / ".github" for folder in folders)):
        yield folder / "copilot-instructions.md"
        for path in sorted(folder.glob("instructions/**/*.instructions.md")):
            if front_matter(path).get("applyTo", "**") in ("**", "**/*", "*"):
                yield path


def read(payload: Json) -> Incoming | None:
    event = msgspec.convert(fields_of(payload), _Payload)
    name, agent, moment = event.event, event.agent_id or "", seconds(event.timestamp)
    session = event.parent_agent_id or event.session_id
    log = setup.folder() / "session-state" / session / "events.jsonl"
    # Not the result, which one hook may have changed before the next is told.
    facts = [name, moment and round(moment, 3), event.session_id, event.prompt, parsed(event.tool_args)]
    base = Incoming(
        session=session,
        task=agent,
        cwd=event.cwd or "",
        history=partial(logged, [log]) if re.fullmatch(r"[\w-]{1,100}", session) else None,
        identity=json.dumps(facts, sort_keys=True) if moment else "",
        can_tell=name in ("preToolUse", "postToolUse", "postToolUseFailure", "agentStop"),
    )
    if name in ("sessionStart", "subagentStart"):
        return replace(base, brief="all")
    if name == "userPromptSubmitted":
        said = [Context(event.prompt, "delegation", agent=agent)] if agent else copilot.prompt_events(event.prompt)
        return replace(base, events=said, brief="lessons")
    if name == "subagentStop" and event.response:
        return replace(base, events=reply_events(event.response, agent or "sub-agent"))
    if name == "agentStop" and not agent:
        return replace(base, events_after=lambda _: _reply(event))
    if name not in ("preToolUse", "postToolUse", "postToolUseFailure"):
        return None
    call = _call(event, agent)
    if name != "preToolUse":
        return replace(base, events=_result(event, call), answers=call)
    if event.tool_args is None:
        raise TopropeError("the event has no `toolArgs`")
    # Where nobody is present, Copilot CLI takes a question as a denial.
    return replace(base, events=[call], can_ask=True)


def _call(event: _Payload, agent: str) -> ToolCall:
    call = tool_call("", _OWN_NAMES.get(event.tool_name) or copilot.tool_name(event.tool_name), event.tool_args, agent)
    if event.tool_name in ("Edit", "Write") and "path" not in call.arguments:
        return msgspec.structs.replace(call, tool="apply_patch")
    is_editor = event.tool_name == "Edit" and "command" in call.arguments
    return msgspec.structs.replace(call, tool="str_replace_editor") if is_editor else call


def _result(event: _Payload, call: ToolCall) -> Sequence[Event]:
    if event.event == "postToolUseFailure":
        return [Observation("", text_of(event.error), "error", agent=call.agent)]
    fields = fields_of(event.tool_result) if isinstance(event.tool_result, dict) else {}
    text = text_of(fields.get("text_result_for_llm", event.tool_result))
    status = _STATUS.get(str(fields.get("result_type"))) or copilot.status_of(text)
    return [Observation("", text, status, agent=call.agent), *answer_events(copilot.answer_in(call.tool, text))]


def _reply(event: _Payload) -> Sequence[Event]:
    """The event lacks the text. The log has it, but is written in the background."""
    give_up_at = time.monotonic() + _WRITING_SECONDS
    with suppress(OSError, ValueError):
        while (reply := _last_reply(Path(event.transcript_path or ""))) is None and time.monotonic() < give_up_at:
            time.sleep(0.02)
        return reply_events(reply) if reply else []
    return []


def _last_reply(log: Path) -> str | None:
    with log.open("rb") as file:
        file.seek(max(os.fstat(file.fileno()).st_size - _LOG_TAIL, 0))
        lines = file.read().decode(errors="replace").split("\n")
    for entry in (mapping(parsed(line)) for line in reversed(lines)):
        if entry.get("type") in ("assistant.message", "user.message") and not entry.get("agentId"):
            data = mapping(entry.get("data"))
            is_reply = entry["type"] == "assistant.message" and not data.get("toolRequests")
            return text_of(data.get("content")) if is_reply else None
    return None


def answer(payload: Json, incoming: Incoming, outcome: Outcome) -> Json:
    event = fields_of(payload)
    name, decision = event["event"], outcome.decision
    if name == "preToolUse" and decision.action == "ask":
        return {"permissionDecision": "ask", "permissionDecisionReason": _lines(outcome.question, outcome.notice)}
    if name == "preToolUse" and decision.stops:
        return denial(_lines(outcome.denial, outcome.notice))
    if name == "userPromptSubmitted" and decision.stops:
        return {"decision": "block", "reason": decision.message}
    if name in ("agentStop", "subagentStop"):
        if decision.text is not None and not event.get("stop_hook_active"):
            return {"decision": "block", "reason": _lines(outcome.correction, outcome.passed_on)}
        return _shown(_lines(outcome.note, outcome.notice))
    fields = replacement(decision.text) if name == "postToolUse" and decision.text is not None else {}
    if fields or outcome.context:
        return {**fields, "additionalContext": _lines(outcome.context, outcome.passed_on)}
    return _shown(outcome.notice)


def _lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))


def _shown(text: str) -> Json:
    """A line of progress stays in the person's timeline."""
    return {"type": "progress", "message": text} if text else {}


def shell_event(session: str, cwd: str, command: str) -> Json:
    return {"sessionId": session, "cwd": cwd, "toolName": "bash", "toolArgs": {"command": command}}
