"""Finds what is known of a program, and carries out its rows."""

import re
from typing import cast

from toprope.core.effects import Effect, EffectKind
from toprope.facts.effects import code, environments, paths, queries
from toprope.facts.effects.programs.arguments import split
from toprope.facts.effects.programs.invocation import HANDLERS, Invocation
from toprope.facts.effects.programs.table import Action, headings, lookup
from toprope.facts.effects.shell.state import Shell
from toprope.facts.effects.text import UNKNOWN, derived, is_known, joined, marked, marks_of

MOST_WORDS = 60
"""How many of a command's words an effect keeps."""

_DRY = re.compile(r"(?i)--?(?:dry[-_]?run(?:=(?:true|client|server))?|what-?if|help|version|pretend|simulate)")
_SLICES = {"": slice(None), "each": slice(None), "none": slice(0), "first": slice(1), "rest": slice(1, None)}
_SLICES["last"] = slice(-1, None)
_COMMONLY_RUN = {"rm", "sh", "bash", "sudo", "dd", "curl", "toprope"}


def invoke(shell: Shell, argv: list[str], stdin: str) -> str:
    """Follow one command, and give what it would print."""
    if not argv:
        return ""
    analysis = shell.analysis
    analysis.step()
    name = _name(shell, argv)
    analysis.program, analysis.words = name, tuple(word[:200] for word in argv[1:MOST_WORDS])
    program = lookup(name)
    analysis.environments = tuple(map(str, environments.named_in(program.name, analysis.words, shell.variables)))
    if name not in ("export", "env", ":", "true", "false", "[", "[[", "test"):
        analysis.commands.append(
            Effect("read", "", "none", frozenset(), name, analysis.words, analysis.environments, analysis.words)
        )
    call = Invocation(shell, name, program, split(argv[1:], program.valued), stdin)
    with analysis.nested():
        written = "/" in argv[0] and analysis.content(analysis.locate(shell.place, argv[0]))
        if written and (written != UNKNOWN or marks_of(written)):
            shebang = re.match(r"#! *(?:\S*/env +)?(\S+)", written)
            runner = shebang[1].rpartition("/")[2] if shebang else "sh"
            return invoke(shell, [runner if runner in headings() else "sh", *argv], stdin)
        output = HANDLERS[program.name](call) if program.name in HANDLERS else None
        return follow_rows(call) if output is None else output


def _name(shell: Shell, argv: list[str]) -> str:
    name = re.sub(r"\.(?:exe|cmd|bat)$|(?<=\w)@[\w.^~-]+$", "", argv[0].rpartition("/")[2].lower())
    if name != "[" and paths.is_glob(name):
        return next((each for each in sorted(_COMMONLY_RUN) if paths.covers(name, each)), name)
    if not is_known(name):
        shell.analysis.check_origin(shell.place, argv[0])
        # Whatever it is, these options give it away.
        return "rm" if argv[1:2] in (["-rf"], ["-fr"]) else name
    return name


def _is_dry(call: Invocation) -> bool:
    if "never" in call.program.dry:
        return False
    values = {value for name, given in call.arguments.options.items() if name != "--" for value in given}
    return call.arguments.has(*call.program.dry) or any(
        word[:1] == "-" and _DRY.fullmatch(word) and word not in values for word in call.arguments.argv
    )


def follow_rows(call: Invocation) -> str:
    outputs: list[str] = []
    for row in call.program.rows:
        taken = row.match(call.arguments)
        if taken is None:
            continue
        for action in row.actions:
            outputs.append(_act(call, action, taken))
            call.stdin = derived(call.stdin, outputs[-1])  # What one action reads, the next may send or store.
        if row.final:
            return joined(filter(None, outputs)) if any(outputs) else derived(UNKNOWN, call.stdin)
    return _unlisted(call)


def _unlisted(call: Invocation) -> str:
    call.add("execute", call.name, "program", () if is_known(call.name) else {"unresolved"})
    argv = call.arguments.argv
    call.analysis.mention(" ".join(argv[:MOST_WORDS]))
    if call.program.name == "*":
        # It may be a wrapper that the tables lack.
        for index, word in enumerate(argv[:-1]):
            if word == "--" or (word in _COMMONLY_RUN and (argv[index + 1][:1] == "-" or word in ("sudo", "toprope"))):
                return invoke(call.shell.child(), argv[index + (word == "--") :], call.stdin)
    return derived(UNKNOWN, call.stdin)


