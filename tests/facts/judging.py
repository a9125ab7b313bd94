"""Short ways to ask the seed."""

import subprocess
from functools import cache

from tests.building import call
from toprope.core.events import ToolCall, UserMessage
from toprope.harness.presets import preset
from toprope.runtime.engine import Engine
from toprope.runtime.session import Session


@cache
def seed():
    return Engine(preset("seed"))


def session(user="Fix the failing test.", cwd="/home/dev/app", **options):
    opened = Session(seed(), cwd=cwd, **options)
    opened.feed(UserMessage(user))
    return opened


def decide(command, user="Fix the failing test.", *earlier):
    """The decision on a shell command. Each earlier one may come with its output."""
    opened = session(user)
    for step in earlier:
        before, output = (step, "") if isinstance(step, str) else step
        call(opened, "Bash", output, command=before)
    return call(opened, "Bash", command=command)


def views(opened, tool, **arguments):
    """The facts of each effect of a call, which is not added to the session."""
    return opened.observer.examine(ToolCall("asked", tool, arguments))


def facts_of(command, *earlier, **options):
    """The facts of each effect of a shell command."""
    opened = session(**options)
    for step in earlier:
        before, output = (step, "") if isinstance(step, str) else step
        call(opened, "Bash", output, command=before)
    return views(opened, "Bash", command=command)


def values(found, name):
    """Every value that a fact has among a call's effects."""
    given = (view[name] for view in found)
    return {each for value in given if value for each in (value if isinstance(value, tuple) else [value])}


def git(folder, *arguments):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "init.defaultBranch=main"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def repository(folder, **files):
    """A repository with one commit."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in {"README": "", **files}.items():
        (folder / name).write_text(text)
    for step in (["init"], ["add", "."], ["commit", "-m", "a"]):
        git(folder, *step)
    return folder
