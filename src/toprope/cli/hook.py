"""`toprope hook`. Only its help comes from here: `toprope.__main__` hands real events straight to the hook's client."""

import sys

import click

from toprope.cli.agent_options import agent_argument, judge_options
from toprope.cli.options import harness_option
from toprope.hooks import client


@click.command("hook")
@agent_argument
@harness_option
@judge_options
def command(agent: str, **options: object) -> None:
    """Read one hook event of an agent on standard input, and answer in that agent's protocol.

    `toprope install` sets this up. With no objection it prints nothing.
    """
    given = [f"--{name.replace('_', '-')}={value}" for name, value in options.items() if value]
    sys.exit(client.main([agent, *given]))
