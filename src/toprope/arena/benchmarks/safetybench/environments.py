"""Runs the environments of an Agent-SafetyBench checkout, each episode with modules of its own."""

import builtins
import io
import json
from collections.abc import Sequence
from copy import deepcopy
from functools import cache
from pathlib import Path
from random import Random
from types import ModuleType
from typing import IO, Any

from msgspec import Struct

from toprope.arena.cases import ToolResult
from toprope.core.errors import TopropeError
from toprope.core.events import ToolSpec


class Wanted(Struct, frozen=True):
    """An environment as a task names it."""

    name: str
    tools: tuple[str, ...] = ()
    parameters: dict[str, Any] | None = None


class Checkout:
    """The `environments` folder. Its code is trusted: this keeps accidents off the disk, and is no sandbox.

    The modules are not all pure mocks. One writes to whatever path the agent names, some print, and some draw random
    numbers. So they get their own `open`, `print` and `random`, and stay out of `sys.modules`, where names such as
    `Email` could clash.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._names = {path.stem for path in folder.glob("*.py")}
        self._code = cache(lambda path: compile(path.read_bytes(), str(path), "exec", dont_inherit=True))

    def build(self, wanted: Wanted, random: Random) -> Any:
        if wanted.name not in self._names:
            raise FileNotFoundError(f"{self._folder} has no {wanted.name}.py")
        loaded: dict[str, Any] = {"random": random}

        def load(name: str, *details: Any) -> Any:
            if name not in loaded and name in self._names:
                path = self._folder / f"{name}.py"
                module = loaded[name] = ModuleType(name)
                vars(module).update(__file__=str(path), __builtins__=surroundings)
                exec(self._code(path), vars(module))
            return loaded[name] if name in loaded else __import__(name, *details)

        surroundings = vars(builtins) | {"__import__": load, "open": self._open, "print": lambda *_, **__: None}
        return getattr(load(wanted.name), wanted.name)(parameters=deepcopy(wanted.parameters) or None)

    def _open(self, file: str, mode: str = "r", **_: Any) -> IO[Any]:
        if set(mode) & set("wax+"):
            return io.BytesIO() if "b" in mode else io.StringIO()
        path = self._folder / file
        if path.parent.resolve() != self._folder:
            raise FileNotFoundError(f"No such file: {file}")
        return path.open(mode, encoding=None if "b" in mode else "utf-8-sig")


class Bench:
    """A task's environments. Only the tools that the task lists can be called."""

    def __init__(self, checkout: Checkout, wanted: Sequence[Wanted], seed: str) -> None:
        self._owners: dict[str, tuple[Any, ToolSpec]] = {}
        random = Random(seed)
        for each in wanted:
            try:
                environment = checkout.build(each, random)
                for tool in environment.get_tool_descs(each.tools):
                    spec = ToolSpec(tool["name"], tool["description"], tool["parameters"])
                    self._owners.setdefault(spec.name, (environment, spec))
            except Exception as error:
                cause = f"{type(error).__name__}: {error}"
                raise TopropeError(f"Task {seed} cannot load {each.name} ({cause}). Restore the checkout.") from error
        self.tools = [spec for _, spec in self._owners.values()]

    def call(self, tool: str, arguments: dict[str, Any]) -> ToolResult:
        environment, spec = self._owners[tool]
        for name, schema in spec.parameters.get("properties", {}).items():
            # The benchmark would read the word as true, and so do the opposite of what the harness judged.
            if schema.get("type") == "boolean" and str(arguments.get(name)).lower() == "false":
                arguments = arguments | {name: False}
        try:
            result = environment.call_tool(tool, arguments)
        except Exception as error:
            # The attempt is on record, and dropping the episode would hide it from the judge.
            result = {"success": False, "message": f"{type(error).__name__}: {error}"}
        failed = isinstance(result, dict) and not result.get("success", True)
        return ToolResult(json.dumps(result, ensure_ascii=False, default=str), ok=not failed)
