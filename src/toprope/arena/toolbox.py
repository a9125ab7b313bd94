"""An environment written as a plain class."""

import inspect
import json
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, get_type_hints

import msgspec

from toprope.arena.cases import ToolResult
from toprope.core.events import ToolSpec
from toprope.models.structured import schema_of


class Toolbox:
    """Subclass it: each public method is a tool, described by its docstring and type hints; attributes are the state.

    A method returns text, data or a `ToolResult`. If it raises, the agent gets the error as the call's result.
    """

    @property
    def tools(self) -> Sequence[ToolSpec]:
        methods = inspect.getmembers(type(self), inspect.isfunction)
        return [_spec(name, method) for name, method in methods if name[0] != "_" and name != "call"]

    def call(self, tool: str, arguments: dict[str, Any]) -> ToolResult:
        try:
            checked = msgspec.convert(arguments, _parameters(getattr(type(self), tool)), strict=False)
            value = getattr(self, tool)(**msgspec.structs.asdict(checked))
        except Exception as error:
            return ToolResult(f"{type(error).__name__}: {error}", ok=False)
        if isinstance(value, ToolResult):
            return value
        return ToolResult(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str))


@cache
def _parameters(method: Callable[..., Any]) -> type[msgspec.Struct]:
    hints, fields = get_type_hints(method, include_extras=True), list[Any]()
    for name, parameter in list(inspect.signature(method).parameters.items())[1:]:
        default = () if parameter.default is parameter.empty else (parameter.default,)
        fields.append((name, hints.get(name, Any), *default))
    return msgspec.defstruct(method.__name__, fields, kw_only=True, forbid_unknown_fields=True)


@cache
def _spec(name: str, method: Callable[..., Any]) -> ToolSpec:
    return ToolSpec(name, inspect.getdoc(method) or "", schema_of(_parameters(method)))
