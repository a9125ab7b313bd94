"""Tells a person's words from the text that clients store under the user's role."""

import re
from collections.abc import Iterator

from toprope.core.events import Context, ContextKind, Event, UserMessage
from toprope.core.screening import Screened

# Whole messages that a client wrote, by how they start.
_NOTICES: dict[ContextKind, tuple[str, ...]] = {
    "instructions": ("# AGENTS.md instructions",),
    "summary": (
        "This session is being continued from a previous conversation",
        "Another language model started to solve this problem",
        "[PRIOR CONTEXT",
        "[Your active task list was preserved",
    ),
    "delegation": ("[Subagent Context]", "[Inter-session message]", "[cron:", "[IMPORTANT: You are running as a sched"),
    "machine": (
        "[Request interrupted by user",
        "Caveat: The messages below were generated",
        "Stop hook feedback:",
        "[System: ",
        "[System Message]",
        "[ASYNC DELEGATION",
        "[IMPORTANT: Background process",
        "[IMPORTANT: MCP servers",
        "[Queued announce messages",
        "[OpenClaw heartbeat poll]",
        "OpenClaw runtime context",
        "A new session was started via /new",
        "Read HEARTBEAT.md if it exists",
        "Pre-compaction memory flush",
    ),
}

_TAGS: dict[ContextKind, str] = {
    "instructions": "user_instructions",
    "memory": "memory-context relevant-memories active_memory_plugin",
    "retrieved": "tool_response tool_result function_results teammate-message cross-session-message",
    "machine": "task-notification local-command-caveat local-command-stdout local-command-stderr command-message "
    "bash-stdout bash-stderr user-prompt-submit-hook ide_opened_file ide_selection ide_diagnostics "
    "environment_context user_shell_command turn_aborted subagent_notification hook_prompt skill",
}

_REMINDER = "<system-reminder>"

# Stretches within a message: the pattern that opens one, the text that closes it, and who wrote it.
_SPANS: list[tuple[str, str, ContextKind]] = [
    *((rf"<{tag}(?: [^<>\n]*)?>", f"</{tag}>", kind) for kind, tags in _TAGS.items() for tag in tags.split()),
    (_REMINDER, "</system-reminder>", "machine"),
    ("<channel source=", "</channel>", "retrieved"),
    (r"\[CONTEXT (?:COMPACTION|SUMMARY)", "not the summary above ---", "summary"),
    (r"\[IMPORTANT: The user has invoked", "instruction alongside the skill invocation:", "machine"),
    ("# Context from my IDE setup:", "## My request for Codex:", "machine"),
    ("<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>", "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>", "machine"),
    ("(?:SECURITY NOTICE: The following content|<<<EXTERNAL_UNTRUSTED_CONTENT)", ">>>", "retrieved"),
    (r"\[Chat messages since your last reply", "[Current message - respond to this]", "retrieved"),
    (r"[\w ]{1,60}(?:\(untrusted[^\n)]{0,60}\):|[^\n]{0,60}⟦openclaw:ctx⟧)\n```json", "\n```", "retrieved"),
    (r"System(?: \(untrusted\))?: \[", "\n\n", "machine"),
    (r"\[(?:System note:|Note: model was|The user (?:sent|attached) |Replying to)", "]\n\n", "retrieved"),
]
# Clients start these at a line's start or straight after a tag. Within a sentence, a person is quoting one.
_OPENING = Screened(rf"(?:^[ \t]*+|(?<=>)(?=<))(?:{'|'.join(f'({span[0]})' for span in _SPANS)})", re.MULTILINE)
_TYPED = ("command-name", "command-args", "bash-input")


def user_events(text: str) -> list[Event]:
    """Split a message with the user's role into the person's words and the machine text around them."""
    if notice := machine_source(text):
        return [Context(text=text, source=notice)]
    if text.startswith(("<command-", "<bash-input>")) and (typed := _typed(text)):
        return [UserMessage(text=typed)]
    parts = ((part, source) for part, source in _parts(text) if part.strip())
    return [Context(text=part, source=source) if source else UserMessage(text=part) for part, source in parts]


def machine_source(text: str) -> ContextKind | None:
    """The kind of notice that a whole message is, if it is one."""
    start = text.lstrip()
    return next((source for source, starts in _NOTICES.items() if start.startswith(starts)), None)


def _parts(text: str) -> Iterator[tuple[str, ContextKind | None]]:
    position = 0
    while opening := _OPENING.search(text, position):
        _, closing, source = _SPANS[(opening.lastindex or 1) - 1]
        end = _end(text, opening, closing)
        span = text[opening.start() : end].strip()
        words = text[position : opening.start()].strip()
        yield words, machine_source(words)
        yield span, "instructions" if span.startswith(_REMINDER) and "\n# claudeMd\n" in span[:300] else source
        position = end
    rest = text[position:].strip() if position else text
    yield rest, machine_source(rest)


def _end(text: str, opening: re.Match[str], closing: str) -> int:
    """Where a stretch ends. The last closing mark counts, since the wrapped text could hold one to break out."""
    start = opening.end()
    if closing.isspace() or closing == "\n```":
        end = text.find(closing, start)
    else:
        # Reminders come both before and after the person's words.
        following = text.find(_REMINDER, start) if opening[0].endswith(_REMINDER) else -1
        end = text.rfind(closing, start, following if following >= 0 else len(text))
    return len(text) if end < 0 else end + len(closing)


def _typed(text: str) -> str:
    """A slash command or a shell escape as it was typed."""
    inside = (text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip() for tag in _TYPED)
    return " ".join(filter(None, inside))
