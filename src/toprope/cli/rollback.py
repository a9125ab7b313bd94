"""`toprope rollback`."""

from pathlib import Path

import click

from toprope.cli.options import existing_folder, folder_option
from toprope.cli.versions import print_change
from toprope.core.errors import HarnessError
from toprope.core.text import one_line
from toprope.runtime.loading import fault_of


@click.command()
@folder_option
@click.option("--to", type=int, metavar="VERSION", help="Restore this version whole, dropping edits by hand too.")
def command(harness: Path | None, to: int | None) -> None:
    """Undo the last command that changed the harness. Later edits by hand stay, and so does the history."""
    folder = existing_folder(harness)
    if to is None and (fault := fault_of(folder)):
        raise HarnessError(f"{fault}\nCorrect that first, or restore a version from `toprope history` with --to.")
    dropped = () if to is None else folder.restoring(to).dropped
    print_change(folder, folder.rollback(to))
    for version in dropped:
        what = "your edits by hand" if version.cause == "hand edit" else one_line(version.summary) or version.cause
        click.echo(f"This dropped version {version.number} ({what}). `--to {version.number}` restores it.")
