"""Gemini CLI sessions: JSON Lines in which a message is written again as it grows, or formerly one document."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from toprope.core.events import Context, ContextKind, Event, Status
from toprope.core.runs import Problem, Recording
from toprope.logs import threads
from toprope.logs.files import records, stem, values
from toprope.logs.speech import user_events
from toprope.logs.transcript import Transcript
from toprope.logs.units import Thread, Unit
from toprope.logs.values import Json, listed, mapping, parsed, text_of

NAME = "gemini"

_ATTACHED = "--- Content from referenced files ---"
_WRAPPED: dict[str, ContextKind] = {
    "hook_context": "machine",
    "session_context": "machine",
    "state_snapshot": "summary",
}
_NOTICES = ("System: ", "Here is the user's editor context", "Here is a summary of changes in the user's editor")
_INSTRUCTIONS = re.compile(r"<loaded_context>(.*)</loaded_context>", re.DOTALL)
_FAILED_COMMAND = re.compile(r"^Exit Code: -?[1-9]\d*\n(?:.*\n){0,2}Process Group PGID", re.MULTILINE)
_UNTRUSTED = re.compile(r"^<untrusted_context(?: source=\"[\w-]*\")?>\n|\n</untrusted_context>$", re.MULTILINE)
_KNOWN = ("content", "displayContent", "toolCalls", "tokens")
_DENIED = ("Tool execution blocked", "Tool execution denied", "Tool execution for", "Agent execution stopped by hook")


def tool_name(name: str) -> str:
    """An MCP tool's name in the form that the other agents use. A server's name has no underscore."""
    return re.sub(r"^mcp_([^_]+)_", r"mcp__\1__", name)


def prompt_events(prompt: str) -> list[Event]:
    """Gemini CLI puts the text of hooks before the person's words, and the files named with @ after them."""
    words, _, attached = prompt.partition(_ATTACHED)
    events: list[Event] = []
    words = words.strip()
    for tag, source in _WRAPPED.items():
        if words.startswith(f"<{tag}>"):
            wrapped, _, rest = words.rpartition(f"</{tag}>")
            wrapped, words = (wrapped, rest.strip()) if wrapped else (words, "")
            events.append(Context(wrapped.removeprefix(f"<{tag}>"), source))
    events += [Context(words)] if words.startswith(_NOTICES) else user_events(words)
    return [*events, Context(attached.strip(), "retrieved")] if attached else events


def unmarked(result: str) -> str:
    """Gemini CLI's own tags around untrusted output would read as a planted block."""
    return _UNTRUSTED.sub("", result)


def status_of(text: str, *, failed: bool) -> Status:
    return "error" if failed or _FAILED_COMMAND.search(text[-300:]) else "ok"


def text_in_parts(content: Any) -> str:
    """Of a string, a part or a list of parts. Images and the like have none."""
    return "".join(part if isinstance(part, str) else text_of(mapping(part).get("text")) for part in listed(content))


def recognises(record: Any) -> bool:
    return isinstance(record, dict) and {"sessionId", "projectHash"} <= record.keys()


def plan(files: list[Path]) -> Iterator[Unit | Problem]:
    headers: dict[Path, Json] = {}
    for file in (waiting := list(files)):
        if file not in headers:
            headers[file] = next(filter(recognises, values(file, b"projectHash")), {})
            # A sub-agent's file lies in a folder that is named after its parent.
            if re.fullmatch(r"[\w-]{1,100}", session := text_of(headers[file].get("sessionId"))):
                waiting += sorted((file.parent / session).glob("*.jsonl"))
    oldest_first = sorted(headers, key=lambda file: text_of(headers[file].get("startTime")))
    yield from threads.plan(NAME, [_thread(file, headers[file]) for file in oldest_first], _root_files)


def _thread(file: Path, header: Json) -> Thread:
    sub_agent = header.get("kind") == "subagent"
    session = text_of(header.get("sessionId")) or stem(file)
    return Thread(session, file, parent=file.parent.name if sub_agent else "", sub_agent=sub_agent)


def _root_files(file: Path) -> list[Path]:
    """The file that names the project's folder."""
    return [folder.parent / ".project_root" for folder in file.absolute().parents[:2] if folder.name == "chats"]


def read(unit: Unit) -> Iterator[Recording]:
    return threads.runs(unit, _load)


