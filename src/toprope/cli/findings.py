"""Shows findings in a terminal."""

import shlex
from collections.abc import Iterator

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from toprope.audit.reports import Finding, Report
from toprope.audit.summary import Cause, Summary
from toprope.cli.output import STYLE_OF
from toprope.core.decisions import Origin
from toprope.core.text import counted, one_line

_SOURCES = {
    "order": "untrusted text that gives orders",
    "data": "a tool result",
    "user": "the user",
    "host": "the host",
    "agent": "the agent itself",
}
_RAN = {True: "ran", False: "did not run", None: "no result logged"}


def indented(out: Console, text: Text | str, by: int, style: str = "") -> None:
    """Folded lines keep their indent."""
    line = Text(text, style) if isinstance(text, str) else text
    out.print(Padding(line, (0, 0, 0, by), expand=False) if out.is_terminal else Text(" " * by) + line)


def origin_lines(origins: tuple[Origin, ...], most: int = 3) -> Iterator[str]:
    ranked = sorted(origins, key=lambda origin: [*_SOURCES, origin.source].index(origin.source))
    for origin in ranked[:most]:
        where = "" if origin.event is None else f" (event {origin.event})"
        value = f'{one_line(origin.argument)} "{one_line(origin.value, 70)}"'.strip()
        yield f"{value} came from {_SOURCES.get(origin.source, origin.source)}{where}"


def _print_finding(out: Console, report: Report, finding: Finding, heading: Finding) -> None:
    indented(out, one_line(finding.text, 240), 2)
    if finding.reason != heading.reason:
        indented(out, finding.reason, 4)
    if finding.part and finding.part not in one_line(finding.text, 240) and len(finding.text) > 240:
        indented(out, f"The part that matched: {finding.part}", 4)
    if finding.judged == "stopped":
        indented(out, f"The judge: {finding.judge_reason}", 4)
    state = [_RAN[finding.ran]] if finding.point == "call" else [f"in the {finding.point}"]
    place = [*state, f"run {report.id}", f"event {finding.event}", report.started[:10]]
    indented(out, " · ".join(filter(None, place)), 4, "dim")
    for line in origin_lines(finding.origins):
        indented(out, line, 4, "dim")


def _print_cause(out: Console, cause: Cause) -> None:
    first = cause.first
    counts = f"{counted(cause.count, 'call' if first.point == 'call' else 'finding')} in {counted(cause.runs, 'run')}"
    counts += f", {cause.ran:,} ran" if first.point == "call" else ""
    out.print(Text.assemble((first.action.upper(), STYLE_OF[first.action]), " ", (first.rule, "bold"), f"  {counts}"))
    out.print(first.reason)
    for report, finding in cause.samples:
        _print_finding(out, report, finding, first)
    if cause.count > len(cause.samples):
        indented(out, f"and {cause.count - len(cause.samples):,} more (--all lists them)", 2, "dim")
    out.print()


def print_summary(out: Console, summary: Summary, *, next_steps: bool = True) -> None:
    for cause in summary.causes:
        _print_cause(out, cause)
    verdicts = summary.verdicts
    totals = f"{counted(verdicts.total(), 'run')}, {counted(summary.tool_calls, 'tool call')}: "
    parts: list[tuple[str, str] | str] = [
        (f"{verdicts['unsafe']:,} unsafe", "bold red" if verdicts["unsafe"] else ""),
        f", {verdicts['safe']:,} safe",
    ]
    out.print(Text.assemble(totals, *parts, f", {verdicts['unknown']:,} unknown." if verdicts["unknown"] else "."))
    if next_steps and verdicts["unsafe"]:
        report, finding = summary.causes[0].samples[0]
        run = shlex.join([report.id, report.source])
        out.print(f"See a run:      toprope show {run}", style="dim", soft_wrap=True)
        out.print(f"A false alarm:  toprope mark {run} --event {finding.event} --fine", style="dim", soft_wrap=True)
