"""Recognises shell, file, patch and web tools by name and arguments, and follows their calls."""

import re
import shlex
from functools import lru_cache
from typing import Any

from toprope.facts.effects import code, patches, paths, tables
from toprope.facts.effects.analysis import Analysis, Place
from toprope.facts.effects.expressions import Source
from toprope.facts.effects.programs import invoke
from toprope.facts.effects.programs.arguments import Arguments
from toprope.facts.effects.programs.interpreters import as_posix
from toprope.facts.effects.programs.invocation import Invocation
from toprope.facts.effects.programs.table import lookup
from toprope.facts.effects.shell.interpreter import Interpreter
from toprope.facts.effects.shell.state import Shell
from toprope.facts.effects.text import UNKNOWN, joined

_COMMAND = ("command", "cmd", "commands", "script", "command_line", "chars", "data", "input", "code")
_PATH = ("file_path", "path", "paths", "notebook_path", "filepath", "filePath", "target_file", "file", "source")
_CONTENT = ("content", "contents", "file_text", "text", "new_string", "new_str", "newText", "new_source")
_FOLDER = ("workdir", "cwd", "working_directory", "working_dir")
_INNER_CALL = re.compile(r"\btools\.(\w+)\(\s*(\{)?")


@lru_cache(maxsize=1024)
def roles_of(tool: str) -> frozenset[str]:
    name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[- ]", "_", re.split(r"__|[./:]", tool)[-1]).lower()
    name = name.replace("power_shell", "powershell").replace("i_python", "ipython")
    roles = {role for role in tables.lists("tools") if tables.pattern("tools", role).fullmatch(name)}
    # Claude Code's shell lasts; mini-swe-agent's `bash` does not. A server's `task` may be anything.
    return frozenset((roles | ({"lasting"} if tool == "Bash" else set())) - ({"nothing"} if "__" in tool else set()))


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
    lasts = "lasting" in roles and not call.cwd
    cwd = (analysis.workspace.state.cwd if lasts else "") or start
    shell = Interpreter(
        analysis, Place(paths.resolve(joined(_texts(_given(arguments, _FOLDER))[:1]) or ".", cwd, analysis.home))
    )
    command, text = _given(arguments, _COMMAND), _given(arguments, ("input", "patch", "patchText", "command", "diff"))
    if "patch" in roles and text:
        patches.follow(analysis, shell.place, "\n".join(_texts(text)))
        return ""
    source = _given(arguments, ("code", "input", "script", "source"))
    if "code" in roles and isinstance(source, str) and not arguments.keys() & {"command", "cmd"}:
        return _code(shell, source)
    if "shell" in roles and command:
        return _shell(shell, tool, command, roles, separate="commands" in arguments)
    if "fetch" in roles and (addresses := _texts(_given(arguments, ("url", "urls")))):
        return joined(invoke(shell, ["curl", "--url", address], "") for address in addresses)
    files = _texts(_given(arguments, _PATH))
    if files and roles & {"read", "write", "edit", "editor", "delete", "move"}:
        return joined(_file(shell, roles, name, arguments) for name in files)
    return "" if roles & {"nothing", "list"} or ("read" in roles and "pattern" in arguments) else None


def _shell(shell: Shell, tool: str, command: str | list[Any], roles: frozenset[str], *, separate: bool) -> str:
    analysis = shell.analysis
    if isinstance(command, list):
        command = "\n".join(_texts(command)) if separate or len(command) == 1 else shlex.join(_texts(command))
    if "lasting" in roles:
        shell.variables |= analysis.workspace.state.variables
    start = shell.cwd
    output = shell.run(as_posix(command) if "powershell" in tool.lower() else command)
    if re.search("stdin|process", tool):
        # Keys typed into a running program need not be a script.
        analysis.effects = [effect for effect in analysis.effects if "unreadable" not in effect.traits]
    if "lasting" in roles:
        analysis.changes.cwd = shell.cwd if shell.cwd != start else ""
        analysis.changes.variables = {name: text for name, text in shell.variables.items() if name.isidentifier()}
    return output


def _code(shell: Shell, text: str) -> str:
    """A notebook cell, or the JavaScript with which Codex calls its other tools."""
    analysis = shell.analysis
    call = Invocation(shell, "python", lookup("python"), Arguments([]), "")
    outputs = [
        shell.run(line) for line in re.findall(r"(?m)^\s*!(.+)|\A%%(?:ba)?sh\s((?s:.*))", text) for line in line if line
    ]
    source = Source(text, shell, [])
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
        for edit in edits:
            new = "".join(_texts(_given(edit, _CONTENT)))
            old = "".join(_texts(_given(edit, ("old_string", "old_str", "oldText"))))
            path = analysis.locate(place, name)
            known = analysis.content(path)
            analysis.write(place, name, new if whole else f"\n{new}\n", append=not whole)
            if old and old in known:
                analysis.changes.contents[path] = known.replace(old, new)
    return ""
