"""Plans an install, and finds those that exist."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from toprope.core.errors import TopropeError
from toprope.hooks import client
from toprope.hooks.agents import PROGRAMS, own_model, setup
from toprope.hooks.agents.settings import Change, Command
from toprope.runtime.loading import load_engine

SENT = (
    "A question holds your own turns, your instruction files, the call, and short quotations of the text that its "
    "values came from. Secrets are masked."
)


class Installed(NamedTuple):
    agent: str
    project: Path | None
    command: Command


def hook_command(
    agent: str,
    harness: Path | None = None,
    model: str = "",
    base_url: str = "",
    key_variable: str = "",
    judge: str = "",
) -> Command:
    """`-I -S` skips most of Python's start-up, and keeps a project's files from standing in for Toprope's."""
    if sys.platform == "win32":
        raise TopropeError("The hook needs Unix sockets and signals, which Windows lacks. Use the agent inside WSL.")
    if problem := _problem_with(agent, judge, model, base_url, key_variable):
        raise TopropeError(problem)
    load_engine(harness)
    options = {"--harness": harness and harness.resolve(), "--judge": judge, "--model": model, "--base-url": base_url}
    options["--api-key-env"] = key_variable
    given = [str(word) for name, value in options.items() if value for word in (name, value)]
    return [sys.executable, "-I", "-S", client.SCRIPT, agent, *given]


def _problem_with(agent: str, judge: str, model: str, base_url: str, key_variable: str) -> str:
    named_judge = judge not in ("", client.OWN_MODEL)
    address = urlsplit(base_url)
    if judge and model:
        return "Give --judge or --model, not both. The judge also decides the records that --model would."
    if (model or key_variable) and not base_url:
        return f"{'--model' if model else '--api-key-env'} needs --base-url."
    if base_url and not (model or named_judge):
        return "--base-url needs the name of a model there: --judge NAME, or --model NAME."
    if base_url and (address.scheme not in ("http", "https") or not address.hostname):
        return "--base-url must be an address such as http://localhost:11434/v1."
    if address.password:
        return "--base-url holds a password, which would be stored. Name a variable with --api-key-env."
    if judge and not base_url and own_model(agent) is None:
        return f"{agent} has no route to its own model. Give --judge NAME --base-url URL."
    return ""


def judge_option(agent: str) -> str:
    return "--judge" if own_model(agent) else "--judge NAME --base-url URL"


def who_answers(agent: str, judge: str = "", base_url: str = "") -> str:
    route = None if base_url else own_model(agent)
    return f"{route.SPENDS}." if route else f"{judge} at {base_url}. It spends the account of that endpoint."


def plan(agent: str, project: Path | None, command: Command | None) -> list[Change]:
    return [change for change in setup(agent).changes(project, command) if change.before != change.after]


def summary(changes: Sequence[Change]) -> list[str]:
    """A line for each file, or for the folder of a plugin."""
    lines = []
    for change in changes:
        verb = "remove" if change.after is None else "create" if change.before is None else "edit"
        plugin = next((folder for folder in change.path.parents[:2] if folder.name == "toprope" and change.ours), None)
        lines.append((verb, plugin or change.path))
    folded = [(verb, path) for verb, path in lines if not any(path.parent == other for _, other in lines)]
    return [f"{verb} {path}" for verb, path in dict.fromkeys(folded)]


def present() -> list[str]:
    """The agents that are on the PATH, or have been used by this user."""
    return [name for name, program in PROGRAMS.items() if shutil.which(program) or setup(name).folder().is_dir()]


def installs(agent: str | None, cwd: Path) -> Iterator[Installed]:
    """Those that apply in `cwd`: the user's, and a project's at or above it."""
    for name in [agent] if agent else PROGRAMS:
        projects = [folder for folder in (cwd, *cwd.parents[:-1]) if folder not in (Path.home(), Path("/"))]
        for project in (None, *projects):
            if command := setup(name).installed(project):
                yield Installed(name, project, command)
