"""`toprope install`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click

from toprope.cli.agent_options import (
    AGENTS,
    at_a_terminal,
    change_options,
    consents,
    judge_options,
    project_option,
    show_and_apply,
)
from toprope.cli.options import harness_option
from toprope.core.errors import TopropeError
from toprope.core.text import printable
from toprope.hooks import switches
from toprope.hooks.agents import PROGRAMS, own_model, setup
from toprope.hooks.agents.codex import trust
from toprope.hooks.agents.settings import Command, options_of
from toprope.hooks.client import OWN_MODEL
from toprope.hooks.installing import SENT, hook_command, judge_option, plan, present, who_answers
from toprope.store import snapshots

_WHAT_A_JUDGE_IS = (
    "A judge is a model that is asked about the few calls that cross a boundary, such as a push, a deployment or a "
    "deletion. It clears false alarms, and stops what rules miss."
)
_IN_SHORT = "a model that settles doubtful calls"


@dataclass(frozen=True, slots=True)
class _Wishes:
    project: Path | None
    harness: Path | None
    judge: str | None
    model: str
    base_url: str
    api_key_env: str
    no_judge: bool
    dry_run: bool
    diff: bool
    yes: bool

    @property
    def undecided(self) -> bool:
        """About a judge."""
        return not (self.judge or self.no_judge or self.model or self.base_url or self.api_key_env)

    def hook(self, agent: str) -> Command:
        return hook_command(agent, self.harness, self.model, self.base_url, self.api_key_env, self.judge or "")


@click.command("install")
@click.argument("agent", type=AGENTS, required=False)
@project_option
@harness_option
@judge_options
@click.option("--no-judge", is_flag=True, help="Remove the judge, or do not offer one.")
@change_options
@click.option("--yes", is_flag=True, help="Ask nothing: guard each agent found, trust Codex's hooks, offer no judge.")
def command(agent: str | None, **options: Any) -> None:
    """Guard a coding agent. With no name, find those on this machine and offer each.

    Its other settings stay as they are. A judge that was installed before stays, unless you name another or give
    --no-judge.
    """
    wishes = _Wishes(**options)
    if wishes.judge and wishes.no_judge:
        raise click.UsageError("Give --judge or --no-judge, not both.")
    chosen = [agent] if agent else _chosen(wishes)
    changed, failed = [], False
    for name in chosen:
        try:
            changed += [name] * _install(name, wishes if agent else _fitted(name, wishes), brief=len(chosen) > 1)
            failed |= name == "codex" and not wishes.dry_run and not _trust(wishes)
        except TopropeError as error:
            if agent:
                raise
            click.echo(printable(f"{name} is NOT guarded: {error}"), err=True)
            failed = True
    if len(chosen) > 1 and wishes.undecided and (unjudged := [name for name in changed if _lacks_judge(name, wishes)]):
        click.echo(f"There is no judge, {_IN_SHORT}, in {', '.join(unjudged)}. `toprope doctor` says how to add one.")
    if wishes.dry_run or not chosen:
        click.echo("Nothing was changed.")
    elif changed:
        click.echo(snapshots.announce())
    if failed:
        raise SystemExit(1)
    if chosen and not wishes.dry_run:
        done = f"Installed. Restart {', '.join(changed)} to load it" if changed else "Already installed"
        click.echo(f"{done}; `toprope doctor` checks it.")


def _chosen(wishes: _Wishes) -> list[str]:
    found = present()
    if not found:
        raise TopropeError(f"No agent was found on this machine. Name one: {', '.join(PROGRAMS)}.")
    click.echo(f"Found {', '.join(found)}.")
    if wishes.yes or wishes.dry_run:
        return found
    if not at_a_terminal():
        click.echo("Guard one with `toprope install NAME`, or all of them with `toprope install --yes`.")
        return []
    return [name for name in found if click.confirm(f"Guard {name}?", default=True)]


def _fitted(agent: str, wishes: _Wishes) -> _Wishes:
    """Among several agents, one that cannot have its own model as judge is still guarded."""
    return wishes if wishes.base_url or own_model(agent) else replace(wishes, judge=None)


def _installed_options(agent: str, wishes: _Wishes) -> dict[str, str]:
    return options_of(setup(agent).installed(wishes.project) or [])


def _lacks_judge(agent: str, wishes: _Wishes) -> bool:
    return "judge" not in _installed_options(agent, wishes)


def _install(agent: str, wishes: _Wishes, *, brief: bool) -> bool:
    """Whether anything had to change."""
    before, names_a_judge = _installed_options(agent, wishes), bool(wishes.judge)
    if wishes.undecided and "judge" in before:
        base_url, api_key_env = before.get("base-url", ""), before.get("api-key-env", "")
        wishes = replace(wishes, judge=before["judge"], base_url=base_url, api_key_env=api_key_env)
    changes = plan(agent, wishes.project, wishes.hook(agent))
    offered = wishes.undecided and own_model(agent) and at_a_terminal() and not (wishes.yes or wishes.dry_run)
    if offered and consents(f"{_WHAT_A_JUDGE_IS}\n{_terms(agent)}\nUse a judge in {agent}?"):
        changes = plan(agent, wishes.project, replace(wishes, judge=OWN_MODEL).hook(agent))
    show_and_apply(agent, changes, dry_run=wishes.dry_run, diff=wishes.diff)
    if wishes.project and any(change.path.is_relative_to(wishes.project) for change in changes):
        click.echo("  The hook names this machine's paths, so keep it out of your commits.")
    if names_a_judge:
        click.echo(_terms(agent, wishes.judge or "", wishes.base_url))
    elif wishes.undecided and not (offered or brief):
        click.echo(f"  It has no judge, {_IN_SHORT}. `{judge_option(agent)}` adds one.")
        if own_model(agent):
            click.echo(_terms(agent))
    if not wishes.dry_run:
        switches.prepare_pause()
    return bool(changes)


def _terms(agent: str, judge: str = "", base_url: str = "") -> str:
    return f"  Who judges: {who_answers(agent, judge, base_url)}\n  What is sent: {SENT}"


def _trust(wishes: _Wishes) -> bool:
    """Whether Codex will run the hooks, as far as can be told."""
    try:
        for change in trust.changes(wishes.project):
            if not (wishes.yes or consents("Codex skips hooks that you have not trusted. Trust Toprope's?")):
                raise TopropeError("Run this again with --yes, or trust them under /hooks in Codex.")
            show_and_apply("codex's trust", [change], diff=wishes.diff)
    except trust.CodexMissing as error:
        click.echo(f"The hooks are written. {error}", err=True)
    except TopropeError as error:
        click.echo(f"The hooks are written, but Codex is NOT guarded until it trusts them. {error}", err=True)
        return False
    return True
