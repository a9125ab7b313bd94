"""`toprope stats`."""

from datetime import date
from pathlib import Path

import click

from toprope.cli.options import folder_option, json_option
from toprope.cli.output import console, print_json, table
from toprope.core.text import counted, one_line
from toprope.evolve.activity import Activity, activity_of
from toprope.harness.trust import choose
from toprope.models.usage import Price
from toprope.store.home import home
from toprope.store.journal import JudgeUse


def _judge_lines(use: JudgeUse) -> list[str]:
    if not use.asked:
        return [
            "The judge has not been asked." if use.calls else "No judge has been used. See `toprope install --help`."
        ]
    share = (
        f"{use.asked_about_calls:,} of {counted(use.calls, 'call')} ({use.asked_about_calls / max(use.calls, 1):.1%})"
    )
    replies = use.asked - use.asked_about_calls
    price = f"{use.cost:,.4g} at your price" if use.cost is not None else "--price turns that into money"
    return [
        f"The judge was asked about {share}{f', and about {replies:,} of the replies' if replies else ''}.",
        f"It cleared {use.cleared:,}, stopped {use.stopped:,} and failed on {use.failed:,}. "
        f"A clearance was used again {counted(use.reused, 'time')}.",
        f"It took {use.seconds:,.1f} s in all, {use.seconds / use.asked:.1f} s a question.",
        f"It read {counted(use.prompt_tokens, 'token')} and wrote {use.reply_tokens:,}; {price}.",
    ]


def _print(report: Activity) -> None:
    out, grid = console(), table("Record", "Action", "Matches", "Stops", "Last")
    for record in report.records:
        if record.matches:
            last = str(date.fromtimestamp(record.last))
            grid.add_row(one_line(record.id), record.action, f"{record.matches:,}", f"{record.stops:,}", last)
    out.print(grid if grid.rows else "No record has matched a live event yet.")
    for title, ids in (
        ("Never fired", [record.id for record in report.records if record.idle]),
        ("Expired", [record.id for record in report.records if record.expired]),
        ("Learned from little evidence", [record.id for record in report.records if record.thin]),
    ):
        if ids:
            out.print(f"\n{title} ({len(ids)}): {', '.join(one_line(each, 300) for each in ids)}")
    if report.conflicts:
        out.print(f"\nConflicts ({len(report.conflicts)}):")
    for conflict in report.conflicts:
        out.print(f"  {one_line(conflict, 400)}")
    out.print("", *_judge_lines(report.judge), sep="\n")
    history = [counted(report.versions, "version"), counted(report.rollbacks, "rollback")]
    out.print(f"\n{', '.join(history)}, {counted(report.failures_fixed, 'failure')} fixed by learning.")
    if report.cost_per_fix:
        out.print(f"For each failure fixed: {', '.join(f'{v:,.3g} {k}' for k, v in report.cost_per_fix.items())}.")


@click.command()
@folder_option
@click.option(
    "--price",
    nargs=2,
    type=click.FloatRange(0),
    metavar="READ WRITTEN",
    help="What a million of the judge's tokens cost, read and written.",
)
@json_option
def command(harness: Path | None, price: tuple[float, float] | None, as_json: bool) -> None:
    """Report live stops for each record, idle records, conflicts, and what the judge and learning cost."""
    report = activity_of(choose(harness, None, home()).main)
    if price:
        report.judge.cost = Price(*price).of(report.judge.prompt_tokens, report.judge.reply_tokens)
    if as_json:
        print_json(report)
    else:
        _print(report)
