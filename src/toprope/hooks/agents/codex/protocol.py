"""Codex's hook events and answers, where they differ from Claude Code's."""

import glob
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec

from toprope.core.events import Event, ToolCall
from toprope.hooks.agents.claude_code import protocol as claude_code
from toprope.hooks.agents.exchange import Incoming, Json, Outcome, Place
from toprope.hooks.agents.histories import logged
from toprope.hooks.instructions import text_in
from toprope.logs.values import mapping, parsed

shell_event = claude_code.shell_event


def instruction_files(place: Place) -> Iterator[Path]:
    for folder in (place.folder("CODEX_HOME", ".codex"), *place.folders):
        override = folder / "AGENTS.override.md"
        yield override if text_in(override) else folder / "AGENTS.md"


def read(payload: Json) -> Incoming | None:
    arguments = payload.get("tool_input")
    if payload.get("tool_name") == "apply_patch" and isinstance(arguments, dict) and "command" in arguments:
        # A patch arrives as `command`, but is no shell command.
        payload = {**payload, "tool_input": {"input": arguments["command"]}}
    incoming = claude_code.read(payload)
    if incoming is None:
        return None
    history = incoming.history and partial(_history, Path(payload["transcript_path"]))
    # Its shell has the name of Claude Code's, but starts afresh in this folder each time.
    events = [
        msgspec.structs.replace(event, cwd=incoming.cwd) if isinstance(event, ToolCall) else event
        for event in incoming.events
    ]
    # Codex counts a question as a failed hook, and has none of Claude Code's commands.
    return replace(incoming, events=events, can_ask=False, events_after=None, history=history)


def _history(rollout: Path) -> Sequence[Event]:
    """A fork's rollout holds only its new lines, and names the one that it came from."""
    files, sessions = [rollout], next((each for each in rollout.parents if each.name == "sessions"), None)
    for file in files:
        meta = mapping(mapping(parsed(text_in(file).partition("\n")[0])).get("payload"))
        if sessions and isinstance(parent := meta.get("forked_from_id"), str):
            files += [each for each in sessions.glob(f"*/*/*/*-{glob.escape(parent)}.jsonl*") if each not in files]
    return logged(files)


def answer(payload: Json, incoming: Incoming, outcome: Outcome) -> Json:
    if incoming.answers and outcome.decision.text is not None:
        # The reason takes the place of the result. No other field does.
        return claude_code.with_notice({"decision": "block", "reason": outcome.result_with_notes("")}, outcome)
    return claude_code.answer(payload, incoming, outcome)
