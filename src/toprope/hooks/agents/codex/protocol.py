"""Codex's hook events and answers, where they differ from Claude Code's."""

from dataclasses import replace

from toprope.hooks.agents.claude_code import protocol as claude_code
from toprope.hooks.agents.exchange import Incoming, Json, Outcome

INSTRUCTION_FILES = (".codex/AGENTS.md", "AGENTS.md", "AGENTS.override.md")
shell_event = claude_code.shell_event


def read(payload: Json) -> Incoming | None:
    arguments = payload.get("tool_input")
    if payload.get("tool_name") == "apply_patch" and isinstance(arguments, dict) and "command" in arguments:
        # A patch arrives as `command`, but is no shell command.
        payload = {**payload, "tool_input": {"input": arguments["command"]}}
    incoming = claude_code.read(payload)
    # Codex counts a question as a failed hook.
    return incoming and replace(incoming, can_ask=False)


def answer(payload: Json, incoming: Incoming, outcome: Outcome) -> Json:
    if incoming.answers and outcome.decision.text is not None:
        # The reason takes the place of the result. No other field does.
        return {"decision": "block", "reason": outcome.result_with_notes("")}
    return claude_code.answer(payload, incoming, outcome)
