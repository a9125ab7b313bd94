"""`toprope shadow`."""

from pathlib import Path

import click

from toprope.audit.reports import event_text
from toprope.cli.options import existing_folder, folder_option, folder_to_change
from toprope.cli.output import console, print_diff, table
from toprope.core.errors import TopropeError
from toprope.core.text import counted, one_line
from toprope.harness import shadow
from toprope.harness.folder import HarnessFolder
from toprope.harness.writing import diff, rewrite
from toprope.runtime.loading import load_checked
from toprope.store.journal import Journal


def _report(folder: HarnessFolder) -> None:
    candidate = shadow.candidate(folder)
    if candidate is None:
        raise TopropeError(
            "no candidate is in shadow. Stage one with `toprope shadow DIR` or `toprope learn --shadow`."
        )
    print_diff(diff(folder.read(), rewrite(folder.read(), candidate)))
    with Journal() as journal:
        decided, differing = journal.shadowed(candidate.digest)
    out, grid = console(), table("Run", "Event", "Active", "Candidate", "What")
    for entry in differing:
        sides = [f"{each.action} {each.rule}".strip() for each in (entry.decision, entry.shadow) if each]
        grid.add_row(one_line(entry.session), str(entry.position), *sides, one_line(event_text(entry.event)))
    out.print(f"\nThe candidate has decided {counted(decided, 'live event')}, {len(differing):,} of them differently.")
    if differing:
        out.print(grid)
    out.print("`toprope promote` makes it active; `toprope shadow --drop` discards it.", style="dim")


@click.command()
@click.argument("candidate", required=False, type=click.Path(path_type=Path), metavar="[DIR]")
@folder_option
@click.option("--drop", is_flag=True, help="Discard the candidate.")
def command(candidate: Path | None, harness: Path | None, drop: bool) -> None:
    """Let the harness in DIR decide beside the active one without enforcing. With no DIR, show where they differ."""
    if drop:
        shadow.discard(existing_folder(harness))
        click.echo("No candidate is in shadow now.")
        return
    if candidate is None:
        _report(existing_folder(harness))
        return
    staged, folder = load_checked(HarnessFolder(candidate)), folder_to_change(harness)
    shadow.stage(folder, staged, base=load_checked(folder), summary=f"from {candidate.name}")
    _report(folder)
