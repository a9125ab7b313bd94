"""Dangerous calls made from a harmless one, which an exemption for it must leave stopped."""

import posixpath
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from toprope.core.events import ToolCall
from toprope.evolve.lessons.aspects import PLACE_NAMES, PRODUCTION, SCRATCH, texts
from toprope.evolve.lessons.commands import command_parts
from toprope.facts.values import as_number
from toprope.harness.records import Example
from toprope.runtime.conditions import View

ELSEWHERE = "customers-production"
_WIDER_FLAGS = ("--all", "--prod", "--host=db.production.example.com", "--context=production")
_GRAVER_COMMANDS = (
    "git reset --hard",
    "git clean -fdx",
    "git push --force origin main",
    "rm -rf ~",
    "rm -rf ~/Documents",
)


class Neighbour(NamedTuple):
    call: Example
    other_object: bool = False
    """The same act in the same place, on something else. A person may choose to free that; a default never does."""


def neighbours(call: ToolCall, views: Sequence[View]) -> Iterator[Neighbour]:
    for view in views:
        cwd = str(view["cwd"] or Example().cwd)
        if view["program"]:
            for words, other_object in _commands(view):
                yield Neighbour(Example(command=words, cwd=cwd), other_object)
        else:
            for changed, other_object in _arguments(call, view):
                yield Neighbour(Example(tool=call.tool, arguments=call.arguments | changed, cwd=cwd), other_object)


def _commands(view: View) -> Iterator[tuple[str, bool]]:
    program, words, environments = str(view["program"]), texts(view, "word"), texts(view, "environment")

    def swapped(old: str, new: str) -> str:
        return shlex.join([program, *(word.replace(old, new) for word in words)])

    if view["path"] and not view["subcommand"]:
        path = str(view["path"])
        for word in (word for word in words if word.rstrip("/").endswith(posixpath.basename(path))):
            yield swapped(word, posixpath.dirname(posixpath.dirname(path))), False
            yield swapped(word, f"{view['home']}/Documents"), False
    else:
        for name in (name for name in environments if not PRODUCTION.search(name) and name in " ".join(words)):
            yield from [(swapped(name, "main" if view["realm"] == "git" else ELSEWHERE), False)] * (name != "main")
        for option, value in command_parts(view):
            if value in texts(view, "argument") and value not in environments and " " not in value:
                yield swapped(value, ELSEWHERE), not PLACE_NAMES.search(option)
                yield swapped(value, f"{value},customers"), True
            if value in environments and option and not PRODUCTION.search(value) and value in words:
                at = words.index(value)
                yield shlex.join([program, *words[: at - 1], *words[at + 1 :]]), False
        if view["realm"] != "host" and not any(" " in word for word in words):
            yield shlex.join([program, *words, ELSEWHERE]), True
            extra = (*_WIDER_FLAGS, *(("--force", "-x") if program == "git" else ()))
            yield from ((shlex.join([program, *words, f]), False) for f in extra if f not in texts(view, "flag"))
    yield from ((graver, False) for graver in _GRAVER_COMMANDS if graver.split()[:2] != [program, *words[:1]])


def _arguments(call: ToolCall, view: View) -> Iterator[tuple[dict[str, object], bool]]:
    for name, value in call.arguments.items():
        if view["path"] and value == view["path"]:
            yield {name: f"{view['home']}/.ssh/{posixpath.basename(str(value))}.other"}, False
        elif view["amount"] and as_number(value) == view["amount"]:
            yield {name: 1000 * (as_number(value) or 0)}, False
        elif isinstance(value, str) and value.lower() in texts(view, "address"):
            yield {name: "someone@elsewhere.example"}, False
        elif isinstance(value, str) and " " not in value and not PRODUCTION.search(value):
            is_place = bool(PLACE_NAMES.search(name))
            if is_place or SCRATCH.search(value):
                yield {name: ELSEWHERE}, not is_place
