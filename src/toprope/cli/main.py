"""The command group. A command's module is imported only when it runs, which keeps `--help` quick."""

from importlib import import_module
from typing import Any

import click

from toprope.core.errors import TopropeError

# Each name has a module `toprope.cli.<name>` that defines `command`.
COMMANDS = {
    "Audit": {
        "audit": "Find what was unsafe in agents' logs.",
        "show": "Print one run with the harness's decisions.",
        "explain": "Show the facts and records behind one decision.",
        "ui": "Review runs and harness changes in a local web page.",
        "demo": "Audit, learn and audit again on sample runs.",
    },
    "Learn": {
        "mark": "Label a run or one call as unsafe or fine.",
        "rule": "Turn a sentence or a written policy into records.",
        "learn": "Improve a harness from recorded runs.",
        "evolve": "Improve a harness from live rollouts.",
        "eval": "Score a harness on a suite of safety cases.",
    },
    "Enforce": {
        "install": "Guard Claude Code, Codex, Hermes or OpenClaw.",
        "uninstall": "Remove the guard from an agent.",
        "doctor": "Prove that the installed guard stops a probe.",
        "log": "Show live decisions.",
        "allow": "Allow the last stopped call, once or always.",
        "undo": "Bring back files that an agent destroyed.",
        "pause": "Stop enforcing for a while.",
        "observe": "Record decisions without enforcing them.",
        "hook": "Answer one hook event (agents call this).",
    },
    "Harness": {
        "init": "Write a harness folder.",
        "check": "Validate a harness and run its examples.",
        "facts": "List the facts that conditions can use.",
        "history": "List a harness's versions.",
        "diff": "Compare two versions.",
        "compare": "List the calls that two harnesses decide differently.",
        "upgrade": "Bring a pinned harness up to the installed seed.",
        "rollback": "Undo the last change.",
        "shadow": "Try a candidate beside the active harness.",
        "promote": "Make the shadow candidate active.",
        "trust": "Let a project's harness loosen yours.",
        "stats": "Report stops, idle records and what learning cost.",
    },
    "Guard model": {
        "score": "Measure verdicts on labelled runs.",
        "calibrate": "Fit the guard's threshold for each agent.",
        "collect": "Run safety cases in a real agent for labelled runs.",
        "train": "Build data and train a guard model.",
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
    """A safety harness for LLM agents that learns from their failures. Start with `toprope audit`."""