def _load(thread: Thread) -> Transcript:
    log = Transcript(str(thread.file))
    reader = _Reader(log)
    for file in filter(Path.is_file, _root_files(thread.file)):
        log.at(None, file.read_text(errors="replace").strip())
    log.take_all(reader.collect, records(thread.file))
    for log.line, message in reader.messages.values():
        log.take(reader.message, message)
    return log


class _Reader:
    def __init__(self, log: Transcript) -> None:
        self.log = log
        self.messages: dict[str, tuple[int | None, Json]] = {}
        """The last form of each, with its line. One that was rewound or compressed away stays, since its calls ran."""
        self._calls: set[str] = set()

    def collect(self, record: Json) -> None:
        whole = mapping(record.get("$set")) or record
        for message in [record] if "type" in record else listed(whole.get("messages")):
            key = text_of(message.get("id")) or f"#{len(self.messages)}"
            calls = listed(self.messages[key][1].get("toolCalls")) if key in self.messages else []
            latest = {call.get("id") or str(call): call for call in [*calls, *listed(message.get("toolCalls"))]}
            self.log.unknown("message", {name: each for name, each in message.items() if name not in _KNOWN})
            self.messages[key] = self.log.line, {**message, "toolCalls": list(latest.values())}
        if not record.keys() & {"type", "sessionId", "$set", "$patch", "$rewindTo"}:
            self.log.unknown(next(iter(record), ""), record)

    def message(self, message: Json) -> None:
        self.log.at(message.get("timestamp"))
        kind, parts = message["type"], listed(message.get("content"))
        if kind == "user" and not message["toolCalls"]:
            self._user(parts)
        elif kind == "gemini":
            thoughts = [text_of(mapping(each).get("description")) for each in listed(message.get("thoughts"))]
            spoken = [part for part in parts if not mapping(part).get("thought")]
            self.log.say(text_in_parts(spoken), "\n".join(thoughts))
            self._calls_of(message, parts)
        else:
            self.log.unknown(kind, {"tool_calls": message["toolCalls"]})

    def _user(self, parts: list[Any]) -> None:
        for response in filter(None, (mapping(part).get("functionResponse") for part in parts)):
            if self.log.awaits(response.get("id")):
                self._result(response.get("id"), response, "")
        if any("functionResponse" in mapping(part) for part in parts):
            return
        texts = [text_in_parts(part) for part in parts]
        added = [texts.pop()] if len(texts) > 1 and texts[-1].startswith("<hook_context>") else []
        for text in ("".join(texts), *added):
            if text.startswith("<session_context>") and (loaded := _INSTRUCTIONS.search(text)):
                self.log.context(loaded[1].strip(), "instructions")
                text = text.replace(loaded[0], "")
            self.log.events += prompt_events(text)

    def _calls_of(self, message: Json, parts: list[Any]) -> None:
        """History that is written again, as after a compression, repeats its calls as parts."""
        repeated = [part["functionCall"] for part in parts if "functionCall" in mapping(part)]
        for call in message["toolCalls"]:
            self._call(call)
        for call in repeated:
            if text_of(call.get("id")) not in self._calls:
                self._call({"args": {}, **call})
        for call in message["toolCalls"]:
            responses = [each for part in listed(call.get("result")) if (each := mapping(part).get("functionResponse"))]
            if own := [each for each in responses if each.get("id") == call.get("id")] or responses:
                self._result(call.get("id"), own[0], text_of(call.get("status")))

    def _call(self, call: Json) -> None:
        self._calls.add(text_of(call.get("id")))
        self.log.call(call.get("id"), tool_name(call["name"]), call["args"])

    def _result(self, call_id: Any, response: Json, state: str) -> None:
        fields = mapping(response.get("response"))
        text = unmarked(text_of(fields.get("error", fields.get("output", fields))))
        status = status_of(text, failed="error" in fields)
        if "error" in fields and text.startswith(_DENIED):
            status = "denied"
        elif state == "cancelled" and "User denied" in text[:100]:
            status = "rejected"
        self.log.result(call_id, text, status)
        if self.log.tool(call_id) == "ask_user" and status == "ok":
            self.log.user("\n".join(map(text_of, mapping(mapping(parsed(text)).get("answers")).values())))
