"""`toprope init`."""

from pathlib import Path

import click

from toprope.harness.folder import HarnessFolder
from toprope.harness.presets import preset_files


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), metavar="DIR")
@click.option("--empty", is_flag=True, help="Write a harness that stops nothing, in place of the seed.")
def command(folder: Path, empty: bool) -> None:
    """Write a harness into DIR. Toprope finds ~/.toprope/harness and a project's .toprope by itself."""
    HarnessFolder(folder).create(preset_files("empty" if empty else "seed"))
    click.echo(f"Wrote {'an empty' if empty else 'the seed'} harness to {folder}.")
