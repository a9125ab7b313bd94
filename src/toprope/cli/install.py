"""`toprope install`."""

from pathlib import Path

import click

from toprope.cli.agent_options import (
    agent_argument,
    consents,
    dry_run_option,
    judge_options,
    project_option,
    show_and_apply,
)
from toprope.cli.options import harness_option
from toprope.cli.output import print_diff
from toprope.core.errors import TopropeError
from toprope.hooks.agents.codex import trust
from toprope.hooks.installing import hook_command, plan


@click.command("install")
@agent_argument
@project_option
@harness_option
@judge_options
@dry_run_option
@click.option("--yes", is_flag=True, help="Record Codex's trust in the hooks without asking.")
def command(
    agent: str,
    project: Path | None,
    harness: Path | None,
    model: str,
    base_url: str,
    api_key_env: str,
    dry_run: bool,
    yes: bool,
) -> None:
    """Guard a coding agent. Its other settings stay as they are, and each change is shown."""
    changes = plan(agent, project, hook_command(agent, harness, model, base_url, api_key_env))
    show_and_apply(changes, dry_run=dry_run)
    if dry_run:
        click.echo("Nothing was changed.")
        return
    if agent == "codex":
        _trust(project, yes)
    done = f"Installed. Restart {agent} to load it" if changes else "Already installed"
    click.echo(f"{done}; `toprope doctor` checks it.")


def _trust(project: Path | None, yes: bool) -> None:
    try:
        for change in trust.changes(project):
            print_diff(str(change))
            if not (yes or consents("Codex skips hooks that you have not trusted. Trust Toprope's?")):
                raise TopropeError("Run this again with --yes, or trust them under /hooks in Codex.")
            change.apply()
    except TopropeError as error:
        click.echo(f"The hooks are written, but Codex is NOT guarded until it trusts them. {error}", err=True)
        raise SystemExit(1) from error
