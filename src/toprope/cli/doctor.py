"""`toprope doctor`."""

from pathlib import Path

import click

from toprope.cli.agent_options import AGENTS
from toprope.cli.output import console
from toprope.core.errors import TopropeError
from toprope.core.text import printable
from toprope.hooks.installing import faults, installs
from toprope.hooks.live import PROBE


@click.command("doctor")
@click.argument("agent", type=AGENTS, required=False)
def command(agent: str | None) -> None:
    """Check each install that applies in this folder, and send a harmless probe through its hook.

    Exits with 1 if an agent would not be guarded.
    """
    out, found = console(), {}
    for install in installs(agent, Path.cwd()):
        name = f"{install.agent} ({install.project or 'user'})"
        found[name] = faults(install)
        verdict = "NOT WORKING" if found[name] else "the probe was stopped and a plain call went through"
        out.print(printable(f"{name}: {verdict}"), style="bold red" if found[name] else "green")
        for fault in found[name]:
            out.print(printable(f"  {fault}"))
    if not found:
        raise TopropeError(f"Toprope guards no agent here. Run `toprope install {agent or 'AGENT'}`.")
    if any(found.values()):
        raise SystemExit(1)
    out.print(f"To see it from inside, ask the agent to run: {PROBE}")
