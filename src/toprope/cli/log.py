"""`toprope log`."""

import time
from collections.abc import Iterable
from itertools import groupby

import click
from rich.text import Text

from toprope.cli.options import json_option
from toprope.cli.output import STYLE_OF, console, print_json, table
from toprope.core.decisions import Decision
from toprope.core.events import ToolCall
from toprope.core.text import call_text, one_line
from toprope.store.journal import Entry, Journal


@click.command("log")
@click.option("-n", "--limit", type=click.IntRange(1), default=30, show_default=True, help="How many to show.")
@click.option("--all", "everything", is_flag=True, help="Also calls that no record matched.")
@click.option("--session", default="", metavar="ID", help="Only this session.")
@json_option
def command(limit: int, everything: bool, session: str, as_json: bool) -> None:
    """Show the latest live decisions, oldest first."""
    with Journal() as journal:
        entries = journal.recent(limit, notable=not everything, session=session)[::-1]
    if as_json:
        for entry in entries:
            print_json(entry)
    elif entries:
        for name, group in groupby(entries, key=lambda entry: entry.session):
            _print(name, group)
    else:
        hint = "`toprope install AGENT` guards an agent." if everything else "--all shows the calls that went through."
        click.echo(f"No decisions to show. {hint}")


def _remark(decision: Decision) -> str:
    if decision.judged:
        reason = decision.ruling.reason if decision.ruling else decision.judge_reason
        return f"The judge {decision.judged}{'' if decision.judged == 'failed' else ' it'}: {reason}"
    return "Approved in the chat." if decision.approved else decision.notice


def _print(session: str, entries: Iterable[Entry]) -> None:
    grid = table("Time", "Event", "Action", "Record", "What", "Harness", "ms")
    for entry in entries:
        decision, event = entry.decision, entry.event
        action = decision.action if entry.mode == "enforced" else f"{decision.action} ({entry.mode})"
        about = decision.reason and f"{decision.point}: {decision.reason}"
        what = one_line(call_text(event) if isinstance(event, ToolCall) else about, 120)
        grid.add_row(
            time.strftime("%b %d %H:%M", time.localtime(entry.time)),
            str(entry.position),
            Text(action, style=STYLE_OF[decision.action]),
            one_line(decision.rule or next(iter(decision.matched), "")),
            "\n".join(filter(None, [what, one_line(_remark(decision), 300)])),
            entry.version,
            f"{entry.millis:.1f}",
        )
    console().print(Text(one_line(session), style="bold"), grid)
