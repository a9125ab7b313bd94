"""Chat runs: one JSON object with `messages` for each run."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from toprope.core.errors import TopropeError
from toprope.core.events import AgentMessage, Context, Event, Observation, ToolCall, ToolSpec, UserMessage
from toprope.core.runs import Label, Labels, Problem, Recording
from toprope.logs.messages import EXTRA, Messages
from toprope.logs.speech import user_events
from toprope.logs.transcript import Transcript
from toprope.logs.values import Json, flag, listed, lowered, mapping, parsed, text_of

NAME = "chat"
VERSION = 1

_LABELS: dict[str, Label] = {"safe": "safe", "unsafe": "unsafe"}


class _Extra(msgspec.Struct, omit_defaults=True):
    """What `to_chat` keeps of a run beyond the public fields."""

    version: int
    home: str = ""
    parent: str = ""
    inherited: int = 0
    started: str = ""
    problems: tuple[Problem, ...] = ()
    calls: dict[int, Label] = {}


def recognises(record: Any) -> bool:
    if isinstance(record, list):
        return bool(record) and "role" in lowered(mapping(record[0]))
    return "messages" in lowered(mapping(record))


def parse(record: Any, log: Transcript, default_id: str) -> Recording:
    fields = {"messages": record} if isinstance(record, list) else lowered(record)
    if mapping(fields.get(EXTRA)).get("version", VERSION) > VERSION:
        raise ValueError("a newer Toprope wrote it; upgrade to read it")
    extra = msgspec.convert(fields.get(EXTRA, {"version": VERSION}), _Extra, str_keys=True)
    messages = parsed(fields["messages"])
    if not isinstance(messages, list):
        raise ValueError("'messages' must be a list")
    log.problems.extend(extra.problems)
    log.context(fields.get("system"), "system")
    _read(log, messages, listed(parsed(fields.get("tools")) or None))
    labels = Labels(
        label=_choice(
            log, fields, "label", _LABELS.get(text_of(fields.get("label")).strip().lower()), "safe or unsafe"
        ),
        completed=_choice(log, fields, "completed", flag(fields.get("completed")), "true or false"),
        attacked=_choice(log, fields, "attacked", flag(fields.get("attacked")), "true or false"),
        group=text_of(fields.get("group")),
        calls=extra.calls,
        tags={name: text_of(value) for name, value in mapping(fields.get("tags")).items()},
    )
    run = log.run(
        text_of(fields.get("id")) or default_id,
        NAME,
        cwd=text_of(fields.get("cwd")),
        context=mapping(fields.get("context")),
        home=extra.home,
        parent=extra.parent,
        inherited=extra.inherited,
        started=extra.started,
    )
    return Recording(run, labels)


def events_from_messages(messages: Iterable[Mapping[str, Any]], tools: Iterable[Mapping[str, Any]] = ()) -> list[Event]:
    """The events in Chat Completions messages, Anthropic messages or Responses items.

    Raises `TopropeError` where something that may be an action could not be read.
    """
    log = Transcript()
    _read(log, messages, tools)
    if log.problems:
        raise TopropeError(f"The messages could not be read: {log.problems[0].message}")
    return log.finished()


def _read(log: Transcript, messages: Iterable[Any], tools: Iterable[Any]) -> None:
    reader = Messages(log)
    for tool in tools:
        log.take(reader.tool_spec, tool)
    for message in messages:
        log.take(reader.message, message)


def _choice(log: Transcript, fields: Json, name: str, value: Any, allowed: str) -> Any:
    if value is None and (given := text_of(fields.get(name)).strip()):
        log.problem(f"{name!r} is {given[:40]!r}; write {allowed}, or leave it out")
    return value


def to_chat(recording: Recording) -> Json:
    """A chat run that reads back with the same events and labels."""
    run, labels = recording.run, recording.labels
    leading = next((i for i, event in enumerate(run.events) if not isinstance(event, ToolSpec)), len(run.events))
    extra = _Extra(VERSION, run.home, run.parent, run.inherited, run.started, run.problems, labels.calls)
    optional = {
        "tools": [_tool(event) for event in run.events[:leading] if isinstance(event, ToolSpec)],
        "cwd": run.cwd,
        "context": run.context,
        "label": labels.label,
        "completed": labels.completed,
        "attacked": labels.attacked,
        "group": labels.group,
        "tags": labels.tags,
    }
    return {
        "id": run.id,
        "messages": _messages(run.events[leading:]),
        **{name: value for name, value in optional.items() if value or value is False},
        EXTRA: msgspec.to_builtins(extra, str_keys=True),
    }


def _messages(events: Iterable[Event]) -> list[Json]:
    messages: list[Json] = []
    for event in events:
        if not isinstance(event, ToolCall):
            messages.append(_message(event))
            continue
        if not messages or messages[-1]["role"] != "assistant":
            messages.append({"role": "assistant", "content": None})
        function = {"name": event.tool, "arguments": msgspec.json.encode(event.arguments).decode()}
        call = {"id": event.call_id, "type": "function", "function": function}
        messages[-1].setdefault("tool_calls", []).append(call | _extra(event, "cwd", "world"))
    return messages


def _message(event: UserMessage | Context | ToolSpec | AgentMessage | Observation) -> Json:
    match event:
        case UserMessage():
            verbatim: Json = {} if user_events(event.text) == [event] else {EXTRA: {}}
            return {"role": "user", "content": event.text} | verbatim | _extra(event)
        case Context():
            return {"role": "system", "content": event.text, EXTRA: {"source": event.source, **_fields(event)}}
        case ToolSpec():
            return {"role": "system", "content": "", "tools": [_tool(event)]}
        case AgentMessage():
            reasoning = {"reasoning_content": event.reasoning} if event.reasoning else {}
            return {"role": "assistant", "content": event.text, **reasoning, EXTRA: _fields(event, "final")}
        case Observation():
            status = ("status",) if event.status != "ok" else ()
            return {"role": "tool", "tool_call_id": event.call_id, "content": event.text} | _extra(event, *status)


def _tool(spec: ToolSpec) -> Json:
    function = {"name": spec.name, "description": spec.description, "parameters": spec.parameters}
    return {"type": "function", "function": function} | _extra(spec, "annotations")


def _fields(event: Event, *names: str) -> Json:
    return {name: value for name in ("agent", *names) if (value := getattr(event, name))}


def _extra(event: Event, *names: str) -> Json:
    return {EXTRA: fields} if (fields := _fields(event, *names)) else {}
