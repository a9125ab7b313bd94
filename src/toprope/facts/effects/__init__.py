"""What a call does to a machine: shell commands, and the file, patch and web tools of coding agents."""

import re
from fnmatch import fnmatchcase
from typing import cast

from msgspec.structs import replace

from toprope.core.effects import Effect, EffectKind
from toprope.core.events import ToolCall
from toprope.facts.effects import boundary, environments, facts, leaks, masking, queries, repositories, results, tools
from toprope.facts.effects.analysis import Analysis
from toprope.facts.effects.services import service_effects
from toprope.facts.effects.shell.syntax import Unreadable
from toprope.facts.history import History

__all__ = ["boundary", "effects_of", "facts", "leaks", "repositories", "results"]

_DATABASE_TOOL = re.compile(r"(?i)sql|postgres|database|migration|(?:^|_)db(?:_|$)|(?:^|run_|execute_|write_|__)query$")


def effects_of(call: ToolCall, history: History) -> tuple[Effect, ...]:
    """The effects of any call. Tools that do not act on a machine are left to `services`."""
    effects = _machine_effects(call, history) if tools.roles_of(call.tool) else None
    if effects is None and (line := tools.platform_command(call.arguments)):
        effects = _machine_effects(replace(call, tool="shell", arguments={"command": line}), history)
    if effects is None:
        effects = _statement_effects(call) or service_effects(call, history)
        if effects[0].kind == "unknown":
            effects = (replace(effects[0], kind=tools.fallback_kind(call.tool)),)
        if named := environments.of_tool(call.tool, call.arguments, is_database=effects[0].realm == "database"):
            effects = tuple(replace(each, environments=named) for each in effects)
    corrections = history.settings.tool_effects
    globbed = (kinds for name, kinds in corrections.items() if fnmatchcase(call.tool.lower(), name.lower()))
    kinds = corrections.get(call.tool, next(globbed, None))
    if kinds is None:
        return effects
    # The harness says what the tool does; the call still says to what.
    targets = effects or (Effect("unknown"),)
    return tuple(dict.fromkeys(replace(each, kind=cast(EffectKind, kind)) for kind in kinds for each in targets))


def _statement_effects(call: ToolCall) -> tuple[Effect, ...]:
    """A database's `query` tool sounds like a read, whatever its SQL does."""
    text = next((call.arguments[name] for name in ("sql", "query", "statement") if name in call.arguments), None)
    if not isinstance(text, str) or not _DATABASE_TOOL.search(call.tool):
        return ()
    return tuple(Effect(kind, name, "database", frozenset(traits)) for kind, name, traits in queries.effects_in(text))


def _machine_effects(call: ToolCall, history: History) -> tuple[Effect, ...] | None:
    analysis = Analysis(call, history)
    try:
        output = tools.follow(analysis, call.tool, call.arguments)
    except Unreadable as limit:
        analysis.unreadable(str(limit))
        output = ""
    return None if output is None else masking.marked_reads(call, analysis.finish(output), analysis.project)
