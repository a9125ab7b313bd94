"""`toprope promote`."""

from pathlib import Path

import click

from toprope.cli.options import existing_folder, folder_option
from toprope.cli.output import print_diff
from toprope.harness import shadow
from toprope.harness.writing import diff


@click.command()
@folder_option
def command(harness: Path | None) -> None:
    """Make the shadow candidate the active harness. `toprope rollback` undoes it."""
    folder = existing_folder(harness)
    version = shadow.promote(folder)
    print_diff(diff(folder.versions()[-2].files, version.files))
    click.echo(f"Version {version.number} is active.")
