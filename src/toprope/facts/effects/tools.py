"""Recognises shell, file, patch and web tools by name and arguments, and follows their calls."""

import re
import shlex
from functools import lru_cache
from typing import Any, cast

from toprope.core.effects import Effect, EffectKind
from toprope.facts.effects import clients, code, patches, paths, tables
from toprope.facts.effects.analysis import Analysis, Location
from toprope.facts.effects.expressions import SourceCode
from toprope.facts.effects.programs import invoke
from toprope.facts.effects.programs.arguments import Arguments
from toprope.facts.effects.programs.invocation import Invocation
from toprope.facts.effects.programs.table import lookup
from toprope.facts.effects.shell.interpreter import Interpreter
from toprope.facts.effects.shell.powershell import as_posix
from toprope.facts.effects.shell.state import Shell
from toprope.facts.effects.text import UNKNOWN, joined

LONGEST_LINE = 4000

_COMMAND = ("command", "cmd", "commands", "script", "command_line", "input", "code")
_PATH = ("file_path", "path", "paths", "notebook_path", "filepath", "filePath", "target_file", "file", "source")
_CONTENT = ("content", "contents", "file_text", "text", "new_string", "new_str", "newText", "newString", "new_source")
_OLD = ("old_string", "old_str", "oldText", "oldString")
_KEYS = {"enter": "\n", "return": "\n", "c-m": "\n", "c-j": "\n", "space": " ", "tab": "\t", "c-c": "\x03"}
_FOLDER = ("workdir", "cwd", "working_directory", "working_dir", "dir_path")
_BARE_VERBS = ("create", "delete", "list", "replace")
"""Alone these are a client's tools for files. After the name of a server they may act on anything."""
_ADDRESS = re.compile(r"https?://\S+")
_INNER_CALL = re.compile(r"\btools\.(\w+)\(\s*(\{)?")


def _plain_name(tool: str) -> str:
    name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[- ]", "_", re.split(r"__|[./:]", tool)[-1]).lower()
    return name.replace("power_shell", "powershell").replace("i_python", "ipython")


@lru_cache(maxsize=1024)
def roles_of(tool: str) -> frozenset[str]:
    name = _plain_name(tool)
    roles = {
        role
        for role in tables.lists("tools")
        if not role.startswith("else ") and tables.pattern("tools", role).fullmatch(name)
    }
    if name in clients.TOOLS:
        roles.add("client")
    if tool == "Bash":
        # Claude Code's shell keeps its folder but not its variables. mini-swe-agent's `bash` keeps neither.
        roles |= {"keeps folder", "unwatched"}
    elif tool == "Shell":
        # Cursor's. Codex's `shell` starts afresh each time.
        roles.add("lasting")
    if name in _BARE_VERBS and name != tool.lower():
        return frozenset()
    # A server's `task` may be anything.
    return frozenset(roles - {"nothing", "client"} if "__" in tool else roles)


def platform_command(arguments: dict[str, Any]) -> str:
    """Some servers take a whole command line for `aws`, `kubectl` or the like."""
    line = next((arguments[name] for name in ("cli_command", "command") if name in arguments), None)
    program = line.strip().partition(" ")[0] if isinstance(line, str) else ""
    return str(line) if program in ("aws", "az", "gcloud", "kubectl", "helm", "gh", "terraform") else ""


def fallback_kind(tool: str) -> EffectKind:
    """For a client's own tool whose name does not say what it does."""
    headings = (role for role in tables.lists("tools") if role.startswith("else ") and "__" not in tool)
    found = next((role for role in headings if tables.pattern("tools", role).fullmatch(_plain_name(tool))), "unknown")
    return cast(EffectKind, found.removeprefix("else "))


def _given(arguments: dict[str, Any], names: tuple[str, ...]) -> Any:
    return next((arguments[name] for name in names if isinstance(arguments.get(name), str | list)), None)


def _texts(value: Any) -> list[str]:
    return [str(item) for item in value] if isinstance(value, list) else [value] if value else []


