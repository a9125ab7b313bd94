"""What the commands that work on a coding agent share."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from toprope.cli.output import print_diff
from toprope.core.text import printable
from toprope.hooks.agents import PROGRAMS
from toprope.hooks.agents.settings import Change
from toprope.hooks.client import OWN_MODEL
from toprope.hooks.installing import summary

AGENTS = click.Choice(list(PROGRAMS), case_sensitive=False)
agent_argument = click.argument("agent", type=AGENTS)
project_option = click.option(
    "--project",
    type=click.Path(path_type=Path, exists=True, file_okay=False, resolve_path=True),
    is_flag=False,
    flag_value=".",
    metavar="[DIR]",
    help="For one project (default: this folder) instead of for you.",
)


def change_options(command: Callable[..., Any]) -> Callable[..., Any]:
    command = click.option("--diff", is_flag=True, help="Show each change in full.")(command)
    return click.option("--dry-run", is_flag=True, help="Show each change in full, and make none.")(command)


def judge_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for name, metavar, text in (
        ("--api-key-env", "VARIABLE", "The variable that holds the key for --base-url."),
        ("--model", "NAME", "A guard model at --base-url, for records whose action is `judge` and no others."),
        ("--base-url", "URL", "A Chat Completions endpoint, ending in /v1, in place of the agent's own model."),
    ):
        command = click.option(name, default="", metavar=metavar, help=text)(command)
    text = "Put the few calls that cross a boundary to a model: the agent's own, or the one named."
    return click.option("--judge", is_flag=False, flag_value=OWN_MODEL, metavar="[NAME]", help=text)(command)


def show_and_apply(title: str, changes: Sequence[Change], *, dry_run: bool = False, diff: bool = False) -> None:
    click.echo(f"{title}:" if changes else f"{title}: no change")
    for line in () if dry_run or diff else summary(changes):
        click.echo(printable(f"  {line}"))
    for change in changes:
        if dry_run or diff:
            print_diff(str(change))
        if not dry_run:
            change.apply()


def at_a_terminal() -> bool:
    return sys.stdin.isatty()


def consents(question: str) -> bool:
    """Nobody at a terminal means no."""
    return at_a_terminal() and click.confirm(question)
