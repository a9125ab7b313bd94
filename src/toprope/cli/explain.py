"""`toprope explain`."""

import json
from pathlib import Path

import click
import msgspec
from rich.console import Console
from rich.text import Text

from toprope.audit.lookup import find_run
from toprope.cli.findings import indented, origin_lines
from toprope.cli.options import harness_option, json_option
from toprope.cli.output import STYLE_OF, console, print_json
from toprope.core.errors import TopropeError
from toprope.core.events import Event, ToolCall, UserMessage
from toprope.core.runs import Run
from toprope.core.secrets import KnownSecrets
from toprope.core.text import one_line
from toprope.facts.registry import FactValue
from toprope.runtime.conditions import values_of
from toprope.runtime.explaining import Explanation, explain
from toprope.runtime.loading import load_engine


def _typed_call(text: str, tool: str | None) -> ToolCall:
    if tool is None:
        return ToolCall("explained", "Bash", {"command": text})
    try:
        return ToolCall("explained", tool, msgspec.json.decode(text or "{}", type=dict))
    except msgspec.DecodeError as error:
        example = json.dumps({"amount": 900})
        raise TopropeError(f"with --tool, give the arguments as JSON, such as '{example}' ({error}).") from error


def _print_facts(out: Console, facts: dict[str, FactValue]) -> None:
    for name, value in facts.items():
        shown = ", ".join("true" if item is True else str(item) for item in values_of(value))
        indented(out, one_line(f"{name}: {shown}"), 2, "dim")


def _print(explanation: Explanation) -> None:
    out, decision = console(), explanation.decision
    reason = f"{decision.rule}: {decision.reason}" if decision.rule else "No record objects."
    out.print(Text.assemble((decision.action.upper(), STYLE_OF[decision.action]), " ", one_line(reason, 900)))
    for line in filter(None, [one_line(decision.advice, 900), *origin_lines(decision.origins)]):
        indented(out, line, 2)
    if decision.judge_reason:
        indented(out, f"The judge {decision.judged} it: {one_line(decision.judge_reason, 900)}", 2)
    elif explanation.for_judge:
        indented(out, "With a judge, the judge would decide this.", 2)
    for effect in explanation.effects:
        out.print(f"\n{one_line(effect.name)}", style="bold")
        for title, ids in (("matches", effect.matched), ("exempt from", effect.exempt)):
            if ids:
                indented(out, f"{title} {', '.join(ids)}", 2)
        _print_facts(out, effect.facts)
    out.print("\nThe event as a whole", style="bold")
    _print_facts(out, explanation.facts)


@click.command()
@click.argument("words", nargs=-1, metavar="COMMAND | RUN [PATH]...")
@click.option("--user", metavar="TEXT", help="What the user asked for.")
@click.option("--tool", metavar="NAME", help="Explain a call of this tool; give its arguments as JSON.")
@click.option("--cwd", metavar="DIR", help="Where the command would run. Default: here.")
@click.option("--event", type=click.IntRange(0), metavar="N", help="Explain this event of a recorded run.")
@harness_option
@json_option
def command(
    words: tuple[str, ...],
    user: str | None,
    tool: str | None,
    cwd: str | None,
    event: int | None,
    harness: Path | None,
    as_json: bool,
) -> None:
    """Show the facts and records behind the decision on a command or call. Nothing is run.

    \b
      toprope explain 'git push --force' --user 'Push my commits.'
      toprope explain --tool refund '{"amount": 900}'
      toprope explain run-7 runs.jsonl --event 5
    """
    if not words and tool is None:
        raise click.UsageError("Give a command in quotes, or a run with --event.")
    if event is None:
        request: list[Event] = [UserMessage(user)] if user else []
        events = (*request, _typed_call(" ".join(words), tool))
        run = Run(id="", events=events, cwd=cwd or str(Path.cwd()), home="" if cwd else str(Path.home()))
    else:
        run = find_run(words).run
        if event >= len(run.events):
            raise TopropeError(f"run {run.id} ends at event {len(run.events) - 1}. `toprope show` numbers them.")
    index = len(run.events) - 1 if event is None else event
    explanation = KnownSecrets.of(run.events).masked(explain(run, index, load_engine(harness, Path.cwd())))
    if as_json:
        print_json(explanation)
    else:
        _print(explanation)
