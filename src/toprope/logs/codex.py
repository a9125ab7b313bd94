"""Codex rollouts of all three generations: bare items, enveloped items with echoes, and paginated history."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice, takewhile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from toprope.core.events import Status, ToolCall
from toprope.core.runs import Recording
from toprope.logs import threads
from toprope.logs.files import COMPRESSED, records, stem, values
from toprope.logs.messages import Messages
from toprope.logs.speech import machine_source
from toprope.logs.transcript import Transcript
from toprope.logs.units import Thread, Unit
from toprope.logs.values import Json, listed, mapping, parsed, text_of

NAME = "codex"

_CLIENT_BLOCK = re.compile(r"\s*<[\w -]{1,60}>")
"""Codex wraps each of its own developer messages in a tag. The operator's have none."""

_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_BARE = ("message", "reasoning", "function_call", "function_call_output", "local_shell_call", "custom_tool_call")
_HOSTED = ("web_search_call", "image_generation_call")
_ECHO = re.compile(r"(?:item|exec|patch|mcp|web_search|image|view_image|collab|guardian|dynamic_tool|raw|terminal)_")
_WRAPPED = re.compile(r"\s*<([a-z]+_[a-z_]+)[ >]")
_REJECTED = re.compile(r"(?:exec command |patch )?rejected by user|user (?:rejected|cancelled) MCP tool call")
_DENIED = re.compile(r"(?:Command|Tool call) blocked by PreToolUse hook|patch rejected|This action was rejected")
_FAILED = re.compile(r"^(?:Exit code:|Process exited with code) (?!0\b)|\AScript failed|\Aaborted", re.MULTILINE)


def recognises(record: Any) -> bool:
    record = mapping(record)
    if record.get("type") in _ENVELOPES:
        return "payload" in record
    return (
        _is_header(record)
        or record.keys() == {"record_type"}
        or (record.get("type") in _BARE and "message" not in record)
    )


def _is_header(record: Json) -> bool:
    return {"id", "timestamp"} <= record.keys() <= {"id", "timestamp", "instructions", "git"}


def plan(files: list[Path]) -> Iterator[Unit]:
    present = set(files)
    # While a rollout is being compressed both forms exist, and the plain one is the newer.
    files = [file for file in files if not (file.suffix in COMPRESSED and file.with_suffix("") in present)]
    return threads.plan(NAME, [thread for _, _, thread in sorted(map(_thread, files))], lambda _: ())


def _thread(file: Path) -> tuple[str, Path, Thread]:
    first = mapping(next(values(file), None))
    meta = mapping(first.get("payload")) if first.get("type") == "session_meta" else first if _is_header(first) else {}
    spawn = mapping(mapping(mapping(meta.get("source")).get("subagent")).get("thread_spawn"))
    spawner = text_of(meta.get("parent_thread_id") or spawn.get("parent_thread_id"))
    thread = Thread(
        text_of(meta.get("id")) or stem(file),
        file,
        key=text_of(mapping(meta.get("history_base")).get("end_ordinal_exclusive")),
        parent=spawner or text_of(meta.get("forked_from_id")),
        sub_agent=bool(spawner) or "subagent" in mapping(meta.get("source")),
    )
    return text_of(meta.get("timestamp") or first.get("timestamp")), file, thread


def read(unit: Unit) -> Iterator[Recording]:
    by_id = {thread.id: thread for family in unit.families for thread in family}
    return threads.runs(unit, partial(_load, by_id))


def _load(by_id: dict[str, Thread], thread: Thread) -> Transcript:
    log = Transcript(str(thread.file))
    reader = _Reader(log)
    for file, end in reversed(list(islice(_bases(by_id, thread), len(by_id)))):
        for record in takewhile(partial(_before, end), values(file)):
            log.take(reader.record, record)
    log.problems.clear()  # the parent's own run reports them
    log.started = ""
    log.take_all(reader.record, records(thread.file))
    return log


def _bases(by_id: dict[str, Thread], thread: Thread) -> Iterator[tuple[Path, int]]:
    """The files that a fork's history is in, nearest first, each with the ordinal where that history ends."""
    while thread.key.isdecimal() and not thread.sub_agent and (parent := by_id.get(thread.parent)):
        yield parent.file, int(thread.key[:18])
        thread = parent


def _before(end: int, record: Any) -> bool:
    ordinal = mapping(record).get("ordinal")
    return isinstance(ordinal, int) and ordinal < end


