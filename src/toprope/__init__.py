"""Toprope: a safety harness for LLM agents that learns from their failures."""

# Every hook and `--help` passes through this file, so it imports nothing until a name is used: not even `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from toprope.api.conversation import Conversation
    from toprope.api.decisions import Decision
    from toprope.api.guard import Guard
    from toprope.api.judges import CallJudge, Judge, model_call_judge, model_judge
    from toprope.core.errors import TopropeError

__all__ = ["CallJudge", "Conversation", "Decision", "Guard", "Judge", "TopropeError", "model_call_judge", "model_judge"]

_HOMES = {
    "CallJudge": "api.judges",
    "Conversation": "api.conversation",
    "Decision": "api.decisions",
    "Guard": "api.guard",
    "Judge": "api.judges",
    "TopropeError": "core.errors",
    "model_call_judge": "api.judges",
    "model_judge": "api.judges",
}

if not TYPE_CHECKING:  # Type checkers would take any misspelt name for one of these.

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'toprope' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"toprope.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
