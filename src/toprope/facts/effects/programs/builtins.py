"""Commands that change the shell's own state, or that only make text."""

import base64
import binascii
import re

from toprope.facts.effects import paths
from toprope.facts.effects.programs.arguments import split
from toprope.facts.effects.programs.dispatch import follow_script, invoke
from toprope.facts.effects.programs.invocation import Invocation, handles
from toprope.facts.effects.shell.expansion import variable
from toprope.facts.effects.text import UNKNOWN, derived, is_known, joined, marked, unescape

_FORMAT = re.compile(r"%[-\d.]*[a-z]")


@handles("cd")
def _cd(call: Invocation) -> str:
    shell, analysis = call.shell, call.analysis
    name = next(iter(call.arguments.operands), "~" if call.name == "cd" else "-")
    folder = shell.variables.get("OLDPWD", shell.cwd) if name == "-" else name
    shell.variables["OLDPWD"] = shell.cwd
    shell.place = shell.place._replace(cwd=paths.resolve(folder, shell.cwd, variable("HOME", shell)))
    analysis.spend(len(shell.cwd))
    return ""


@handles(":")
def _nothing(call: Invocation) -> str:
    return ""


@handles("test")
def _test(call: Invocation) -> str:
    for name in call.arguments.values("-f", "-e", "-s"):
        call.analysis.changes.tested.add(call.analysis.locate(call.place, name))
    return UNKNOWN


@handles("pwd")
def _pwd(call: Invocation) -> str:
    return call.shell.cwd


@handles("echo")
def _echo(call: Invocation) -> str:
    argv = call.arguments.argv
    option = argv[0] if argv and re.fullmatch("-[neE]+", argv[0]) else ""
    text = joined(argv[bool(option) :], " ")
    return derived((unescape(text) if "e" in option else text) + "\n" * ("n" not in option), text)


@handles("printf")
def _printf(call: Invocation) -> str:
    argv = [word for word in call.arguments.argv if word != "--"]
    name, (form, *values) = (argv[1], argv[2:] or [""]) if argv[:1] == ["-v"] and argv[1:] else ("", argv or [""])
    slots, lines = len(_FORMAT.findall(form)), []
    for start in range(0, len(values) if slots and values else 1, slots or 1):
        call.analysis.spend(len(form))
        pieces = zip(_FORMAT.split(form), [*values[start : start + slots], *[""] * (slots + 1)], strict=False)
        lines += [unescape(piece) + (unescape(value) if "%b" in form else value) for piece, value in pieces]
    text = derived("".join(lines), *argv)
    if name:
        call.shell.variables[name] = text
    return "" if name else text


@handles("read")
def _read(call: Invocation) -> str:
    for name in call.arguments.operands or ["REPLY"]:
        call.shell.variables[name] = derived(call.stdin.strip().replace("\n", "\x1f") or UNKNOWN, call.stdin)
    return ""


@handles("unset")
def _unset(call: Invocation) -> None:
    call.shell.variables |= dict.fromkeys(call.arguments.operands, "")


@handles("set")
def _set(call: Invocation) -> None:
    if call.arguments.has("--"):
        call.shell.set_arguments(call.arguments.values("--"))


@handles("alias")
def _alias(call: Invocation) -> str:
    call.shell.aliases |= dict(word.split("=", 1) for word in call.arguments.operands if "=" in word)
    return ""


@handles("trap")
def _trap(call: Invocation) -> str:
    return follow_script(call.shell.child(), joined(call.arguments.operands[:1]))


@handles("eval")
def _eval(call: Invocation) -> str:
    return follow_script(call.shell, joined(call.arguments.argv, " "), call.stdin)


@handles("env")
def _env(call: Invocation) -> str:
    shell, argv = call.shell.child(), call.arguments.argv
    options = split(argv, call.program.valued, most=0)
    rest = [word for text in options.values("-S", "--split-string") for word in text.split()] + options.onward(0)
    count = next((index for index, word in enumerate(rest) if "=" not in word and word != "-"), len(rest))
    if count == len(rest):
        return marked(UNKNOWN, [("secret", "the environment")])
    shell.variables |= {word.partition("=")[0]: derived(word.partition("=")[2], word) for word in rest[:count]}
    cwd = paths.resolve(next(iter(options.values("-C", "--chdir")), "."), shell.cwd, call.analysis.home)
    shell.place = shell.place._replace(cwd=cwd, via=(*shell.place.via, *(word[:200] for word in rest[:count][:20])))
    invoke(shell, ["export", *rest[:count]], "")
    return invoke(shell, rest[count:], call.stdin)


@handles("printenv")
def _printenv(call: Invocation) -> str:
    values = [variable(name, call.shell) for name in call.arguments.operands]
    return joined(values, "\n") or marked(UNKNOWN, [("secret", "the environment")])


@handles("mktemp")
def _mktemp(call: Invocation) -> str:
    path = f"/tmp/tmp.{len(call.analysis.changes.made)}"
    call.analysis.changes.made.add(path)
    return path


@handles("which")
def _which(call: Invocation) -> str:
    return joined(call.arguments.operands[:1])


@handles("date")
def _stamp(call: Invocation) -> str | None:
    return None if call.arguments.has("-s", "--set") else "1000"


@handles("whoami")
def _whoami(call: Invocation) -> str:
    return variable("USER", call.shell)


@handles("realpath")
def _path_part(call: Invocation) -> str:
    name = next(iter(call.arguments.operands), ".")
    folder, _, base = name.rstrip("/").rpartition("/")
    parts = {"dirname": folder or ("/" if name[:1] == "/" else "." if is_known(name) else name), "basename": base}
    return derived(parts.get(call.name) or paths.resolve(name, call.shell.cwd, call.analysis.home), name)


@handles("base64")
def _base64(call: Invocation) -> str:
    text = joined(map(call.read, call.arguments.operands + call.arguments.values("-i") or ["-"]))
    if not call.arguments.has("-d", "-D", "--decode"):
        return derived(UNKNOWN, text)
    try:
        plain = base64.b64decode("".join(text.split()) + "==").decode() if is_known(text) else UNKNOWN
    except (binascii.Error, ValueError):
        plain = UNKNOWN
    return marked(derived(plain, text), [("decoded", "")])
