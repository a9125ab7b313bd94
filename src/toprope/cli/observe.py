"""`toprope observe`."""

import click

from toprope.hooks import switches
from toprope.hooks.allowing import require_person


@click.command("observe")
@click.argument("setting", type=click.Choice(["on", "off"], case_sensitive=False), required=False)
def command(setting: str | None) -> None:
    """Record what the harness would stop, and stop nothing. With no argument, say whether this is on.

    Switching it on works only in a terminal outside the agent.
    """
    if setting == "on":
        require_person("observe")
    if setting:
        with switches.changed() as state:
            state.observing = setting == "on"
    if switches.read().observing:
        click.echo("Observing only. `toprope log` shows what would be stopped, and `toprope observe off` enforces it.")
    else:
        click.echo("Observe-only mode is off.")
