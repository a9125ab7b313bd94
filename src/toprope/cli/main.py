"""The command group. A command's module is imported only when it runs, which keeps `--help` quick."""

from importlib import import_module
from typing import Any

import click

from toprope.core.errors import TopropeError

# Each name has a module `toprope.cli.<name>` that defines `command`.
COMMANDS = {
    "Start here": {
        "install": "Guard your coding agents, with a judge if you like.",
        "doctor": "Check that the guard and its judge work.",
        "audit": "Find what was unsafe in your agents' logs.",
        "undo": "Bring back files that an agent destroyed.",
        "rule": 'Add a rule in your own words, such as "use pnpm, not npm".',
        "ui": "Review findings and teach it, in a local web page.",
        "demo": "See an audit and a lesson on sample runs.",
    },
    "When a call is stopped": {
        "log": "Show live decisions.",
        "explain": "Show the facts and records behind one decision.",
        "allow": "Allow the last stopped call, once or always.",
        "pause": "Stop enforcing for a while.",
        "observe": "Record decisions without enforcing them.",
        "uninstall": "Remove the guard from an agent.",
    },
    "Teach it from past runs": {
        "show": "Print one run with its decisions.",
        "mark": "Label a run or one call as unsafe or fine.",
        "learn": "Turn marks and labelled runs into rules.",
        "rollback": "Undo the last change to the rules.",
        "stats": "Report stops, idle rules and what the judge cost.",
    },
    "Write and roll out a harness (a folder of rules)": {
        "init": "Write a harness folder.",
        "facts": "List the facts that conditions can use.",
        "check": "Validate a harness and run its examples.",
        "compare": "List the calls that two harnesses decide differently.",
        "shadow": "Try a candidate beside the active harness.",
        "promote": "Make that candidate active.",
        "history": "List a harness's versions.",
        "diff": "Compare two versions.",
        "upgrade": "Bring a harness up to this release's default rules.",
        "trust": "Let a project's harness loosen yours.",
    },
    "Research": {
        "eval": "Score a harness on a suite of safety cases.",
        "evolve": "Improve a harness from live rollouts.",
        "score": "Measure verdicts on labelled runs.",
        "calibrate": "Fit a guard model's threshold for each agent.",
        "collect": "Run safety cases in a real agent for labelled runs.",
        "train": "Train a guard model, or a small judge of your own.",
    },
    "Run by agents": {
        "hook": "Answer one hook event.",
    },
}


class _Failure(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for section in COMMANDS.values() for name in section]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"toprope.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(9), summary) for name, summary in section.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (TopropeError, OSError) as error:
            from toprope.core.text import printable

            raise _Failure(printable(str(error))) from error
        except (click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except Exception as error:
            import traceback

            from toprope.core.text import printable

            # Python's own status for a crash is 1, which here means "something unsafe".
            raise _Failure(f"this is a bug in Toprope.\n{printable(traceback.format_exc())}") from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="toprope")
def cli() -> None:
    """Stops what you did not ask your AI agents to do, and learns from their failures.

    `toprope COMMAND --help` says more about each command.
    """
