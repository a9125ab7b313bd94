"""What a call does to a machine: shell commands, and the file, patch and web tools of coding agents."""

from toprope.core.events import ToolCall
from toprope.facts.effects import Effect
from toprope.facts.history import History
from toprope.facts.services import service_effects


def effects_of(call: ToolCall, history: History) -> tuple[Effect, ...]:
    return service_effects(call, history)
