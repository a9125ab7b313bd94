"""`toprope promote`."""

from pathlib import Path

import click

from toprope.cli.options import existing_folder, folder_option
from toprope.cli.versions import print_change, print_differences
from toprope.evolve.shadowing import promote, shadow_report


@click.command()
@folder_option
def command(harness: Path | None) -> None:
    """Make the shadow candidate the active harness. `toprope rollback` undoes it."""
    folder = existing_folder(harness)
    if report := shadow_report(folder):
        print_differences(report)
        click.echo()
    print_change(folder, promote(folder))
