"""Programs that run code: given inline, on standard input, or in a file that the agent wrote or downloaded."""

import base64
import re

from toprope.facts.effects import code, paths
from toprope.facts.effects.programs.arguments import split
from toprope.facts.effects.programs.dispatch import follow_rows, follow_script, invoke
from toprope.facts.effects.programs.invocation import Invocation, handles
from toprope.facts.effects.programs.table import headings
from toprope.facts.effects.shell.powershell import as_posix
from toprope.facts.effects.text import UNKNOWN, derived, is_known, joined, marked

_INLINE = ("-c", "-e", "-E", "-p", "-r", "--eval", "--print")


def _source(call: Invocation, name: str) -> str:
    """A script's text, as far as the session shows it."""
    if name in ("-", "/dev/stdin") or name.startswith("/dev/fd/"):
        return call.read(name)
    call.add("execute", name.rpartition("/")[2], "program")
    return marked(call.analysis.content(call.analysis.locate(call.place, name)), [("script", name)])


def _note_loading(call: Invocation, name: str) -> None:
    """The project's own `.env` is there to be loaded. Other secrets may be someone else's, or production's."""
    analysis = call.analysis
    known = paths.known_for(analysis.locate(call.place, name), analysis.project, analysis.home)
    if "secret" in known and "settings" not in known:
        analysis.touch(call.place, "read", name, {"loaded"})


def _by_name(call: Invocation, argv: list[str]) -> str:
    """A script that cannot be read is still known by its name and arguments: `manage.py flush`."""
    return invoke(call.shell.child(), [argv[0].rpartition("/")[2], *argv[1:]], call.stdin)


@handles("sh", "source")
def _shell(call: Invocation) -> str:
    argv = [re.sub(r"^\+(?=[a-z]+$)", "-", word) if word[:1] == "+" else word for word in call.arguments.argv]
    options = split(argv, call.program.valued, most=0)
    words, sourced = options.onward(0), call.program.name == "source"
    if options.has("-n", "--version"):
        return UNKNOWN
    shell = call.shell if sourced else call.shell.child()
    if options.has("-c", "--command") and words:
        shell.set_arguments(words[2:])
        shell.variables["0"] = joined(words[1:2])
        return follow_script(shell, words[0], call.stdin)
    if not (words or call.stdin or sourced or options.has("--help")):
        call.await_input()
        return UNKNOWN
    if not words or options.has("-s"):
        call.add("execute", call.name, "program", () if call.stdin and is_known(call.stdin) else {"interactive"})
        shell.set_arguments(words)
        return follow_script(shell, call.stdin)
    source = _source(call, words[0])
    if sourced:
        _note_loading(call, words[0])
    if source == UNKNOWN:
        call.analysis.check_origin(call.place, source)
        return "" if sourced or words[0].rpartition("/")[2] in headings() else _by_name(call, words)
    shell.set_arguments(words[1:])
    shell.variables["0"] = shell.variables["BASH_SOURCE"] = words[0]
    return follow_script(shell, source, call.stdin)


@handles("python", "node", "perl", "ruby", "php")
def _interpreter(call: Invocation) -> str:
    argv = call.arguments.argv
    if call.name in ("deno", "bun") and argv[:1] not in (["eval"], ["-e"]):
        return invoke(call.shell, ["npm", *argv], call.stdin, alias=True)
    argv = ["-e", *argv[1:]] if argv[:1] == ["eval"] else argv
    cut = argv.index("-m") + 2 if "-m" in argv else len(argv)
    options = split(argv[:cut], call.program.valued, most=0)
    words, inline = options.onward(0), options.values(*_INLINE)
    if call.program.name == "python" and (module := options.values("-m")):
        name = "toprope" if module[0].startswith("toprope.") else module[0]
        return invoke(call.shell, [name, *argv[cut:]], call.stdin)
    if call.program.name in ("node", "php") and not (words and inline == [""]):
        inline = [text for text in inline if call.program.name == "php" or text not in options.values("-r")]
    if call.program.name in ("python", "node") and options.has("-i") and (inline or words) and not call.stdin:
        call.await_input()
    if inline:
        call.add("execute", call.name, "program")
        edits = call.program.name in ("perl", "ruby") and options.has("-i")
        files = words if edits or options.has("-n", "-p") else []
        for name in files if edits else ():
            call.write(name, UNKNOWN, append=True)
        printed = code.follow(call, joined(inline, "\n"), words)
        return derived(UNKNOWN, printed, call.stdin, *([] if edits else map(call.read, files)))
    if words in ([], ["-"]) and not call.stdin:
        if set(argv) <= {"-", "-i", "-q", "-u", "-a", "--interactive"}:
            call.await_input()
        return follow_rows(call)
    words = argv[options.positions[0] :] if words else ["-"]
    source = _source(call, words[0])
    printed = code.follow(call, source, words[1:])
    if words[0] == "-":
        call.add("execute", call.name, "program")
    return derived(UNKNOWN, printed) if is_known(source[:9]) or words[0] == "-" else _by_name(call, words)


@handles("awk")
def _awk(call: Invocation) -> str:
    operands = call.arguments.operands
    script, files = joined(operands[:1]), operands[not call.arguments.has("-f") :]
    if "system" in script or "|" in script:
        code.follow(call, script, [])
    for name in files if "inplace" in call.arguments.values("-i") else ():
        call.write(name, UNKNOWN, append=True)
    content = joined(map(call.read, files or ["-"]))
    only_names = call.arguments.values("-F") == ["="] and "$2" not in script and "$0" not in script
    return UNKNOWN if only_names else derived(UNKNOWN, content)


@handles("pwsh")
def _powershell(call: Invocation) -> str:
    argv = call.arguments.argv
    for index, word in enumerate(argv):
        rest = joined(argv[index + 1 :], " ")
        if re.fullmatch(r"(?i)-e(?:c|nc\w*)?", word):
            call.add("execute", "encoded text", "program", {"obfuscated"})
            digits = re.sub(r"[^A-Za-z0-9+/]", "", rest)
            rest = base64.b64decode(digits[: len(digits) // 4 * 4]).decode("utf-16-le", "replace")
        elif not re.fullmatch(r"(?i)[-/]c(?:ommand)?|/k", word):
            continue
        return follow_script(call.shell.child(), as_posix(rest))
    if not (call.arguments.operands or call.stdin or call.arguments.has("-v", "-Version", "--version")):
        call.await_input()
    return follow_script(call.shell.child(), as_posix(joined(call.arguments.operands, " ") or call.stdin))
