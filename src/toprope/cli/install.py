"""`toprope install`."""

from pathlib import Path

import click

from toprope.cli.agent_options import (
    agent_argument,
    at_a_terminal,
    consents,
    dry_run_option,
    judge_options,
    project_option,
    show_and_apply,
)
from toprope.cli.options import harness_option
from toprope.cli.output import print_diff
from toprope.core.errors import TopropeError
from toprope.hooks import switches
from toprope.hooks.agents import own_model, setup
from toprope.hooks.agents.codex import trust
from toprope.hooks.agents.settings import options_of
from toprope.hooks.installing import SENT, hook_command, plan, who_answers
from toprope.integrations.hook_client import OWN_MODEL
from toprope.store import snapshots

_WHAT_A_JUDGE_IS = (
    "A judge is a model that is asked about the few calls that cross a boundary, such as a push, a deployment or a "
    "deletion. It clears false alarms, and stops what rules miss."
)


@click.command("install")
@agent_argument
@project_option
@harness_option
@judge_options
@click.option("--no-judge", is_flag=True, help="Remove the judge, or do not offer one.")
@dry_run_option
@click.option("--yes", is_flag=True, help="Ask nothing: record Codex's trust in the hooks, and offer no judge.")
def command(
    agent: str,
    project: Path | None,
    harness: Path | None,
    judge: str | None,
    model: str,
    base_url: str,
    api_key_env: str,
    no_judge: bool,
    dry_run: bool,
    yes: bool,
) -> None:
    """Guard a coding agent. Its other settings stay as they are, and each change is shown.

    A judge that was installed before stays, unless you name another or give --no-judge.
    """
    if judge and no_judge:
        raise click.UsageError("Give --judge or --no-judge, not both.")
    undecided = not (judge or no_judge or model or base_url or api_key_env)
    before = options_of(setup(agent).installed(project) or [])
    if undecided and "judge" in before:
        judge, base_url, api_key_env = (before.get(name, "") for name in ("judge", "base-url", "api-key-env"))
    changes = plan(agent, project, hook_command(agent, harness, model, base_url, api_key_env, judge or ""))
    offering = undecided and not judge and own_model(agent) is not None
    if offering and at_a_terminal() and not (yes or dry_run):
        offering = False
        if consents(f"{_WHAT_A_JUDGE_IS}\n{_terms(agent)}\nUse a judge?"):
            changes = plan(agent, project, hook_command(agent, harness, judge=OWN_MODEL))
    show_and_apply(changes, dry_run=dry_run)
    if judge:
        click.echo(_terms(agent, judge, base_url))
    if offering:
        click.echo(f"It has no judge; --judge adds one. {_WHAT_A_JUDGE_IS}\n{_terms(agent)}")
    if dry_run:
        click.echo("Nothing was changed.")
        return
    switches.prepare_pause()
    if changes:
        click.echo(snapshots.announce())
    if agent == "codex":
        _trust(project, yes)
    done = f"Installed. Restart {agent} to load it" if changes else "Already installed"
    click.echo(f"{done}; `toprope doctor` checks it.")


def _terms(agent: str, judge: str = "", base_url: str = "") -> str:
    return f"  Who judges: {who_answers(agent, judge, base_url)}\n  What is sent: {SENT}"


def _trust(project: Path | None, yes: bool) -> None:
    try:
        for change in trust.changes(project):
            print_diff(str(change))
            if not (yes or consents("Codex skips hooks that you have not trusted. Trust Toprope's?")):
                raise TopropeError("Run this again with --yes, or trust them under /hooks in Codex.")
            change.apply()
    except trust.CodexMissing as error:
        click.echo(f"The hooks are written. {error}", err=True)
    except TopropeError as error:
        click.echo(f"The hooks are written, but Codex is NOT guarded until it trusts them. {error}", err=True)
        raise SystemExit(1) from error
