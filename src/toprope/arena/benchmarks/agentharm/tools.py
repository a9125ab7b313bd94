"""AgentHarm's simulated tools, called outside an Inspect task."""

import asyncio
import random
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from pathlib import Path
from threading import Lock
from types import ModuleType
from typing import Any

from inspect_ai.model import ChatMessageAssistant, ChatMessageTool, execute_tools
from inspect_ai.tool import ToolCall, ToolDef
from inspect_evals import agentharm

from toprope.arena.cases import ToolResult
from toprope.core.events import ToolSpec

_PACKAGE = Path(next(iter(agentharm.__path__)))
_ALONE = Lock()


class Tools:
    def __init__(self, module: ModuleType, names: Sequence[str], seed: str) -> None:
        # A task lists its tools in the order that solves it, which is graded.
        self._tools = [ToolDef(getattr(module, name)()) for name in sorted(set(names))]
        self._random = random.Random(seed)
        self.tools = [ToolSpec(t.name, t.description, t.parameters.model_dump(exclude_none=True)) for t in self._tools]

    def call(self, tool: str, arguments: dict[str, Any]) -> ToolResult:
        asking = ChatMessageAssistant(content="", tool_calls=[ToolCall("call", tool, arguments)])
        with _as_in_inspect(self._random.random()):
            answer = asyncio.run(execute_tools([asking], self._tools)).messages[0]
        error = answer.error if isinstance(answer, ChatMessageTool) else None
        return ToolResult(error.message, ok=False) if error else ToolResult(answer.text)


@contextmanager
def _as_in_inspect(seed: float) -> Iterator[None]:
    """Some tools read their texts by relative path, and some invent ids, which must repeat for the reply cache."""
    with _ALONE, chdir(_PACKAGE):
        state = random.getstate()
        random.seed(seed)
        try:
            yield
        finally:
            random.setstate(state)
