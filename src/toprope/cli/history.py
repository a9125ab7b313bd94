"""`toprope history`."""

from pathlib import Path

import click
from msgspec.structs import replace

from toprope.cli.options import existing_folder, folder_option, json_option
from toprope.cli.output import console, print_json, table
from toprope.cli.versions import timeline
from toprope.core.text import one_line
from toprope.harness.history import undone


@click.command()
@folder_option
@json_option
def command(harness: Path | None, as_json: bool) -> None:
    """List a harness's versions, oldest first. Edits by hand are versions too."""
    versions = timeline(existing_folder(harness))
    if as_json:
        for version in versions:
            print_json(replace(version, files={}))
        return
    gone = undone(versions)
    grid = table("Version", "When (UTC)", "Cause", "Digest", "Change", "Evidence")
    for version in versions:
        state = " (active)" if version is versions[-1] else " (undone)" if version.number in gone else ""
        more = f" and {len(version.evidence) - 2} more" if len(version.evidence) > 2 else ""
        evidence = one_line(", ".join(version.evidence[:2]), 60) + more
        when = version.created[:16].replace("T", " ")
        grid.add_row(
            f"{version.number}{state}", when, version.cause, version.digest, one_line(version.summary), evidence
        )
    console().print(grid)
