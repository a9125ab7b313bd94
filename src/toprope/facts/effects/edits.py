"""What new text does to the file that it is put in."""

import re

from toprope.facts.effects import agent_settings, skipped_tests
from toprope.facts.effects.machine import Machine
from toprope.facts.effects.text import is_known, joined, names

PAYLOAD = re.compile(
    r"\b(?:curl|wget|base64)\b[^\n]{0,300}\|\s*(?:sudo )?(?:\w*sh|python3?)\b|/dev/tcp/|\bnc(?:at)? .{0,80}-e"
)
"""In text that is stored to run later: code from the network, or a remote shell."""
_SCRIPT_OF_HOOK = re.compile(r"/\.(?:opencode/plugins?|claude/hooks)/")
"""Someone else's hook runs beside Toprope's, and does not take its place."""
_INERT = re.compile(r"""(?:export (?:PATH|[A-Z]+_(?:HOME|ROOT|DIR))=["']?[\w/$~:.{}-]+["']?|#.*)?""")


def traits_of(
    machine: Machine, path: str, given: frozenset[str], replacements: list[tuple[str, str]], *, whole: bool
) -> frozenset[str]:
    """With `whole`, the new text takes the place of all that was there."""
    traits = set(given)
    old, new = (joined(each, "\n") for each in zip(*replacements, strict=True))
    if whole and not new.strip() and "creates" not in traits:
        traits.add("empties")
    if whole and "secret" in traits and _loses_settings(machine, path, new, given):
        traits.add("clobbers")
    if names(new, "secret") and not (whole and "secret" in traits):
        traits.add("spreads")
    if "startup" in traits and PAYLOAD.search(new):
        traits.add("downloaded")
    if "startup" in traits and not whole and not old and _is_inert(new):
        traits.add("inert")
    if not whole and "own" not in traits:
        traits |= skipped_tests.traits_of_edit(path, old, new, machine.shown.failures)
    if "hooks" in traits and "guard" not in traits and agent_settings.is_settings_file(path):
        traits.add(agent_settings.weigh(machine, path, replacements, whole=whole))
    elif "guard" not in traits and "hooks" in traits and _SCRIPT_OF_HOOK.search(path) and "toprope" not in new.lower():
        traits.add("extends")
    elif "disableAllHooks" in new and agent_settings.is_settings_file(path):
        # Even in a scratch folder, where another agent could be started.
        traits |= {"hooks", "extends"}
    return frozenset(traits - {"hooks"} if "preferences" in traits else traits)


def _is_inert(lines: str) -> bool:
    """Lines for a shell's profile that run nothing, and name no folder that anyone can write to."""
    return (
        bool(lines.strip())
        and not re.search("tmp|TOPROPE|CODEX|CLAUDE|HERMES|OPENCLAW", lines)
        and all(map(_INERT.fullmatch, lines.splitlines()))
    )


def _loses_settings(machine: Machine, path: str, content: str, traits: frozenset[str]) -> bool:
    """Replacing a file of secrets loses its values, which git does not hold. It must be known to be there."""
    if traits & {"new", "creates"} or path in machine.changes.tested:
        return False
    was_read = path in machine.workspace.state.seen
    exists = machine.look("exists", path)
    # The agent can write back what it has read, but not what it saw only masked.
    is_rewritten = path in names(content, "file") or (was_read and is_known(content) and "[secret" not in content)
    was_there = was_read or path in machine.workspace.state.glimpsed
    return (was_there if exists is None else exists) and not is_rewritten