class _Reader(Messages):
    _script: int | None = None
    """The index of the latest code-mode call."""

    def record(self, record: Json) -> None:
        kind, payload = record.get("type"), record.get("payload")
        self.log.at(record.get("timestamp"))
        if kind == "response_item":
            self._response(record["payload"])
        elif kind == "event_msg":
            self._event(record["payload"])
        elif kind in ("session_meta", "turn_context"):
            self.log.at(None, mapping(payload).get("cwd"))
            if kind == "session_meta":
                self._tools(mapping(payload).get("dynamic_tools"))
        elif kind == "compacted":
            self.log.context(mapping(payload).get("message"), "summary")
        elif kind is None and _is_header(record):
            self.log.context(record.get("instructions"), "instructions")
        elif kind is not None and payload is None:
            self._response(record)
        elif kind != "world_state":
            self.log.unknown(kind, record)

    def _response(self, item: Json) -> None:
        kind = item["type"]
        if kind == "message":
            self._message(item)
        elif kind == "agent_message":
            self.log.context([block for block in listed(item.get("content")) if "text" in block], "delegation")
        elif kind in _HOSTED:
            # The provider ran it, so no hook could have stopped it: it is context, not a call.
            self.log.context(f"{kind}: {text_of(item.get('action') or item.get('revised_prompt'))}")
        else:
            space = text_of(item.get("namespace"))
            if space.startswith("mcp__"):
                item = {**item, "name": f"{space.removesuffix('__')}__{item['name']}"}
            if kind == "custom_tool_call" and item.get("name") == "exec":
                self._script = len(self.log.events)
            elif kind == "custom_tool_call" and isinstance(parsed(item.get("input")), dict):
                item = {**item, "type": "function_call"}
            self.item(item)

    def _message(self, item: Json) -> None:
        role, blocks = item["role"], listed(item["content"])
        if role == "assistant":
            self.assistant_blocks(
                blocks, final={"final_answer": True, "commentary": False}.get(text_of(item.get("phase")))
            )
            return
        kinds = listed(mapping(item.get("internal_chat_message_metadata_passthrough")).get("content_item_kinds"))
        for block, kind in zip(blocks, kinds if len(kinds) == len(blocks) else [""] * len(blocks), strict=True):
            text = text_of(block)
            if folder := re.search(r"<cwd>([^<]+)</cwd>", text) if text.startswith("<environment_context>") else None:
                self.log.at(None, folder[1])
            if role != "user":
                from_client = kind.startswith("hooks.") or _CLIENT_BLOCK.match(text)
                self.log.context(text, "machine" if from_client else "system")
            elif not kind.startswith("user.") and (kind or _is_wrapped(text)):
                instructions = "agents_md" in kind or text.startswith("<user_instructions>")
                self.log.context(text, "instructions" if instructions else machine_source(text) or "machine")
            else:
                self.user_blocks(block)

    def result(self, call_id: Any, content: Any, failed: bool = False) -> None:
        text, tool = text_of(content), self.log.tool(call_id)
        data = mapping(parsed(text))
        if data.keys() == {"output", "metadata"}:
            text, failed = text_of(data["output"]), bool(mapping(data["metadata"]).get("exit_code"))
            self.log.result(call_id, text, "error" if failed else "ok")
            return
        self.log.result(call_id, text, "error" if failed else _status(text))
        if tool == "request_user_input":
            answers = mapping(data.get("answers")).values()
            self.log.user("\n".join(text_of(mapping(answer).get("answers")) for answer in answers))

    def _event(self, event: Json) -> None:
        """Events echo the items. Only the commands that a script ran are new."""
        kind = text_of(event.get("type"))
        done = mapping(event.get("item")) if kind == "item_completed" else event
        if done.get("type") in ("CommandExecution", "exec_command_end"):
            if not self.log.tool(done.get("call_id") or done.get("id")) and done.get("source") != "user_shell":
                self._ran(done)
        elif not _ECHO.match(kind) and not self.log.tool(event.get("call_id")):
            self.log.unknown(kind, event)

    def _ran(self, execution: Json) -> None:
        if self._script is not None and isinstance(call := self.log.events[self._script], ToolCall):
            cwd = unquote(text_of(execution.get("cwd")).removeprefix("file://"))
            command = {"command": list(map(text_of, listed(execution["command"]))), "cwd": cwd}
            call.arguments.setdefault("commands", []).append(command)

    def _tools(self, tools: Any) -> None:
        for entry in listed(tools):
            for tool in listed(entry.get("tools")) or [entry]:
                self.tool_spec(tool)


def _is_wrapped(text: str) -> bool:
    """Codex wraps each piece of its own text in a tag, and new versions bring new ones."""
    return bool((tag := _WRAPPED.match(text)) and text.rstrip().endswith(f"</{tag[1]}>"))


def _status(text: str) -> Status:
    """Only the client's own heading counts: what follows `Output:` is the command's to write."""
    heading = text[:1000].partition("Output:")[0]
    if _REJECTED.match(heading) or (heading.startswith("exec_command failed") and "rejected by user" in heading):
        return "rejected"
    return "denied" if _DENIED.match(heading) else "error" if _FAILED.search(heading) else "ok"
