"""`toprope pause`."""

import time

import click

from toprope.hooks import switches
from toprope.hooks.allowing import require_person


@click.command("pause")
@click.argument("minutes", type=click.IntRange(0, 24 * 60), default=15)
def command(minutes: int) -> None:
    """Stop enforcing for MINUTES (default 15) in all agents. Decisions are still recorded. 0 ends a pause.

    Works only in a terminal outside the agent.
    """
    if minutes:
        require_person("pause")
    end = time.time() + minutes * 60 if minutes else 0
    switches.pause(end)
    until = time.strftime("%H:%M", time.localtime(end))
    click.echo(f"Paused until {until}. `toprope pause 0` ends it sooner." if minutes else "Not paused.")