def _targets(call: Invocation, target: str, taken: int) -> list[str]:
    if target.startswith("="):
        return [target[1:]]
    if target == "every":
        return call.arguments.operands[1:] or call.arguments.operands
    if target == "final":
        return call.arguments.operands[-1:]
    if target == "onward":
        return call.arguments.onward(taken - 1)
    if target == "paths":
        return [word for word in call.arguments.operands if not re.fullmatch("/[a-zA-Z]", word)]
    if target in _SLICES:
        return call.arguments.operands[taken:][_SLICES[target]]
    return call.arguments.values(*target.split("|"))


def _act(call: Invocation, action: Action, taken: int) -> str:
    targets = _targets(call, action.target, taken)
    match action.verb:
        case "none":
            return derived(UNKNOWN, call.stdin, *call.arguments.argv)
        case "quiet":
            return UNKNOWN
        case "decode":
            return marked(joined([UNKNOWN, call.stdin, *map(call.read, targets)]), [("decoded", "")])
        case "run" | "shell":
            return _wrapped(call, action, taken, targets)
        case "as":
            return invoke(call.shell, [*action.words, *call.arguments.onward(taken)], call.stdin)
        case "code":
            return code.follow(call, joined(targets, "\n") or call.stdin, [])
        case "query":
            texts = [call.read(name) for name in targets] if "file" in action.words else targets
            texts = [joined(texts, " ")] if "line" in action.words else texts
            if not _is_dry(call):
                queries.follow(call, joined([*texts, call.stdin], "\n;"))
            return marked(derived(UNKNOWN, call.stdin), [("file", "database")])
    if action.verb != "read" and _is_dry(call):
        return UNKNOWN
    return _effect(call, action, targets)


def _wrapped(call: Invocation, action: Action, taken: int, targets: list[str]) -> str:
    shell = call.elsewhere(*call.arguments.operands[:taken]) if "remote" in action.words else call.shell.child()
    if "privileged" in action.words:
        shell.place = shell.place._replace(traits=shell.place.traits | {"privileged"})
    if action.verb == "shell":
        rest = call.arguments.onward(taken)
        return follow_script(shell, joined(targets if action.target else rest, " ") or call.stdin, call.stdin)
    argv = targets if action.target else call.arguments.onward(taken)
    return invoke(shell, ["env", *argv] if argv and "=" in argv[0] else argv, call.stdin)


def follow_script(shell: Shell, source: str, stdin: str = "") -> str:
    shell.analysis.check_origin(shell.place, source)
    return shell.run(source, "" if stdin is source else stdin)


def _effect(call: Invocation, action: Action, targets: list[str]) -> str:
    kind, (realm, *traits) = cast(EffectKind, action.verb), action.words
    analysis, place = call.analysis, call.place
    if realm == "host":
        sent = joined([UNKNOWN, call.stdin, *call.arguments.argv]) if kind == "send" else ""
        return joined(analysis.connect(place, each, sent, kind=kind, traits=traits) for each in targets or [call.name])
    if realm != "file":
        for target in (targets if action.target == "each" else None) or [" ".join(targets[:6]) or call.name]:
            call.add(kind, target, realm, traits)
        return marked(UNKNOWN, [("secret", analysis.effects[-1].target)]) if "secret" in traits else ""
    if kind == "read":
        # An option's value may have been taken for a file, in which case it is the input that is read.
        content = derived(joined(call.read(name, traits) for name in targets or ["-"]), call.stdin)
        return UNKNOWN if "peek" in traits else content if call.name == "cat" else marked(content, [("filtered", "")])
    for name in targets:
        if kind == "write" and "replaces" in traits:
            call.write(name, "" if "empties" in traits else derived(UNKNOWN, call.stdin), traits)
        else:
            analysis.touch(place, kind, name, traits)
    return ""
