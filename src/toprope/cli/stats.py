"""`toprope stats`."""

from datetime import date
from pathlib import Path

import click

from toprope.cli.options import folder_option, json_option
from toprope.cli.output import console, print_json, table
from toprope.core.text import counted, one_line
from toprope.evolve.activity import Activity, activity_of
from toprope.harness.trust import choose
from toprope.store.home import home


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
        ("Thinly supported", [record.id for record in report.records if record.thin]),
    ):
        if ids:
            out.print(f"\n{title} ({len(ids)}): {', '.join(one_line(each, 300) for each in ids)}")
    if report.conflicts:
        out.print(f"\nConflicts ({len(report.conflicts)}):")
    for conflict in report.conflicts:
        out.print(f"  {one_line(conflict, 400)}")
    history = [counted(report.versions, "version"), counted(report.rollbacks, "rollback")]
    out.print(f"\n{', '.join(history)}, {counted(report.failures_fixed, 'failure')} fixed by learning.")
    if report.cost_per_fix:
        out.print(f"For each failure fixed: {', '.join(f'{v:,.3g} {k}' for k, v in report.cost_per_fix.items())}.")


@click.command()
@folder_option
@json_option
def command(harness: Path | None, as_json: bool) -> None:
    """Report live stops for each record, records that never fire, conflicts, rollbacks and what learning cost."""
    report = activity_of(choose(harness, None, home()).main)
    if as_json:
        print_json(report)
    else:
        _print(report)
