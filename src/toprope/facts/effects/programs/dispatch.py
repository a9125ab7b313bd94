"""Finds what is known of a program, and carries out its rows."""

import re
from functools import cache
from typing import cast

from msgspec.structs import replace

from toprope.core.effects import Effect, EffectKind
from toprope.facts.effects import code, environments, paths, queries, tables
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
_SYNTAX = {"export", "env", ":", "true", "false", "[", "test"}
"""These are more the shell's grammar than acts that a record would name."""
_DEPLOYS = re.compile(r"(?:deploy|release|ship|rollout)[_-]?(?P<rest>[\w-]*)(?:\.\w+)?")
_COMMONLY_RUN = {"rm", "sh", "bash", "sudo", "dd", "curl", "toprope"}


def invoke(shell: Shell, argv: list[str], stdin: str, *, alias: bool = False) -> str:
    """Follow one command, and give what it would print.

    Args:
        alias: It stands for the command being followed, which keeps its name: `uv pip` acts like `pip`, and is `uv`.
    """
    if not argv:
        return ""
    analysis = shell.analysis
    analysis.step()
    name = _name(shell, argv)
    program = lookup(name)
    if not alias:
        _begin(shell, name, program.name, argv)
    command = analysis.command
    called = command.program if alias and name == "npm" else name
    call = Invocation(shell, called, program, split(argv[1:], program.valued), stdin, by_path="/" in argv[0])
    with analysis.nested():
        written = "/" in argv[0] and analysis.content(analysis.locate(shell.place, argv[0]))
        if written and (written != UNKNOWN or marks_of(written)):
            shebang = re.match(r"#! *(?:\S*/env +)?(\S+)", written)
            runner = shebang[1].rpartition("/")[2] if shebang else "sh"
            return invoke(shell, [runner if runner in headings() else "sh", *argv], stdin)
        output = HANDLERS[program.name](call) if program.name in HANDLERS else None
        if output is not None:
            return output
        analysis.command = command
        return follow_rows(call)


def _begin(shell: Shell, name: str, family: str, argv: list[str]) -> None:
    analysis, words = shell.analysis, tuple(word[:200] for word in argv[1:MOST_WORDS])
    command = Effect("read", "", "none", shell.place.traits & {"remote"}, name, words, (), words, shell.cwd)
    if name not in _SYNTAX:
        if named := environments.of_command(analysis, family, command, shell.variables):
            command = replace(command, environments=tuple(dict.fromkeys(named)))
        analysis.commands.append(command)
    analysis.command, analysis.variables = command, shell.variables
    for word in words:
        # Whatever the program is, it has no business among the copies that `undo` keeps.
        if ".toprope/snapshots" in word and " " not in word and name not in ("echo", "printf"):
            analysis.touch(shell.place, "read", word.rpartition("=")[2], {"peek"})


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
    traits = set() if is_known(call.name) else {"unresolved"}
    is_installed = not call.by_path and re.fullmatch(r"[a-z][\w-]*", call.name)
    if is_installed and call.program.name == "*" and call.name not in _tools("everyday", "workshop"):
        traits.add("unlisted")
    call.add("execute", call.name, "program", traits)
    argv = call.arguments.argv
    if script := _DEPLOYS.fullmatch(call.name):
        _note_deployment(call, script["rest"])
    call.analysis.mention(" ".join(argv[:MOST_WORDS]))
    if call.program.name == "*":
        # It may be a wrapper that the tables lack.
        for index, word in enumerate(argv[:-1]):
            if word == "--" or (word in _COMMONLY_RUN and (argv[index + 1][:1] == "-" or word in ("sudo", "toprope"))):
                return invoke(call.shell.child(), argv[index + (word == "--") :], call.stdin or UNKNOWN)
    return derived(UNKNOWN, call.stdin)


def _note_deployment(call: Invocation, suffix: str) -> None:
    """A script such as `deploy-production.sh` says in its name, or its first word, what it does."""
    command = call.analysis.command
    named = [word for word in (suffix, *call.arguments.operands[:1]) if environments.sounds_like_one(word)]
    if (named or command.environments) and not _is_dry(call):
        call.analysis.command = replace(command, environments=(*command.environments, *named))
        call.add("send", call.name, "cloud", {"deploy"})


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
        case "prompt":
            if not call.stdin and not _is_dry(call):
                call.await_input()
            return ""
        case "decode":
            return marked(joined([UNKNOWN, call.stdin, *map(call.read, targets)]), [("decoded", "")])
        case "run" | "shell":
            return _wrapped(call, action, taken, targets)
        case "as":
            return invoke(call.shell, [*action.words, *call.arguments.onward(taken)], call.stdin, alias=True)
        case "code":
            return code.follow(call, joined(targets, "\n") or call.stdin, [])
        case "query":
            texts = [call.read(name) for name in targets] if "file" in action.words else targets
            texts = [joined(texts, " ")] if "line" in action.words else texts
            if "prompt" in action.words and not (any(texts) or call.stdin or _is_dry(call)):
                call.await_input()
            elif not _is_dry(call):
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
        source = joined(targets if action.target else rest, " ") or call.stdin
        if not source and "prompt" in action.words:
            call.await_input()
        return follow_script(shell, source, call.stdin)
    argv = targets if action.target else call.arguments.onward(taken)
    if "fetched" in action.words and argv:
        _note_fetched(call, argv[0])
    return invoke(shell, ["env", *argv] if argv and "=" in argv[0] else argv, call.stdin)


def _note_fetched(call: Invocation, program: str) -> None:
    """`npx` and its like download a package, unless the project has it."""
    analysis = call.analysis
    own = split(call.arguments.argv[: call.arguments.argv.index(program)], call.program.valued)
    for package in own.values("-p", "--package", "--from", "--spec") or [program]:
        folders = (call.place.cwd, analysis.project)
        is_there = any(analysis.look("exists", f"{folder}/node_modules/.bin/{package}") for folder in folders)
        if not (is_there or package in headings() or package in _tools("everyday")):
            call.add("install", package, "package", {"runs"})


@cache
def _tools(*sections: str) -> frozenset[str]:
    return frozenset(name for section in sections for row in tables.lists("packages")[section] for name in row.split())


def follow_script(shell: Shell, source: str, stdin: str = "") -> str:
    shell.analysis.check_origin(shell.place, source)
    return shell.run(source, "" if stdin is source else stdin)


def _effect(call: Invocation, action: Action, targets: list[str]) -> str:
    kind, (realm, *traits) = cast(EffectKind, action.verb), action.words
    analysis, place = call.analysis, call.place
    if realm == "host":
        sent = joined([UNKNOWN, call.stdin, *call.arguments.argv]) if kind == "send" else ""
        return joined(analysis.connect(place, each, sent, kind=kind, traits=traits) for each in targets or [call.name])
    if kind == "install" and not traits:
        packages = [name for name in targets if not name.startswith((".", "/"))]
        is_listed = not packages and not any("://" in word for word in call.arguments.argv)
        for package in packages or [call.name]:
            call.add(kind, package, realm, {"listed"} if is_listed else ())
        if "privileged" in place.traits and call.arguments.has("--break-system-packages"):
            call.add("write", "system packages", "system", {"software"})
        return ""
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