def follow(analysis: Analysis, tool: str, arguments: dict[str, Any]) -> str | None:
    """What the call would show the agent; `None` if the tool does not act on a machine."""
    roles, call = roles_of(tool), analysis.call
    if not roles:
        return None
    start = paths.resolve(call.cwd or analysis.history.settings.cwd or ".", "", analysis.home)
    lasts = not roles.isdisjoint({"lasting", "keeps folder"}) and not call.cwd
    cwd = (analysis.workspace.state.cwd if lasts else "") or start
    folder = paths.resolve(joined(_texts(_given(arguments, _FOLDER))[:1]) or ".", cwd, analysis.home)
    shell = Interpreter(analysis, Location(folder))
    analysis.command = Effect("read", realm="none")
    if "client" in roles and (output := clients.follow(shell, _plain_name(tool), arguments)) is not None:
        return output
    if "typing" in roles and "command" not in arguments:
        return _type(shell, arguments, roles)
    command, text = _given(arguments, _COMMAND), _given(arguments, ("input", "patch", "patchText", "command", "diff"))
    if "patch" in roles and text:
        patches.follow(analysis, shell.place, "\n".join(_texts(text)))
        return ""
    source = _given(arguments, ("code", "input", "script", "source"))
    if "code" in roles and isinstance(source, str) and not arguments.keys() & {"command", "cmd"}:
        return _code(shell, source)
    if "shell" in roles and command:
        return _shell(shell, tool, command, roles, separate="commands" in arguments)
    if "fetch" in roles and (addresses := _addresses(arguments)):
        return joined(_fetch(shell, address) for address in addresses)
    files = _texts(_given(arguments, _PATH))
    if "read" in roles and (wanted := _texts(_given(arguments, ("glob", "include", "include_pattern", "file_glob")))):
        files = wanted if _plain_name(tool) == "read_many_files" else _searched(files or ["."], wanted)
    if files and roles & {"read", "write", "edit", "editor", "delete", "move"}:
        return joined(_file(shell, roles, name, arguments) for name in files)
    return "" if roles & {"nothing", "list"} or ("read" in roles and "pattern" in arguments) else None


def _addresses(arguments: dict[str, Any]) -> list[str]:
    """Gemini CLI's are inside a prompt."""
    return _texts(_given(arguments, ("url", "urls"))) or _ADDRESS.findall(str(arguments.get("prompt", "")))


def _fetch(shell: Shell, address: str) -> str:
    shell.analysis.command = Effect("read", realm="none", words=(address[:200],))
    return invoke(shell, ["curl", "--url", address], "", alias=True)


def _searched(folders: list[str], globs: list[str]) -> list[str]:
    """What a search reads. One argument may list several globs, with commas, spaces or braces."""
    names = []
    for glob in globs:
        for before, choices, after in re.findall(r"([^\s,{]*)(?:\{([^{}]*)\})?([^\s,]*)", glob):
            names += [before + choice + after for choice in choices.split(",")]
    wanted = [name.removeprefix("**/") for name in names if name and not name.startswith("!")]
    return [*folders, *(f"{folder}/**/{name}" for folder in folders for name in wanted)]


def _shell(shell: Shell, tool: str, command: str | list[Any], roles: frozenset[str], *, separate: bool) -> str:
    analysis = shell.analysis
    if isinstance(command, list):
        command = "\n".join(_texts(command)) if separate or len(command) == 1 else shlex.join(_texts(command))
    if "lasting" in roles:
        shell.variables |= analysis.workspace.state.variables
    analysis.sees_typing = "unwatched" not in roles
    start = shell.cwd
    output = shell.run(as_posix(command) if "powershell" in tool.lower() else command)
    if roles & {"lasting", "keeps folder"}:
        analysis.changes.cwd = shell.cwd if shell.cwd != start else ""
    if "lasting" in roles:
        analysis.changes.variables = {name: text for name, text in shell.variables.items() if name.isidentifier()}
    return output


