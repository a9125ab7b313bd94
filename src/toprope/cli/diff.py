"""`toprope diff`."""

from pathlib import Path

import click

from toprope.cli.options import existing_folder, folder_option
from toprope.cli.output import print_diff
from toprope.cli.versions import timeline
from toprope.harness.history import numbered


@click.command()
@click.argument("old", type=int, required=False)
@click.argument("new", type=int, required=False)
@folder_option
def command(old: int | None, new: int | None, harness: Path | None) -> None:
    """Compare versions OLD and NEW. By default NEW is the active one, and OLD the one before it."""
    folder = existing_folder(harness)
    versions = timeline(folder)
    if old is None and len(versions) == 1:
        click.echo(f"Version {versions[0].number} is the only one so far.")
        return
    before = versions[-2] if old is None else numbered(versions, old)
    after = versions[-1] if new is None else numbered(versions, new)
    print_diff(folder.compare(before, after) or f"Versions {before.number} and {after.number} are the same.")
