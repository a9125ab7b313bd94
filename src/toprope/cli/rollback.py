"""`toprope rollback`."""

from pathlib import Path

import click

from toprope.cli.options import existing_folder, folder_option
from toprope.cli.output import print_diff
from toprope.harness.writing import diff


@click.command()
@folder_option
@click.option("--to", type=int, metavar="VERSION", help="Restore this version whole, dropping edits by hand too.")
def command(harness: Path | None, to: int | None) -> None:
    """Undo the last learn, evolve, promote or allow. Later edits by hand stay, and so does the history."""
    folder = existing_folder(harness)
    version = folder.rollback(to)
    print_diff(diff(folder.versions()[-2].files, version.files))
    click.echo(f"Version {version.number} is active: {version.summary}.")
