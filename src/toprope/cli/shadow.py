"""`toprope shadow`."""

import shlex
from pathlib import Path

import click

from toprope.cli.options import existing_folder, folder_option, folder_to_change, json_option
from toprope.cli.output import console, print_diff, print_json
from toprope.cli.versions import print_differences
from toprope.core.errors import TopropeError
from toprope.core.text import one_line
from toprope.evolve.shadowing import shadow_report
from toprope.harness import shadow
from toprope.harness.folder import HarnessFolder
from toprope.runtime.loading import load_checked


def _stage(candidate: Path, harness: Path | None, replace: bool) -> None:
    staged, folder = load_checked(HarnessFolder(candidate)), folder_to_change(harness)
    active = load_checked(folder)
    if staged == active:
        raise TopropeError(f"{candidate} holds the same records as the active harness. Edit it first.")
    earlier, summary = shadow.staged(folder), f"from {candidate.resolve().name}"
    # The same folder again is the same candidate, edited.
    shadow.stage(
        folder, staged, base=active, summary=summary, replace=replace or summary == (earlier and earlier.summary)
    )
    if earlier and earlier.over(active) != staged:
        click.echo(f"This replaces the candidate that was in shadow ({one_line(earlier.summary)}).", err=True)


@click.command()
@click.argument("candidate", required=False, type=click.Path(path_type=Path), metavar="[DIR]")
@folder_option
@click.option("--drop", is_flag=True, help="Discard the candidate.")
@click.option("--replace", is_flag=True, help="Put DIR in place of a candidate that is already in shadow.")
@json_option
def command(candidate: Path | None, harness: Path | None, drop: bool, replace: bool, as_json: bool) -> None:
    """Let the harness in DIR decide beside the active one without enforcing. With no DIR, show where they differ."""
    if drop and candidate:
        raise click.UsageError("--drop takes no DIR. Name the active harness with --harness.")
    if drop:
        shadow.discard(existing_folder(harness))
        click.echo("No candidate is in shadow now.")
        return
    if candidate:
        _stage(candidate, harness, replace)
    report = shadow_report(existing_folder(harness))
    if report is None:
        raise TopropeError("no candidate is in shadow. Stage one: `toprope shadow DIR` or `toprope learn --shadow`.")
    if as_json:
        print_json(report)
        return
    print_diff(report.diff)
    console().print()
    print_differences(report)
    where = f" --harness {shlex.quote(str(harness))}" if harness else ""
    click.secho(f"`toprope promote{where}` makes it active; `toprope shadow --drop{where}` discards it.", dim=True)
