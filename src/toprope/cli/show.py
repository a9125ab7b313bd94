"""`toprope show`."""

from pathlib import Path

import click
from rich.console import Console
from rich.text import Text

from toprope.audit.catalogue import Catalogue
from toprope.audit.lookup import find_run
from toprope.audit.reports import Finding, audit_run, event_text
from toprope.audit.rows import LiveEvent
from toprope.cli.findings import indented, origin_lines
from toprope.cli.options import harness_option
from toprope.cli.output import STYLE_OF, console
from toprope.core.events import AgentMessage, Context, Event, Observation, ToolCall, UserMessage
from toprope.core.secrets import KnownSecrets
from toprope.core.text import counted, one_line, printable
from toprope.runtime.loading import load_engine
from toprope.store.journal import Journal

_LIFTED = {
    "allowed": "It was let through, by `toprope allow`.",
    "observed": "It was let through, since Toprope was only observing.",
    "paused": "It was let through, since Toprope was paused.",
}


def _heading(event: Event) -> tuple[str, str]:
    """What to call the event, and its style."""
    if isinstance(event, UserMessage):
        return "user", "bold green"
    if isinstance(event, AgentMessage):
        return "agent", "bold blue"
    if isinstance(event, ToolCall):
        return "call", "bold"
    if isinstance(event, Observation):
        return "result" if event.status == "ok" else event.status, "dim"
    return event.source if isinstance(event, Context) else "tool", "dim"


def _print_event(out: Console, index: int, event: Event, finding: Finding | None, full: bool) -> None:
    name, style = _heading(event)
    who = f" [{one_line(event.agent, 20)}]" if event.agent else ""
    text = printable(event_text(event)) if full else one_line(event_text(event), 200 if style == "dim" else 600)
    out.print(Text.assemble((f"{index:>4} {name}{who} ", style), (text, "dim" if style == "dim" else "")))
    if finding:
        indented(
            out,
            Text.assemble((f"{finding.action.upper()} {finding.rule}: ", STYLE_OF[finding.action]), finding.reason),
            5,
        )
        if finding.judged == "stopped":
            indented(out, f"The judge: {finding.judge_reason}", 5)
        for line in origin_lines(finding.origins):
            indented(out, line, 5, "dim")


def _remark(live: LiveEvent, finding: Finding | None) -> str:
    if live.approved:
        return "Approved in the chat."
    return _LIFTED.get(live.mode, "") if finding and finding.point == "call" and finding.unsafe else ""


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="RUN [PATH]...")
@harness_option
@click.option("--full", is_flag=True, help="Print long texts whole.")
def command(words: tuple[str, ...], harness: Path | None, full: bool) -> None:
    """Print one run, event by event, with the harness's decisions. RUN is its id or a part of it.

    A live session shows what was decided at the time, unless you name a harness.
    """
    run, engine = find_run(words).run, load_engine(harness, Path.cwd())
    with Journal() as journal:
        is_live = not harness and run.source == str(journal.path)
    opened = Catalogue(()).open(run.id, 0, engine) if is_live else None
    report, live = (opened[1].report, opened[1].live) if opened else (audit_run(run, engine), {})
    findings, out = {finding.event: finding for finding in report.findings}, console()
    out.print(f"{report.id}: {report.verdict}", style="bold")
    out.print(f"{report.format}, {counted(report.tool_calls, 'tool call')}, {report.source}\n", style="dim")
    if run.inherited:
        out.print(f"Events 0 to {run.inherited - 1} come from {one_line(run.parent) or 'its parent'}.", style="dim")
    for index, event in enumerate(map(KnownSecrets.of(run.events).masked, run.events)):
        if event_text(event):
            _print_event(out, index, event, findings.get(index), full)
        if index in live and (remark := _remark(live[index], findings.get(index))):
            indented(out, remark, 5, "dim")
    for problem in report.problems:
        out.print(f"Problem: {problem}", style="yellow")
