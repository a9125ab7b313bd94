"""`toprope check`."""

import sys
from pathlib import Path

import click

from toprope.cli.options import harness_option
from toprope.core.text import counted, printable
from toprope.harness.folder import HarnessFolder
from toprope.harness.parsing import locate
from toprope.harness.presets import preset, preset_files
from toprope.harness.records import FILE_OF
from toprope.harness.trust import choose
from toprope.runtime.checks import conflicts, failed_examples
from toprope.runtime.loading import load_checked
from toprope.store.home import home


@click.command()
@click.argument("folder", required=False, type=click.Path(path_type=Path), metavar="[DIR]")
@harness_option
def command(folder: Path | None, harness: Path | None) -> None:
    """Validate a harness, run each record's examples, and look for records that contradict or shadow others.

    Exit status: 0 sound, 1 an example fails or records conflict, 2 it does not load.
    """
    choice = choose(folder or harness, Path.cwd(), home())
    folders = [choice.main, choice.project] if choice.project else [choice.main]
    sound = [_check(each) for each in folders]
    sys.exit(0 if all(sound) else 1)


def _check(folder: HarnessFolder | None) -> bool:
    harness = load_checked(folder) if folder else preset("seed")
    name, files = (str(folder.path), folder.read()) if folder else ("seed", preset_files("seed"))
    complaints = failed_examples(harness) + conflicts(harness)
    for complaint in complaints:
        file = FILE_OF[harness.artifact_of(complaint.record) or "rules"]
        click.echo(printable(f"{locate(files, file, complaint.record, name)} {complaint.message}"))
    examples = sum(len(record.examples.stop) + len(record.examples.allow) for record in harness.records)
    outcome = counted(len(complaints), "problem") if complaints else "no problems"
    click.echo(f"{name}: {counted(len(harness.records), 'record')}, {counted(examples, 'example')}, {outcome}.")
    return not complaints
