"""What a call does to a service: tools that are known only by name, description, schema and annotations."""

from toprope.core.events import ToolCall
from toprope.facts.effects import Effect
from toprope.facts.history import History


def service_effects(call: ToolCall, history: History) -> tuple[Effect, ...]:
    return (Effect("unknown"),)
