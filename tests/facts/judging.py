"""Short ways to ask the seed."""

from functools import cache

from tests.building import call
from toprope.core.events import UserMessage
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
