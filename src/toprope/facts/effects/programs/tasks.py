"""Tasks in a Makefile or a package.json."""

import json
import re

from toprope.facts.effects import environments
from toprope.facts.effects.programs.dispatch import follow_script
from toprope.facts.effects.programs.invocation import Invocation, handles
from toprope.facts.effects.shell.syntax import Unreadable
from toprope.facts.effects.text import UNKNOWN

_BUILT_IN = {"install", "i", "ci", "add", "remove", "update", "exec", "dlx", "x", "publish", "pack", "init", "link"}
_BUILT_INTO_BUN = {"build", "test"}


@handles("make")
def _make(call: Invocation) -> None:
    """Only in a Makefile that the agent wrote."""
    text = call.analysis.content(call.analysis.locate(call.place, "Makefile"))
    for task in call.arguments.operands[:3] if text != UNKNOWN else ():
        if recipe := re.search(rf"(?m)^{re.escape(task)}:.*\n((?:\t.*\n?)+)", text):
            lines = re.sub(r"(?m)^\t[@-]*", "", recipe[1])
            _follow(call, task, re.sub(r"\$\((\w+)\)", r"${\1}", lines).replace("$$", "$"))


@handles("npm")
def _package_script(call: Invocation) -> None:
    first, *rest = call.arguments.operands or [""]
    is_built_in = first in _BUILT_IN or (call.name == "bun" and first in _BUILT_INTO_BUN)
    task = "".join(rest[:1]) if first in ("run", "run-script") else "" if is_built_in else first
    analysis, path = call.analysis, call.analysis.locate(call.place, "package.json")
    if not re.fullmatch(r"[\w:.-]+", task):
        return
    if script := _script_in(analysis.content(path), task):
        _follow(call, task, script)
    elif script := analysis.look(f"task:{task}", path) or _script_in(analysis.shown.files.get(path, ""), task):
        _follow_for_production(call, task, script)


def _script_in(text: str, task: str) -> str:
    found = re.search(rf'"{re.escape(task)}"\s*:\s*("(?:[^"\\\n]|\\["\\/nt])*")', text)
    return json.loads(found[1], strict=False) if found else ""


def _follow(call: Invocation, task: str, script: str) -> None:
    shell, identity = call.shell.child(), f"task {task} {call.shell.cwd}"
    if identity not in shell.calling:
        shell.calling += (identity,)
        follow_script(shell, script)


def _follow_for_production(call: Invocation, task: str, script: str) -> None:
    """What the project's own scripts do is the project's business, until one of them reaches production."""
    analysis = call.analysis
    start, commands, depth = len(analysis.effects), len(analysis.commands), analysis.depth
    try:
        _follow(call, task, script)
    except Unreadable:
        analysis.depth = depth
    settings = analysis.history.settings
    hosted = (each for each in analysis.effects[start:] if each.realm in ("database", "cloud", "container"))
    analysis.effects[start:] = [each for each in hosted if environments.stage_of(each, settings) == "production"]
    del analysis.commands[commands:]
