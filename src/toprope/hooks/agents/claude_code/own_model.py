"""Claude Code's own model, which only a mod can reach: a plugin that runs inside the client."""

from dataclasses import replace

from toprope.hooks.agents.routes import Errand, through_mailbox
from toprope.models.chat import ChatReply

SPENDS = "Claude Sonnet, or the model that you name, through Claude Code's sign-in. It spends that plan's allowance"
_ABSENT = (
    "Toprope's mod did not answer. Restart Claude Code (2.1.287 or later). "
    "Where mods are forbidden, install with --judge NAME --base-url URL"
)


def ask(errand: Errand) -> ChatReply:
    return through_mailbox(replace(errand, model=errand.model or "sonnet"), _ABSENT)


def answering_arguments(mailbox: str) -> list[str]:
    """The mod answers when a session starts. `/usage` then ends it without a turn of the model."""
    return ["-p", "--no-session-persistence", "--strict-mcp-config", "--session-id", mailbox, "/usage"]
