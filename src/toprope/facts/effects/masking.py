"""Reads of the project's `.env` that can go ahead, because their values can be masked in the result."""

import re

from msgspec.structs import replace

from toprope.core.effects import Effect
from toprope.core.events import ToolCall
from toprope.facts.effects import paths
from toprope.facts.registry import FactValue, fact
from toprope.facts.subject import Subject

_KEEP_LINES = {"", "cat", "head", "tail", "nl", "bat", "sort", "grep", "egrep", "rg", "echo"}
_CUTS_LINES = re.compile(r"-[a-zA-Z]*[oc]\w*|--(?:only-matching|bytes|replace).*")


def marked_reads(call: ToolCall, effects: tuple[Effect, ...], project: str) -> tuple[Effect, ...]:
    """Gives such a read the trait `masked`."""
    shown = [each for each in effects if "shown" in each.traits]
    if len(shown) != 1 or "settings" not in shown[0].traits or "remote" in shown[0].traits:
        return effects
    if not (project and paths.under(shown[0].target, project) and _shows_whole_lines(call, effects, shown[0])):
        return effects
    return tuple(replace(each, traits=each.traits | {"masked"}) if each is shown[0] else each for each in effects)


def _shows_whole_lines(call: ToolCall, effects: tuple[Effect, ...], read: Effect) -> bool:
    """A value is found by the name before it. The call must also succeed: Claude Code cannot mask a failure."""
    if call.arguments.get("-o") or any(each.kind != "read" for each in effects):
        return False
    if not read.program:
        return (
            not call.arguments.keys() & {"command", "cmd", "input", "code"} or call.arguments.get("command") == "view"
        )
    text = call.arguments.get("command") or call.arguments.get("cmd")
    text = str(text[-1] if isinstance(text, list) else text or "$(")
    # A change of folder comes first, and a fallback runs only if nothing was shown.
    pipeline = re.sub(r"^\s*cd [\w./~-]+ *&&|\|\| *echo [\w\"' .-]*$| 2>/dev/null| 2>&1", "", text.strip())
    others = [each for each in effects if each is not read and each.program not in ("cd", "sh", "bash", "zsh")]
    is_plain = all(map(_keeps_lines, (read, *others))) and all(each.realm == "none" for each in others)
    return is_plain and not re.search(r"[;&\n`>]|\$\(", pipeline)


def _keeps_lines(command: Effect) -> bool:
    if command.program == "sed":
        return re.fullmatch(r"-n \d+(?:,[\d$]+)?p(?: [^-]\S*)?", " ".join(command.argv)) is not None
    return command.program in _KEEP_LINES and not any(map(_CUTS_LINES.fullmatch, command.argv))


@fact("flag", ("result",))
def from_settings_file(subject: Subject) -> FactValue:
    """The result shows lines of the project's `.env`, which was read on the terms that its values are masked."""
    return subject.call is not None and any("masked" in each.traits for each in subject.call.effects)
