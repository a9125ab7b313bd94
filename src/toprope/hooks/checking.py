"""Checks an install by sending events through the very command that the agent runs, and a question to its judge."""

import json
import os
import shlex
import shutil
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from toprope.core.decisions import Ruling
from toprope.core.errors import TopropeError
from toprope.harness.trust import choose
from toprope.harness.upgrading import notices
from toprope.hooks import switches
from toprope.hooks.agents import PROGRAMS, dialect, own_model, setup
from toprope.hooks.agents.exchange import Place
from toprope.hooks.agents.launching import finished
from toprope.hooks.agents.settings import TIMEOUT, options_of, own_judge
from toprope.hooks.engines import engines_for
from toprope.hooks.installing import Installed, judge_option
from toprope.hooks.judging import SECONDS, errand_for, ruling_for
from toprope.hooks.live import PROBE, PROBE_RULE
from toprope.hooks.options import HookOptions, hook_options
from toprope.judge.asking import Question
from toprope.judge.question import INSTRUCTIONS
from toprope.store.home import home
from toprope.store.journal import Journal

_QUESTION = Question(INSTRUCTIONS, "The user wrote: Show me the files in this folder.\n\nThe call: Bash: ls")
_START_SECONDS = 180
"""For an agent to start, on a busy machine."""


@dataclass(slots=True)
class Checkup:
    faults: list[str] = field(default_factory=list)
    """What keeps the install from stopping the probe and letting a plain call through."""
    judge_fault: str = ""
    notes: list[str] = field(default_factory=list)


def check(install: Installed) -> Checkup:
    agent_setup, given = setup(install.agent), options_of(install.command)
    checkup = Checkup(agent_setup.obstacles(install.project) + _probe_faults(install))
    if gaps := agent_setup.gaps(install.project):
        checkup.notes.append(f"{' '.join(gaps)} Run `{_install_again(install, given)}`.")
    choice = choose(given.get("harness"), install.project or Path.cwd(), home())
    checkup.notes += [*notices(choice.main), *notices(choice.project)]
    if broken := engines_for(given.get("harness"), str(install.project or Path.cwd())).notice:
        checkup.notes.append(broken)
    if not shutil.which(program := PROGRAMS[install.agent]):
        checkup.notes.append(f"`{program}` is not on the PATH, so nothing could be checked inside it.")
    if "judge" in given and (shutil.which(program) or "base-url" in given):
        ruling = _test_ruling(install, given)
        if ruling.verdict == "unknown":
            checkup.judge_fault = f"The judge failed: {ruling.reason.rstrip('.')}. Until it works, rules decide alone."
        else:
            checkup.notes.append(f"The judge answered a test question in {ruling.seconds:.1f} s.")
    elif not given.keys() & {"judge", "model"}:
        option = judge_option(install.agent)
        checkup.notes.append(f"It has no judge. To add one, run `{_install_again(install, given)} {option}`.")
    return checkup


def _install_again(install: Installed, given: dict[str, str]) -> str:
    options = {"project": str(install.project or ""), **given}
    words = [word for name, value in options.items() if value for word in (f"--{name}", value)]
    return shlex.join(["toprope", "install", install.agent, *words])


def _probe_faults(install: Installed) -> list[str]:
    session = f"doctor-{uuid.uuid4()}"
    try:
        if (mode := switches.read().mode) != "enforced":
            way_out = {"paused": "toprope pause 0", "observed": "toprope observe off"}[mode]
            return [f"Nothing is stopped while Toprope is {mode}. Run `{way_out}`."]
        stopped, plain = (_answer(install, session, command) for command in (PROBE, "echo hello"))
        _forget(install.agent, session)
    except (OSError, subprocess.TimeoutExpired) as error:
        return [f"The hook did not run ({error}). Run `toprope install {install.agent}` again."]
    except TopropeError as error:
        return [str(error)]
    if f"stopped this ({PROBE_RULE})" not in stopped:
        return [f"The hook did not judge the probe. It said: {stopped or 'nothing'}"]
    return [f"The hook stops even `echo hello`. It said: {plain}"] if "stopped this" in plain else []


def _answer(install: Installed, session: str, command: str) -> str:
    event = dialect(install.agent).shell_event(session, str(install.project or Path.cwd()), command)
    done = subprocess.run(install.command, input=json.dumps(event), capture_output=True, text=True, timeout=TIMEOUT)
    return (done.stderr if done.returncode else done.stdout).strip() or done.stdout.strip()


def _forget(agent: str, session: str) -> None:
    with Journal() as journal:
        journal.forget(f"{agent}:{session}")


def _test_ruling(install: Installed, given: dict[str, str]) -> Ruling:
    place = Place(str(install.project or Path.cwd()), str(Path.home()), dict(os.environ))
    options, mailbox = replace(hook_options(install.agent, given), place=place), str(uuid.uuid4())
    route = own_model(install.agent) if own_judge(install.command) else None
    if route and (arguments := route.answering_arguments(mailbox)):
        return _from_inside(options, mailbox, [PROGRAMS[install.agent], *arguments])
    return ruling_for(errand_for(_QUESTION, options), options)


def _from_inside(options: HookOptions, mailbox: str, command: list[str]) -> Ruling:
    """Start the agent, whose plugin finds the question."""
    with ThreadPoolExecutor(1) as pool:
        agent = pool.submit(finished, command, Path(options.place.cwd), os.environ, _START_SECONDS)
        errand = errand_for(_QUESTION, options, mailbox)
        errand = replace(errand, seconds=_START_SECONDS + SECONDS, nobody_comes=lambda _: agent.done())
        ruling = ruling_for(errand, options)
    with suppress(TopropeError):
        _forget(options.agent, mailbox)
    return ruling
