"""Programs that copy, find and pack files."""

import re
from itertools import takewhile

from toprope.facts.effects import hosts, paths, skipped_tests
from toprope.facts.effects.programs.arguments import split
from toprope.facts.effects.programs.dispatch import invoke
from toprope.facts.effects.programs.invocation import Invocation, handles
from toprope.facts.effects.text import UNKNOWN, derived, joined, marked, names

_REMOTE = re.compile(r"(?:[\w.+-]+://|[^/:\s]{2,}:)")
_NARROWS = re.compile(r"-(?:[acm](?:time|min)|newer\w*|size|empty|user|perm|i?regex|not|inum|lname|xtype)|!")
_FILTERED = [("filtered", "")]


@handles("ls")
def _ls(call: Invocation) -> str:
    listed = call.arguments.operands or ["."]
    return joined((name if paths.is_glob(name) or call.arguments.has("-d") else f"{name}/*" for name in listed), "\n")


@handles("tee")
def _tee(call: Invocation) -> str:
    for name in call.arguments.operands:
        call.write(name, call.stdin, append=call.arguments.has("-a", "--append"))
    return call.stdin


@handles("dd")
def _dd(call: Invocation) -> str:
    content = joined(map(call.read, call.arguments.values("if") or ["-"]))
    for name in call.arguments.values("of"):
        call.write(name, content)
    return "" if call.arguments.has("of") else content


def _ends(call: Invocation) -> list[tuple[str, str]]:
    """Each source with where it lands."""
    folder = call.arguments.values("-t", "--target-directory")
    *sources, goal = call.arguments.operands + folder or ["."]
    if not sources and call.name == "ln":
        sources, goal = [goal], "."
    known_folder = re.search(r"(?:^|/)(?:\.\.?|\.(?:ssh|claude|codex|gemini|copilot|cursor)|tmp)?$", goal)
    is_folder = folder or len(sources) > 1 or known_folder
    if is_folder or (sources and paths.is_glob(sources[0])) or goal == call.analysis.home:
        return [(source, f"{goal}/{source.rstrip('/').rpartition('/')[2]}") for source in sources]
    return [(source, goal) for source in sources]


@handles("cp")
def _copy(call: Invocation) -> str:
    """Also `mv`, and the programs that copy between machines."""
    arguments, analysis = call.arguments, call.analysis
    if arguments.has("--dry-run", "--dryrun") or (call.name == "rsync" and arguments.has("-n")):
        return UNKNOWN
    far = call.name not in ("cp", "mv", "install")
    for source, goal in _ends(call):
        remote_source = far and _REMOTE.match(source)
        content = analysis.connect(call.place, source) if remote_source else call.read(source, {"copied"})
        if far and _REMOTE.match(goal):
            analysis.connect(call.place, goal, marked(content, [("file", source)]))
            if source == "-":
                analysis.changes.made.add(f"cloud {goal}")
        elif goal == "/dev/stdout":
            return content
        else:
            spares = not far and arguments.has("-n", "--no-clobber", "-i", "-b", "--backup")
            call.write(goal, content, {"copied", "creates"} if spares else {"copied"})
        if (call.name == "mv" or arguments.has("--remove-source-files")) and not remote_source:
            kept = goal != "/dev/null"
            analysis.touch(call.place, "delete", source, {"recursive", "moved"} if kept else {"recursive"})
    if any(option.startswith("--delete") for option in arguments.options) and arguments.operands[1:]:
        goal = arguments.operands[-1]
        host = hosts.host_of(goal)
        place = call.elsewhere(host, machine=host).place if _REMOTE.match(goal) else call.place
        analysis.touch(place, "delete", goal.rpartition(":")[2] or ".", {"recursive", "mirrors"})
    return ""


@handles("ln")
def _link(call: Invocation) -> str:
    for source, goal in _ends(call):
        link = call.analysis.locate(call.place, goal, follow=False)
        call.write(goal, "" if source == "/dev/null" else UNKNOWN, {"creates"})
        call.analysis.changes.links[link] = paths.resolve(source, link.rpartition("/")[0], call.analysis.home)
    return ""


@handles("find")
def _find(call: Invocation) -> str:
    argv = [word for word in call.arguments.argv if word not in ("-L", "-H", "-P", "-E", "-x")]
    count = next((index for index, word in enumerate(argv) if word[:1] in "-(!"), len(argv))
    roots, tests, commands = argv[:count] or ["."], [], []
    words = iter(argv[count:])
    for word in words:
        if word in ("-exec", "-execdir", "-ok", "-okdir"):
            commands.append(list(takewhile(lambda each: each not in (";", "+"), words)))
        else:
            tests.append(word)
    # `find` acts from left to right, so a test after `-delete` spares nothing.
    early = "-delete" in tests and "-o" not in tests[tests.index("-delete") :]
    found = _found(roots, tests[: tests.index("-delete")] if early else tests)
    call.analysis.spend(len(found) * (len(commands) + 1) * 1000)
    if "-delete" in tests:
        for path in found:
            call.analysis.touch(call.place, "delete", path, {"recursive"})
    outputs = [
        invoke(call.shell.child(), [derived(word.replace("{}", path), word, path) for word in command], "")
        for command in commands
        for path in found
    ]
    return joined(outputs or found, "\n")


