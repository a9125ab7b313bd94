"""What the commands that work on a coding agent share."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from toprope.cli.output import print_diff
from toprope.hooks.agents import PROGRAMS
from toprope.hooks.agents.settings import Change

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
dry_run_option = click.option("--dry-run", is_flag=True, help="Show the changes and make none.")


def judge_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for name, metavar, text in (
        ("--api-key-env", "NAME", "The variable that holds the judge's key."),
        ("--base-url", "URL", "The judge's Chat Completions endpoint, ending in /v1."),
        ("--model", "NAME", "A guard model for records whose action is `judge`. Without one they ask."),
    ):
        command = click.option(name, default="", metavar=metavar, help=text)(command)
    return command


def show_and_apply(changes: Sequence[Change], *, dry_run: bool = False) -> None:
    for change in changes:
        print_diff(str(change))
        if not dry_run:
            change.apply()


def consents(question: str) -> bool:
    """Nobody at a terminal means no."""
    return sys.stdin.isatty() and click.confirm(question)
