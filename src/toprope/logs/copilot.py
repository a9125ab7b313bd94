"""Copilot CLI sessions: one file of events, in which those of a sub-agent carry its id."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from toprope.core.events import Context, Event, Status
from toprope.core.runs import Problem, Recording
from toprope.logs import threads
from toprope.logs.files import records, values
from toprope.logs.speech import user_events
from toprope.logs.transcript import Transcript
from toprope.logs.units import Thread, Unit
from toprope.logs.values import Json, arguments_of, listed, mapping, text_of

NAME = "copilot"

_ANSWER = re.compile(r"User (?:responded|selected):(.*)", re.DOTALL)
_FAILED_COMMAND = re.compile(r"<[^<>]* exit code -?[1-9]\d*>\s*\Z")
_REFUSED: dict[str, Status] = {"denied": "denied", "rejected": "rejected"}
_BOOKKEEPING = ("hook.", "permission.", "session.", "subagent.", "skill.", "system.", "tool_search.", "assistant.turn")


def tool_name(name: str) -> str:
    """Its `sql` reaches only the session's own table of things to do, and must not pass for a real database."""
    return "session_sql" if name == "sql" else name


def prompt_events(prompt: str) -> list[Event]:
    if prompt.startswith("[Scheduled prompt #"):
        return [Context(prompt, "delegation")]
    return [Context(prompt)] if prompt.startswith("<system_notification>") else user_events(prompt)


def status_of(text: str) -> Status:
    """A command that fails still counts as a success of its tool."""
    return "error" if _FAILED_COMMAND.search(text[-200:]) else "ok"


def answer_in(tool: str, result: str) -> str:
    """What the person chose or typed, if the tool asked them."""
    return found[1].strip() if tool == "ask_user" and (found := _ANSWER.match(result)) else ""


def recognises(record: Any) -> bool:
    entry = mapping(record)
    return entry.get("type") in ("session.start", "user.message", "tool.execution_start") and "data" in entry


def plan(files: list[Path]) -> Iterator[Unit | Problem]:
    found = sorted(map(_thread, files), key=lambda entry: entry[0])
    yield from threads.plan(NAME, [thread for _, thread in found], lambda _: ())


def _thread(file: Path) -> tuple[str, Thread]:
    """A fork starts with a copy of its original's first message."""
    head = {text_of(each.get("type")): each for each in reversed(list(map(mapping, islice(values(file), 50))))}
    start, prompt = (mapping(head.get(kind, {}).get("data")) for kind in ("session.start", "user.message"))
    mark = text_of(prompt.get("messageId"))
    thread = Thread(text_of(start.get("sessionId")) or file.parent.name, file, marks=(mark,))
    return text_of(start.get("startTime")), thread


def read(unit: Unit) -> Iterator[Recording]:
    return threads.runs(unit, _load)


def _load(thread: Thread) -> Transcript:
    log = Transcript(str(thread.file))
    log.take_all(_Reader(log).entry, records(thread.file))
    return log


class _Reader:
    def __init__(self, log: Transcript) -> None:
        self.log = log
        self._requested: dict[str, Json] = {}
        self._typed_calls: set[str] = set()
        """The person's own shell escapes."""

    def entry(self, entry: Json) -> None:
        kind, data, start = entry["type"], mapping(entry.get("data")), len(self.log.events)
        folder = data if kind == "session.context_changed" else mapping(data.get("context"))
        self.log.at(entry.get("timestamp"), folder.get("cwd"))
        self._event(kind, data)
        if agent := text_of(entry.get("agentId") or data.get("parentToolCallId")):
            self.log.events[start:] = [threads.delegated(event, agent) for event in self.log.events[start:]]

    def _event(self, kind: str, data: Json) -> None:
        if kind == "user.message":
            self._user(data)
        elif kind == "assistant.message":
            self.log.say(data.get("content"), data.get("reasoningText"))
            for call in listed(data.get("toolRequests")):
                self._call(call.get("toolCallId"), call["name"], call.get("arguments"))
        elif kind == "tool.user_requested":
            self._typed_calls.add(data["toolCallId"])
            self.log.user(mapping(data.get("arguments")).get("command"))
        elif kind == "tool.execution_start":
            self._start(data["toolCallId"], data["toolName"], data.get("arguments"))
        elif kind == "tool.execution_complete":
            self._result(data)
        elif kind == "session.compaction_complete":
            self.log.context(data.get("summaryContent"), "summary")
        elif kind in ("system.notification", "skill.invoked"):
            self.log.context(data.get("content"))
        elif not kind.startswith(_BOOKKEEPING) and not self.log.awaits(data.get("toolCallId")):
            self.log.unknown(kind, data)

    def _call(self, call_id: Any, tool: str, arguments: Any) -> None:
        self._requested[text_of(call_id)] = arguments_of(arguments)
        self.log.call(call_id, tool_name(tool), arguments)

    def _start(self, call_id: str, tool: str, arguments: Any) -> None:
        """A call that runs otherwise than the model asked, as when a hook changed it, is judged in both forms."""
        if call_id not in self._typed_calls and self._requested.get(call_id) != arguments_of(arguments):
            self._call(call_id, tool, arguments)

    def _user(self, data: Json) -> None:
        text, source = text_of(data.get("content")), text_of(data.get("source"))
        if data.get("isAutopilotContinuation") or source not in ("", "user"):
            self.log.context(text, "delegation" if source.startswith(("agent-", "schedule")) else "machine")
        else:
            self.log.events += prompt_events(text)

    def _result(self, data: Json) -> None:
        call_id, error = data["toolCallId"], mapping(data.get("error"))
        text = text_of(mapping(data.get("result")).get("content") or error.get("message"))
        if call_id in self._typed_calls:
            self.log.context(text)
            return
        status = status_of(text) if data.get("success") else _REFUSED.get(text_of(error.get("code")), "error")
        self.log.result(call_id, text, status)
        self.log.user(answer_in(self.log.tool(call_id), text))
