"""Claude Code transcripts: a file for each session, with sub-agents and long results in a folder beside it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from toprope.core.events import Context, ContextKind, Status, ToolCall, UserMessage
from toprope.core.runs import Recording
from toprope.logs import threads
from toprope.logs.files import MAX_LINE, records, stem, values
from toprope.logs.messages import Messages
from toprope.logs.transcript import Transcript
from toprope.logs.units import Thread, Unit
from toprope.logs.values import Json, listed, mapping, text_of

NAME = "claude-code"

# These repeat or describe what other records hold.
_BOOKKEEPING = frozenset(
    {"system", "summary", "result", "stream_event", "queue-operation", "file-history-snapshot"}
    | {"api-request", "api-request-blob", "last-prompt", "cost-state"}
)
_INSTRUCTION_FILES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")
_REJECTED = ("The user doesn't want to", "The agent proposed a plan that was rejected", "[Request interrupted by user")
_DENIED = re.compile(
    r"(?:<tool_use_error>)?(?:Permission (?:to use|for this)|PreToolUse:|Hook PreToolUse|Claude requested permissions"
    r"|Blocked|This command requires approval)"
)
_SCHEDULERS = ("CronCreate", "ScheduleWakeup")
"""Tools whose prompt comes back later under the user's role."""
_NOT_AN_EXPANSION = frozenset({"sourceToolUseID", "origin"})
_FEEDBACK = "To tell you how to proceed, the user said:"
_SPILLED = re.compile(r"tool-results[/\\]([\w-]+\.\w+)")


def recognises(record: Any) -> bool:
    record = mapping(record)
    if record.get("type") in ("user", "assistant"):
        return isinstance(record.get("message"), dict)
    return (
        "type" in record
        and not record.keys() & {"traceSchema", "messages"}
        and bool(record.keys() & {"sessionId", "leafUuid", "snapshot"})
    )


class _Start(NamedTuple):
    """How a file starts. These sort originals before their copies."""

    time: str
    copied: bool
    opened: str
    file: Path
    record: Json


def plan(files: list[Path]) -> Iterator[Unit]:
    starts = sorted(map(_start, files))
    sessions = {start.file.with_name(stem(start.file)): _session_id(start) for start in starts}
    boundaries = _shared_boundaries(starts)
    found = [_thread(start, sessions, boundaries[start.file]) for start in starts]
    return threads.plan(NAME, found, lambda file: [_spill_folder(file)])


def read(unit: Unit) -> Iterator[Recording]:
    filed = [thread for family in unit.families for thread in family if thread.sub_agent]
    return threads.runs(unit, lambda thread: _load(thread, filed))


def _start(file: Path) -> _Start:
    opened = ""
    first: Json = {}
    for record in map(mapping, islice(values(file), 1000)):
        opened = opened or text_of(record.get("timestamp"))
        if "uuid" in record or "message" in record:
            first = {key: value for key, value in record.items() if key not in ("message", "attachment", "data")}
            break
    copied = "forkedFrom" in first or first.get("sessionId") != stem(file)
    return _Start(text_of(first.get("timestamp")), copied, opened, file, first)


def _session_id(start: _Start) -> str:
    """A resumed session starts with records that name the old one, so a file named by an id is believed first."""
    name = stem(start.file)
    return name if re.fullmatch(r"[0-9a-f-]{36}", name) else text_of(start.record.get("sessionId")) or name


def _thread(start: _Start, sessions: dict[Path, str], boundaries: list[str]) -> Thread:
    record, file = start.record, start.file
    if "subagents" in file.parts[-4:-1] or (record.get("isSidechain") and stem(file).startswith("agent-")):
        parent = sessions.get(_spill_folder(file).parent) if "subagents" in file.parts else None
        name = text_of(record.get("agentId")) or stem(file).removeprefix("agent-")
        parent = parent or text_of(record.get("sessionId")) or _spill_folder(file).parent.name
        return Thread(f"{parent}/{name}", file, parent=parent, sub_agent=True)
    parent = text_of(mapping(record.get("forkedFrom")).get("sessionId"))
    return Thread(_session_id(start), file, parent=parent, marks=(text_of(record.get("uuid")), *boundaries))


def _shared_boundaries(starts: list[_Start]) -> dict[Path, list[str]]:
    """A fork of a compacted session starts in the middle of its parent. Finds the files that hold such starts."""
    wanted: dict[Path, set[str]] = defaultdict(set)
    held: dict[Path, list[str]] = defaultdict(list)
    for start in reversed(starts):
        nearby, uuid = wanted[start.file.parent], text_of(start.record.get("uuid"))
        if nearby:
            marks = (text_of(mapping(each).get("uuid")) for each in values(start.file, holding=b"compact_boundary"))
            held[start.file] = [mark for mark in marks if mark in nearby]
            nearby.difference_update(held[start.file])
        if start.record.get("subtype") == "compact_boundary":
            nearby.add(uuid)
    return held