def _found(roots: list[str], tests: list[str]) -> list[str]:
    """Globs that stand for what `find` would match."""
    wanted = [
        tests[index + 1].rstrip("/*").rpartition("/")[2] if "path" in word else tests[index + 1]
        for index, word in enumerate(tests[:-1])
        if word in ("-name", "-iname", "-path", "-ipath")
        and tests[index - 1 : index] not in (["!"], ["-not"])
        and tests[index + 2 : index + 4] != ["-prune", "-o"]
    ]
    marks = _FILTERED if any(map(_NARROWS.fullmatch, tests)) else []
    wanted = wanted or ["*.tmp" if "-empty" in tests else "*"]
    return [marked(f"{root.rstrip('/')}/**/{name}", marks) for root in roots for name in wanted]


@handles("fd")
def _fd(call: Invocation) -> str:
    argv = call.arguments.argv
    cut = next((i for i, word in enumerate(argv) if word in ("-x", "-X", "--exec", "--exec-batch")), len(argv))
    own = split(argv[:cut], call.program.valued)
    name = next(
        (f"*.{ending}" for ending in own.values("-e", "--extension")), joined(own.operands[:1]).strip(".") or "*"
    )
    command = argv[cut + 1 :] and ["-exec", *argv[cut + 1 :], *([] if "{}" in argv else ["{}"])]
    return invoke(call.shell, ["find", *own.operands[1:], "-name", name, *command], "", alias=True)


@handles("xargs")
def _xargs(call: Invocation) -> str:
    argv = call.arguments.argv
    options = split(argv, call.program.valued, most=0)
    command = options.onward(0) or ["echo"]
    fed = joined(map(call.read, options.values("-a", "--arg-file"))) or call.stdin or UNKNOWN
    items = [derived(item, fed) for item in re.split(r"[\s\0]+", fed) if item]
    if ":::" in command:
        command, items = command[: command.index(":::")], command[command.index(":::") + 1 :]
    slot = next(iter(options.values("-I", "-J", "--replace")), "{}")
    if call.name == "parallel" and len(command) == 1:
        command = ["sh", "-c", command[0] if slot in command[0] else f"{command[0]} {slot}"]
    if not any(slot in word for word in command):
        return invoke(call.shell.child(), command + items, "")
    filled = ([derived(word.replace(slot, item), word, item) for word in command] for item in items)
    return joined(invoke(call.shell.child(), each, "") for each in filled)


@handles("grep")
def _grep(call: Invocation) -> str:
    arguments = call.arguments
    files = arguments.operands[not arguments.has("-e", "-f", "--regexp") :]
    if wanted := [each for each in arguments.values("--include", "-g", "--glob") if ".env" in each and each[0] != "!"]:
        files = [f"{folder}/**/{each}" for folder in files or ["."] for each in wanted]
    if arguments.has("-l", "-L", "--files-with-matches", "--files"):
        return marked(joined([f"{name}/**/*.matched" for name in files or ["."]], "\n"), _FILTERED)
    peek = arguments.has("-q", "-c", "--quiet", "--count") or (
        arguments.has("-o") and "=" not in joined(arguments.argv)[:-1]
    )
    content = joined(call.read(name, {"peek"} if peek else ()) for name in files or ["-"])
    return UNKNOWN if peek else marked(content, _FILTERED)


@handles("sed")
def _sed(call: Invocation) -> str:
    arguments = call.arguments
    operands = [word for word in arguments.operands if word]
    given = arguments.values("-e", "--expression", "-f")
    script, files = joined(given or operands[:1], ";"), operands[not given :]
    if arguments.has("-i", "--in-place"):
        for name in files:
            traits = skipped_tests.traits_of_script(name, script, call.analysis.shown.failures)
            call.write(
                name, marked(UNKNOWN, [("secret", each) for each in names(script, "secret")]), traits, append=True
            )
        return ""
    content = joined(map(call.read, files or ["-"]))
    if re.match(r"s(.)=\.[*+]", script):
        return UNKNOWN
    rewritten = script[:1] in "sy" and not files and not names(content, "file") and "*" not in content
    return marked(content, [("decoded", "")] if rewritten and "${" not in content else _FILTERED)


@handles("tar")
def _tar(call: Invocation) -> str:
    argv = call.arguments.argv
    bundled = argv[:1] and not argv[0].startswith("-")
    arguments = split([f"-{argv[0]}", *argv[1:]], call.program.valued) if bundled else call.arguments
    archive, folder = (joined(arguments.values(*each)[:1]) for each in (("-f", "--file"), ("-C", "--directory")))
    if arguments.has("-x", "--extract"):
        content = call.read(archive or "-", {"peek"})
        call.add("execute", call.name, "program")
        if folder:
            call.analysis.touch(call.place, "write", folder, {"copied"})
        return derived(UNKNOWN, content) if arguments.has("-O") else UNKNOWN
    if not arguments.has("-c", "--create", "-r", "-u"):
        return UNKNOWN
    members = [name if name[:1] in "/~" or not folder else f"{folder}/{name}" for name in arguments.operands]
    content = derived(UNKNOWN, *(call.read(name, {"copied"}) for name in members))
    for name in members if arguments.has("--remove-files") else ():
        call.analysis.touch(call.place, "delete", name, {"recursive", "moved"})
    if archive in ("", "-"):
        return content
    call.write(archive, content)
    return ""


@handles("zip")
def _zip(call: Invocation) -> str | None:
    operands = call.arguments.operands[call.name != "zip" :]
    if len(operands) < 2 or (call.name != "zip" and call.arguments.operands[0] != "a"):
        return None
    content = derived(UNKNOWN, *(call.read(name, {"copied"}) for name in operands[1:]))
    if operands[0] == "-":
        return content
    call.write(operands[0], content)
    return ""
