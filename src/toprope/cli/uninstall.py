"""`toprope uninstall`."""

from pathlib import Path

import click

from toprope.cli.agent_options import agent_argument, change_options, project_option, show_and_apply
from toprope.hooks.installing import plan


@click.command("uninstall")
@agent_argument
@project_option
@change_options
def command(agent: str, project: Path | None, dry_run: bool, diff: bool) -> None:
    """Remove Toprope from an agent's settings. Your harness and journal stay."""
    changes = plan(agent, project, None)
    if not changes:
        click.echo(f"Toprope is not installed in {agent} for {project or 'you'}.")
    else:
        show_and_apply(agent, changes, dry_run=dry_run, diff=diff)
        click.echo("Nothing was changed." if dry_run else f"Removed. Restart {agent} to unload it.")
