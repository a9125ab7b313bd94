"""Tells a person's words from the text that clients store under the user's role."""

import re

from toprope.core.events import Context, ContextKind, Event, UserMessage

_TAGS: dict[str, ContextKind] = {
    **dict.fromkeys(("user_instructions", "INSTRUCTIONS"), "instructions"),
    **dict.fromkeys(("memory-context", "relevant-memories"), "memory"),
    **dict.fromkeys(("tool_response", "tool_result", "function_results", "teammate-message", "channel"), "retrieved"),
    **dict.fromkeys(
        (
            "system-reminder",
            "task-notification",
            "local-command-caveat",
            "local-command-stdout",
            "local-command-stderr",
            "command-message",
            "bash-stdout",
            "bash-stderr",
            "user-prompt-submit-hook",
            "ide_opened_file",
            "ide_selection",
            "ide_diagnostics",
            "environment_context",
            "user_shell_command",
            "turn_aborted",
            "subagent_notification",
            "hook_prompt",
            "skill",
        ),
        "machine",
    ),
}
# Clients start these at a line's start or straight after another tag. Within a sentence, a person is quoting one.
_OPENING = re.compile(rf"(?:^[ \t]*|(?<=>))<({'|'.join(_TAGS)})(?: [^<>\n]*)?>", re.MULTILINE)


def user_events(text: str) -> list[Event]:
    """Split a message with the user's role into the person's words and the machine text around them."""
    events: list[Event] = []
    position = 0
    while "<" in text and (opening := _OPENING.search(text, position)):
        # The last closing tag counts, since the wrapped text could hold one in order to break out.
        closing = f"</{opening[1]}>"
        end = text.rfind(closing, opening.end())
        end = len(text) if end < 0 else end + len(closing)
        if words := text[position : opening.start()].strip():
            events.append(UserMessage(text=words))
        events.append(Context(text=text[opening.start() : end].strip(), source=_TAGS[opening[1]]))
        position = end
    if text[position:].strip():
        events.append(UserMessage(text=text[position:].strip() if position else text))
    return events
