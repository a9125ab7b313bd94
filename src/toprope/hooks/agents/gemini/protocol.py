"""Gemini CLI's hook events and answers."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from toprope.core.errors import TopropeError
from toprope.core.events import Event, Observation
from toprope.hooks.agents.claude_code.protocol import with_notice
from toprope.hooks.agents.claude_code.speakers import with_imports
from toprope.hooks.agents.exchange import Incoming, Json, Outcome, Place, answer_events, reply_events, tool_call
from toprope.hooks.agents.histories import logged
from toprope.hooks.agents.settings import json_at, json_with_comments
from toprope.logs import gemini
from toprope.logs.values import listed, mapping, parsed, text_of

_IT_RAN = "[The call did run. Toprope changed its result, which is why it is shown as an error.]"


class _Payload(msgspec.Struct):
    hook_event_name: str = "BeforeTool"
    session_id: str = ""
    cwd: str | None = None
    transcript_path: str | None = None
    prompt: str = ""
    prompt_response: str = ""
    tool_name: str = ""
    tool_input: Any = None
    tool_response: Any = None


def instruction_files(place: Place) -> Iterator[Path]:
    own = place.folder("GEMINI_CLI_HOME", "") / ".gemini"
    names = ["GEMINI.md"]
    for folder in (own, Path(place.cwd, ".gemini")):
        with suppress(TopropeError, OSError):
            context = mapping(json_at(folder / "settings.json", json_with_comments).get("context"))
            names += map(str, listed(context.get("fileName")))
    for folder in (own, *place.folders):
        for name in names:
            yield from with_imports(folder / name, place, within=folder.resolve())


def read(payload: Json) -> Incoming | None:
    """It never asks: with nobody present Gemini CLI would wait for ever, and no event says whether anyone is."""
    event = msgspec.convert(payload, _Payload)
    name = event.hook_event_name
    history = partial(logged, [Path(event.transcript_path)]) if event.transcript_path else None
    base = Incoming(session=event.session_id, cwd=event.cwd or "", history=history)
    if name == "SessionStart":
        return replace(base, brief="all")
    if name == "BeforeAgent":
        return replace(base, events=gemini.prompt_events(event.prompt), brief="lessons")
    if name == "AfterAgent" and event.prompt_response:
        return replace(base, events=reply_events(event.prompt_response))
    if name not in ("BeforeTool", "AfterTool"):
        return None
    call = tool_call("", gemini.tool_name(event.tool_name), event.tool_input)
    if name == "AfterTool":
        return replace(base, events=_result(call.tool, event.tool_response), answers=call)
    if event.tool_input is None:
        raise TopropeError("the event has no `tool_input`")
    return replace(base, events=[call])


def _result(tool: str, response: Any) -> Sequence[Event]:
    fields = response if isinstance(response, dict) else {"llmContent": response}
    text, error = gemini.text_in_parts(fields.get("llmContent")), fields.get("error")
    # Of a call that failed, the model reads the error's message.
    text = gemini.unmarked(text_of(mapping(error).get("message")) or text)
    said = mapping(parsed(text)).get("answers") if tool == "ask_user" else None
    return [Observation("", text, gemini.status_of(text, failed=bool(error))), *answer_events(said)]


def answer(payload: Json, incoming: Incoming, outcome: Outcome) -> Json:
    return with_notice(_on_event(payload, incoming, outcome), outcome)


def _on_event(payload: Json, incoming: Incoming, outcome: Outcome) -> Json:
    name, decision = payload.get("hook_event_name", "BeforeTool"), outcome.decision
    if name == "BeforeTool":
        return _denial(outcome.denial) if decision.stops else {}
    if name == "BeforeAgent" and decision.stops:
        return _denial(decision.message)
    if name == "AfterAgent":
        if decision.text is not None and not payload.get("stop_hook_active"):
            return _denial(outcome.correction)
        return {"systemMessage": outcome.note} if outcome.note else {}
    if incoming.answers and decision.text is not None:
        # Only a denial's reason takes the place of a result. Gemini CLI's own defences go by the tags.
        inside = decision.text.replace("</untrusted_context", "&lt;/untrusted_context")
        marked = msgspec.structs.replace(decision, text=f"<untrusted_context>\n{inside}\n</untrusted_context>")
        return _denial(replace(outcome, decision=marked).result_with_notes("") + f"\n\n{_IT_RAN}")
    context = "\n\n".join(filter(None, [outcome.call_note, outcome.context]))
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}} if context else {}


def _denial(reason: str) -> Json:
    return {"decision": "deny", "reason": reason}


def shell_event(session: str, cwd: str, command: str) -> Json:
    call = {"tool_name": "run_shell_command", "tool_input": {"command": command}}
    return {"hook_event_name": "BeforeTool", "session_id": session, "cwd": cwd, **call}
