"""`toprope allow`."""

from pathlib import Path

import click

from toprope.cli.options import folder_to_change
from toprope.core.text import call_text, printable
from toprope.hooks.allowing import last_stopped, require_person


@click.command("allow")
@click.option("--always", is_flag=True, help="Add a record that allows this call in this project from now on.")
def command(always: bool) -> None:
    """Let the last stopped call run once, when the agent tries it again within an hour.

    Works only in a terminal outside the agent.
    """
    require_person("allow")
    stopped = last_stopped()
    decision = stopped.entry.decision
    click.echo(printable(f"{stopped.info.agent} in {stopped.info.cwd}\n{call_text(stopped.call)}"))
    click.echo(printable(f"Stopped by {decision.rule}: {decision.reason}"))
    click.confirm(f"Allow it {'always' if always else 'once'}?", abort=True)
    if always:
        folder = folder_to_change(Path(stopped.info.harness) if stopped.info.harness else None)
        version = stopped.allow_always(folder)
        click.echo(f"Version {version.number} of {folder.path} {version.summary}. `toprope rollback` undoes it.")
    else:
        stopped.allow_once()
    click.echo("Tell the agent to try the same call again.")
