"""`toprope doctor`."""

from pathlib import Path

import click

from toprope.cli.agent_options import AGENTS
from toprope.cli.output import console
from toprope.core.errors import TopropeError
from toprope.core.text import printable
from toprope.hooks.checking import check
from toprope.hooks.installing import installs
from toprope.hooks.live import PROBE


@click.command("doctor")
@click.argument("agent", type=AGENTS, required=False)
def command(agent: str | None) -> None:
    """Check each install that applies in this folder: send a harmless probe through its hook, and test its judge.

    Exits with 1 if an agent would not be guarded, or its judge fails.
    """
    out, found, failed = console(), list(installs(agent, Path.cwd())), False
    if not found:
        raise TopropeError(f"Toprope guards no agent here. Run `toprope install {agent or 'AGENT'}`.")
    for install in found:
        checkup = check(install)
        verdict = "NOT WORKING" if checkup.faults else "the probe was stopped and a plain call went through"
        name = f"{install.agent} ({install.project or 'user'})"
        out.print(printable(f"{name}: {verdict}"), style="bold red" if checkup.faults else "green")
        for fault in filter(None, [*checkup.faults, checkup.judge_fault]):
            out.print(printable(f"  {fault}"), style="red")
            failed = True
        for note in checkup.notes:
            out.print(printable(f"  {note}"))
    if failed:
        raise SystemExit(1)
    out.print(f"To see it from inside, ask the agent to run: {PROBE}")