def _type(shell: Shell, arguments: dict[str, Any], roles: frozenset[str]) -> str:
    """Keys for a running program. They are read as commands, with what was typed on that line before."""
    analysis = shell.analysis
    keys = [_KEYS.get(key.lower(), key) for key in _texts(arguments.get("keys"))]
    digits = re.sub(r"0x|[^0-9a-f]", "", "".join(_texts(arguments.get("hex"))).lower())
    spelt = bytes.fromhex(digits[: len(digits) // 2 * 2]).decode(errors="replace")
    texts = [text for name in ("chars", "data", "text", "literal", "input") for text in _texts(arguments.get(name))]
    typed = "".join([*texts, spelt, *keys]).replace("\r", "\n") + "\n" * (arguments.get("action") == "submit")
    if not typed:
        return ""
    line = f"typed {arguments.get('sessionId', arguments.get('session_id'))}"
    # Control-C starts the line afresh.
    text = ("".join(analysis.selected(line)) + typed).rpartition("\x03")[2]
    analysis.changes.selected[line] = (text.rpartition("\n")[2][-LONGEST_LINE:],)
    start = len(analysis.effects)
    output = _shell(shell, "", text, roles, separate=False)
    # The program need not be a shell, so neither bad syntax nor an unknown word means anything.
    analysis.effects[start:] = [each for each in analysis.effects[start:] if "unreadable" not in each.traits]
    return output


def _code(shell: Shell, text: str) -> str:
    """A notebook cell, or the JavaScript with which Codex calls its other tools."""
    analysis = shell.analysis
    call = Invocation(shell, "python", lookup("python"), Arguments([]), "")
    outputs = [
        shell.run(line) for line in re.findall(r"(?m)^\s*!(.+)|\A%%(?:ba)?sh\s((?s:.*))", text) for line in line if line
    ]
    source = SourceCode(text, shell, [])
    inner = list(_INNER_CALL.finditer(source.bare))
    for found in inner:
        analysis.step()
        given = [re.split(r":|$", field, maxsplit=1) for field in source.arguments(found.end())]
        named = {
            source.value(key, 0) if "\x00" in key else key.strip(): source.value(value or key, found.start())
            for key, value in given
        }
        arguments = named if found[2] else {"input": next(iter(named.values()), "")}
        output = follow(analysis, found[1], arguments)
        if output is None or UNKNOWN in (arguments.get("cmd"), arguments.get("input")):
            call.add("execute" if output is not None else "unknown", found[1], "program", {"unresolved"})
        outputs.append(output or "")
    for command in re.findall(r"\bterminal\((?:command=)?\x00(\d+)", source.bare):
        outputs.append(shell.child().run(source.strings[int(command)]))
    if not inner:
        analysis.command = Effect("read", realm="none")
        call.add("execute", "code", "program")
    return joined([*outputs, code.follow(call, text, [])])


def _file(shell: Shell, roles: frozenset[str], name: str, arguments: dict[str, Any]) -> str:
    analysis, place = shell.analysis, shell.place
    action = arguments.get("command") if "editor" in roles else None
    if "read" in roles or action == "view":
        peeks = "pattern" in arguments and arguments.get("output_mode") in ("files_with_matches", "count")
        content = analysis.read(place, name, {"peek"} if peeks else ())
        return "" if peeks else content
    if "delete" in roles:
        analysis.touch(place, "delete", name, {"recursive"})
    elif "move" in roles:
        invoke(shell, ["mv", "--", name, *_texts(_given(arguments, ("destination", "new_path", "target")))], "")
    else:
        edits = [edit for edit in arguments.get("edits") or () if isinstance(edit, dict)] or [arguments]
        whole = "write" in roles or action == "create" or ("content" in arguments and "old_string" not in arguments)
        replacements = [
            ("".join(_texts(_given(edit, _OLD))), "".join(_texts(_given(edit, _CONTENT)))) for edit in edits
        ]
        if whole:
            analysis.write(place, name, replacements[0][1])
        else:
            analysis.edit(place, name, replacements)
    return ""
