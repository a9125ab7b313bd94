"""Shows a harness's versions and its shadow candidate in a terminal."""

import click

from toprope.audit.reports import event_text
from toprope.cli.output import console, print_diff, table
from toprope.core.text import counted, one_line
from toprope.evolve.shadowing import ShadowReport
from toprope.harness.folder import HarnessFolder
from toprope.harness.history import Version
from toprope.runtime.loading import fault_of

MOST_DIFFERENCES_SHOWN = 50


def timeline(folder: HarnessFolder) -> list[Version]:
    """The folder's versions, after a warning if its present text does not load."""
    versions = folder.timeline()
    if fault := fault_of(folder):
        way_out = "Correct it, or restore a version with `toprope rollback --to N`."
        click.echo(f"The harness does not load: {one_line(fault, 600)}\n{way_out}", err=True)
    return versions


def print_change(folder: HarnessFolder, version: Version) -> None:
    previous = [each for each in folder.versions() if each.number < version.number][-1]
    print_diff(folder.compare(previous, version))
    click.echo(f"Version {version.number} is active{f': {one_line(version.summary, 300)}' if version.summary else ''}.")


def print_differences(report: ShadowReport) -> None:
    out, grid = console(), table("Run", "Event", "Active", "Candidate", "What")
    out.print(
        f"The candidate has decided {counted(report.decided, 'live event')}, {len(report.differing):,} of them "
        f"differently: {report.stricter:,} more strictly, {report.looser:,} more loosely."
    )
    for entry in report.differing[-MOST_DIFFERENCES_SHOWN:]:
        sides = [one_line(f"{each.action} {each.rule}") for each in (entry.decision, entry.shadow) if each]
        grid.add_row(one_line(entry.session), str(entry.position), *sides, one_line(event_text(entry.event)))
    if grid.rows:
        out.print(grid)
    if earlier := report.differing[:-MOST_DIFFERENCES_SHOWN]:
        out.print(f"And {len(earlier):,} earlier ones (`toprope shadow --json` lists them).")
