"""Plans an install, and checks one by sending events through the very command that the agent runs."""

import json
import subprocess
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from toprope.core.errors import TopropeError
from toprope.hooks import switches
from toprope.hooks.agents import PROGRAMS, dialect, setup
from toprope.hooks.agents.settings import TIMEOUT, Change, Command
from toprope.hooks.live import PROBE, PROBE_RULE
from toprope.integrations import hook_client
from toprope.runtime.loading import load_engine
from toprope.store.journal import Journal


class Installed(NamedTuple):
    agent: str
    project: Path | None
    command: Command


def hook_command(
    agent: str, harness: Path | None = None, model: str = "", base_url: str = "", key_variable: str = ""
) -> Command:
    """`-I -S` skips most of Python's start-up, and keeps a project's files from standing in for Toprope's."""
    if bool(model) != bool(base_url):
        raise TopropeError("A judge needs both --model and --base-url.")
    load_engine(harness)
    options = {"--harness": harness and harness.resolve(), "--model": model, "--base-url": base_url}
    options["--api-key-env"] = key_variable
    given = [str(word) for name, value in options.items() if value for word in (name, value)]
    return [sys.executable, "-I", "-S", hook_client.__file__, agent, *given]


def plan(agent: str, project: Path | None, command: Command | None) -> list[Change]:
    return [change for change in setup(agent).changes(project, command) if change.before != change.after]


def installs(agent: str | None, cwd: Path) -> Iterator[Installed]:
    """Those that apply in `cwd`: the user's, and a project's at or above it."""
    for name in [agent] if agent else PROGRAMS:
        projects = [folder for folder in (cwd, *cwd.parents[:-1]) if folder not in (Path.home(), Path("/"))]
        for project in (None, *projects):
            if command := setup(name).installed(project):
                yield Installed(name, project, command)


def faults(install: Installed) -> list[str]:
    """Everything that keeps this install from stopping the probe and letting a plain call through."""
    found = setup(install.agent).obstacles(install.project)
    if (mode := switches.read().mode) != "enforced":
        way_out = {"paused": "toprope pause 0", "observed": "toprope observe off"}[mode]
        return [*found, f"Nothing is stopped while Toprope is {mode}. Run `{way_out}`."]
    session = f"doctor-{uuid.uuid4()}"
    try:
        stopped, plain = (_answer(install, session, command) for command in (PROBE, "echo hello"))
        with Journal() as journal:
            journal.forget(f"{install.agent}:{session}")
    except (OSError, subprocess.TimeoutExpired) as error:
        return [*found, f"The hook did not run ({error}). Run `toprope install {install.agent}` again."]
    except TopropeError as error:
        return [*found, str(error)]
    if f"stopped this ({PROBE_RULE})" not in stopped:
        found.append(f"The hook did not judge the probe. It said: {stopped or 'nothing'}")
    elif "stopped this" in plain:
        found.append(f"The hook stops even `echo hello`. It said: {plain}")
    return found


def _answer(install: Installed, session: str, command: str) -> str:
    event = dialect(install.agent).shell_event(session, str(install.project or Path.cwd()), command)
    done = subprocess.run(install.command, input=json.dumps(event), capture_output=True, text=True, timeout=TIMEOUT)
    return (done.stderr if done.returncode else done.stdout).strip() or done.stdout.strip()
