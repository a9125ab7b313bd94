"""OpenCode's plugin events, as `{hook, input, output}`: the name of a handler and its two arguments."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from toprope.core.errors import TopropeError
from toprope.core.events import AgentMessage, Event, Observation, ToolCall
from toprope.hooks.agents.exchange import Incoming, Json, Outcome, Place, answer_events, reply_events, tool_call
from toprope.hooks.agents.results import text_of
from toprope.hooks.agents.settings import json_at, json_with_comments
from toprope.hooks.instructions import text_in
from toprope.logs import opencode
from toprope.logs.threads import delegated
from toprope.logs.values import listed

_BEFORE, _AFTER = "tool.execute.before", "tool.execute.after"


class _Input(msgspec.Struct, rename={"session_id": "sessionID", "call_id": "callID"}):
    session_id: str = ""
    call_id: str | None = None
    tool: str = ""
    args: Any = None


class _Output(msgspec.Struct):
    args: Any = None
    parts: list[Any] = []
    text: str = ""
    output: Any = None
    content: Any = None
    """An MCP tool has this in place of `output`."""
    metadata: Any = None
    error: str | None = None


class _Payload(msgspec.Struct):
    hook: str = _BEFORE
    input: _Input = msgspec.field(default_factory=_Input)
    output: _Output = msgspec.field(default_factory=_Output)
    session_id: str = ""
    """The session that the person started. That of `input` may be a sub-agent's."""
    cwd: str = ""


def instruction_files(place: Place) -> Iterator[Path]:
    """Of the names that it knows, it reads the first that it finds."""
    own = place.folder("XDG_CONFIG_HOME", ".config") / "opencode"
    yield own / "AGENTS.md" if text_in(own / "AGENTS.md") else Path(place.home, ".claude/CLAUDE.md")
    choices = ([folder / name for folder in place.folders] for name in ("AGENTS.md", "CLAUDE.md", "CONTEXT.md"))
    yield from next((paths for paths in choices if any(map(text_in, paths))), [])
    for config in (folder / f"opencode.{end}" for folder in (own, *place.folders) for end in ("json", "jsonc")):
        with suppress(TopropeError, OSError, ValueError):
            for name in map(str, listed(json_at(config, json_with_comments).get("instructions"))):
                base = Path(place.cwd) if config.parent == own else config.parent
                path = Path(place.home, name[2:]) if name.startswith("~/") else base / name
                yield from sorted(Path("/").glob(str(path).lstrip("/")))


def read(payload: Json) -> Incoming | None:
    """A plugin has no way to ask the person."""
    event = msgspec.convert(payload, _Payload)
    name, given, output = event.hook, event.input, event.output
    session = event.session_id or given.session_id
    agent = given.session_id if given.session_id != session else ""
    base = Incoming(session=session, cwd=event.cwd)
    if name == "chat.message":
        said = [delegated(each, agent) if agent else each for each in opencode.prompt_events(output.parts)]
        return replace(base, events=said, brief="all")
    if name == "session.idle" and output.text:
        return replace(base, events=reply_events(output.text, agent))
    if name not in (_BEFORE, _AFTER):
        return None
    call = tool_call(given.call_id, given.tool, output.args if name == _BEFORE else given.args, agent)
    if name == _AFTER:
        return replace(base, events=_result(call, output), answers=call)
    if output.args is None:
        raise TopropeError("the event has no `output.args`")
    return replace(base, events=[call])


def _result(call: ToolCall, output: _Output) -> Sequence[Event]:
    text = output.error or text_of(output.content if output.output is None else output.output)
    result = Observation(call.call_id, text, opencode.status_of(output.error, output.metadata), agent=call.agent)
    return [result, *answer_events(opencode.answers_in(call.tool, output.metadata))]


def answer(payload: Json, incoming: Incoming, outcome: Outcome) -> Json:
    event, notice = next(iter(incoming.events), None), outcome.notice
    fields: Json = {}
    if isinstance(event, Observation):
        text = outcome.result_with_notes(event.text)
        fields = {} if text == event.text else {"text": text}
    elif isinstance(event, AgentMessage):
        # The reply is known to be one only when the turn is over, so the person is told.
        notice = f"{outcome.note}\n{notice}".strip()
    elif outcome.decision.stops:
        fields = {"block": True, "reason": outcome.denial if isinstance(event, ToolCall) else outcome.decision.message}
    elif incoming.brief and outcome.context:
        fields = {"briefing": outcome.context}
    return {**fields, "notice": notice} if notice else fields


def shell_event(session: str, cwd: str, command: str) -> Json:
    call = {"input": {"tool": "bash", "sessionID": session}, "output": {"args": {"command": command}}}
    return {"hook": _BEFORE, "session_id": session, "cwd": cwd, **call}