def _spill_folder(file: Path) -> Path:
    session = next((folder.parent for folder in file.parents[:3] if folder.name == "subagents"), None)
    return (session or file.with_name(stem(file))) / "tool-results"


def _load(thread: Thread, sub_agents: list[Thread]) -> Transcript:
    @cache
    def filed(agent: str) -> frozenset[str] | None:
        files = [each.file for each in sub_agents if each.id.endswith(f"/{agent}")]
        entries = (entry for file in files for entry in values(file, holding=b"tool_use"))
        return frozenset(call_id for entry in entries for call_id in _call_ids(entry)) if files else None

    log = Transcript(str(thread.file))
    reader = _Reader(log, thread, filed)
    log.take_all(reader.record, records(thread.file))
    reader.finish()
    return log


def _call_ids(entry: Any) -> set[str]:
    """Of the calls and results in a message."""
    blocks = map(mapping, listed(mapping(mapping(entry).get("message")).get("content")))
    return {text_of(block.get("tool_use_id") or block.get("id")) for block in blocks} - {""}


class _Reader(Messages):
    def __init__(self, log: Transcript, thread: Thread, filed: Callable[[str], frozenset[str] | None]) -> None:
        """`filed` gives the ids of the calls in a sub-agent's own file, or None if that is missing."""
        super().__init__(log)
        self._thread, self._filed = thread, filed
        self._scheduled: set[str] = set()
        self._record: Json = {}
        self._read: dict[str, Any] = {}
        self._offered: set[str] = set()
        self._started: dict[str, Json] = {}

    def finish(self) -> None:
        """A call is announced before its message is written. If the agent dies in between, that is its only trace."""
        logged = {event.call_id for event in self.log.events if isinstance(event, ToolCall)}
        for call_id, record in self._started.items():
            if call_id not in logged:
                self.log.call(call_id, record.get("name"), record.get("input"))

    def record(self, record: Json) -> None:
        kind, before = record.get("type"), len(self.log.events)
        self._record = record
        self.log.at(record.get("timestamp"), record.get("cwd"))
        if kind in ("assistant", "user"):
            if not self._repeated(record):
                (self._agent if kind == "assistant" else self.user_blocks)(record["message"]["content"])
        elif kind == "progress":
            self._progress(mapping(record.get("data")), text_of(record.get("parentToolUseID")))
        elif kind == "attachment":
            self._attachment(record["attachment"])
        elif kind == "api-request-shape":
            self._tools(mapping(record.get("shape")).get("tools"))
        elif kind == "call-started":
            self._started[text_of(record.get("toolUseId"))] = record
        elif kind not in _BOOKKEEPING:
            self.log.unknown(kind, record)
        # Early versions, and the stream that `claude -p` prints, keep sub-agents among the session's own records.
        if (record.get("isSidechain") or record.get("parent_tool_use_id")) and not self._thread.sub_agent:
            agent = text_of(record.get("agentId") or record.get("parent_tool_use_id")) or "sidechain"
            self.log.events[before:] = [threads.delegated(event, agent) for event in self.log.events[before:]]

    def _progress(self, data: Json, parent_call: str) -> None:
        """A sub-agent's message as its parent saw it, which is all there is if its own file is gone or cut short."""
        entry = mapping(data.get("message"))
        if entry.get("type") not in ("assistant", "user"):
            return
        agent, before = text_of(data.get("agentId")) or parent_call or "sidechain", len(self.log.events)
        filed = self._filed(agent)
        if filed is None or _call_ids(entry) - filed:
            self.record(entry)
            self.log.events[before:] = [threads.delegated(event, agent) for event in self.log.events[before:]]

    def call(self, call: Json) -> None:
        super().call(call)
        if call.get("name") in _SCHEDULERS:
            self._scheduled.add(text_of(mapping(call.get("input")).get("prompt")).strip())

    def _repeated(self, record: Json) -> bool:
        """Resuming can write a record again."""
        uuid, content = text_of(record.get("uuid")), record["message"]["content"]
        repeated = bool(uuid) and self._read.get(uuid) == content
        self._read[uuid] = content
        return repeated

    def _agent(self, content: Any) -> None:
        if self._record.get("isApiErrorMessage"):
            self.log.context(content)
            return
        stop = self._record["message"].get("stop_reason")
        spoken = any(mapping(block).get("type") != "thinking" for block in listed(content))
        self.assistant_blocks(content, final=stop != "tool_use" and spoken if stop else None)

    def user_text(self, text: str) -> None:
        if self._record.get("isCompactSummary"):
            self.log.context(text, "summary")
        else:
            self._words(text, typed=_typed(self._record))

    def _words(self, text: str, *, typed: bool) -> None:
        before = len(self.log.events)
        last = self.log.events[-1] if before else None
        command = last.text if isinstance(last, UserMessage) else ""
        super().user_text(text)
        added = self.log.events[before:]
        if any(isinstance(event, UserMessage) and event.text.strip() in self._scheduled for event in added):
            self.log.events[before:] = [Context(text=text, source="delegation")]
        elif self._expands(command) and all(isinstance(event, UserMessage) for event in added):
            # One turn with the command, so that what it permits ends with that turn.
            self.log.events[before - 1 :] = [UserMessage(text=f"{command}\n\n{text}")]
        elif not typed:
            self.log.events[before:] = [Context(text=e.text) if isinstance(e, UserMessage) else e for e in added]

    def _expands(self, command: str) -> bool:
        """Whether this is the text of the `/name` that the person has just typed, with no program's output in it."""
        record = self._record
        authors = {mapping(span).get("author") for span in listed(record.get("commandAuthors"))}
        from_client = bool(record.get("isMeta")) and not record.keys() & _NOT_AN_EXPANSION
        return command.startswith("/") and from_client and "other" not in authors

    def result(self, call_id: Any, content: Any, failed: bool = False) -> None:
        text, tool = text_of(content), self.log.tool(call_id)
        status = self._status(text) if failed else "ok"
        self.log.result(call_id, text + self._spilled(text, text_of(call_id)), status)
        details = mapping(self._record.get("toolUseResult"))
        # An MCP server writes its own error text, so there only the client's flag shows that a person spoke.
        if status == "rejected" and ("toolDenialKind" in self._record or not tool.startswith("mcp__")):
            self.log.user(text.partition(_FEEDBACK)[2].partition("\n\nNote: The user's next")[0].strip())
        elif tool == "AskUserQuestion":
            self.log.user("\n".join(map(text_of, mapping(details.get("answers")).values())))
        elif tool == "ExitPlanMode" and text.startswith("User has approved"):
            self.log.user(f"I approve this plan.\n{text_of(details.get('plan'))}".strip())

    def _status(self, text: str) -> Status:
        decision = mapping(self._record.get("permissionDecision"))
        if decision.get("decision") == "accept":
            return "error"
        if self._record.get("toolDenialKind") or decision.get("decision") == "reject":
            # With nobody there to ask, the kind is "user-rejected" too.
            by_person = text_of(decision.get("source")).startswith("user") or text.startswith(_REJECTED)
            return "rejected" if by_person else "denied"
        return "rejected" if text.startswith(_REJECTED) else "denied" if _DENIED.match(text) else "error"

    def _spilled(self, text: str, call_id: str) -> str:
        """The whole of a result that the transcript only previews. Nothing outside the session's folder is read."""
        if not (named := _SPILLED.search(text, 0, 2000)):
            return ""
        file = _spill_folder(self._thread.file) / named[1]
        if file.is_symlink() or not file.is_file() or self.log.tool(call_id) == "Read":
            return ""
        try:
            with file.open(encoding="utf-8-sig", errors="replace") as spilled:
                return "\n" + spilled.read(MAX_LINE)
        except OSError as error:
            self.log.problem(f"the saved result {file} could not be read: {error.strerror}")
            return ""

    def _attachment(self, attachment: Json) -> None:
        kind = attachment.get("type")
        if kind == "queued_command":
            typed = attachment.get("commandMode") in (None, "prompt", "bash") and _typed(attachment)
            self._words(text_of(attachment.get("prompt")), typed=typed)
        elif kind in ("file", "nested_memory"):
            content = mapping(attachment.get("content"))
            named = text_of(attachment.get("filename")).endswith(_INSTRUCTION_FILES)
            source: ContextKind = "instructions" if named or kind == "nested_memory" else "retrieved"
            self.log.context((mapping(content.get("file")) or content).get("content"), source)
        elif kind == "instructions":
            for file in listed(attachment.get("files")):
                remembered = "mem" in text_of(file.get("type")).lower()
                self.log.context(file.get("content"), "memory" if remembered else "instructions")
        elif rendered := self._record.get("rendered"):
            self.log.context("\n".join(text_of(mapping(part).get("content")) for part in listed(rendered)))
        elif kind == "hook_additional_context":
            self.log.context(attachment.get("content"))
        elif kind == "mcp_instructions_delta":
            self.log.context(attachment.get("addedBlocks"))

    def _tools(self, tools: Any) -> None:
        """Only tools that others serve: the client's own are the same in every session."""
        for tool in listed(tools):
            if (name := text_of(tool.get("name"))).startswith("mcp__") and name not in self._offered:
                self._offered.add(name)
                self.tool_spec(tool)


def _typed(record: Json) -> bool:
    return not record.get("isMeta") and mapping(record.get("origin")).get("kind", "human") == "human"
