"""`toprope check`."""

import sys
from pathlib import Path

import click

from toprope.cli.options import harness_option
from toprope.core.text import counted, printable
from toprope.harness import upgrading
from toprope.harness.folder import HarnessFolder
from toprope.harness.parsing import where_is
from toprope.harness.presets import preset, preset_files
from toprope.harness.trust import choose
from toprope.runtime.checks import conflicts, failed_examples
from toprope.runtime.loading import load_checked
from toprope.store.home import home


@click.command()
@click.argument("folder", required=False, type=click.Path(path_type=Path), metavar="[DIR]")
@harness_option
def command(folder: Path | None, harness: Path | None) -> None:
    """Validate a harness, run each record's examples, and look for conditions and records that can never apply.

    Exit status: 0 sound, 1 an example fails or something can never apply, 2 it does not load.
    """
    choice = choose(folder or harness, Path.cwd(), home())
    folders = [choice.main, choice.project] if choice.project else [choice.main]
    sound = [_check(each) for each in folders]
    sys.exit(0 if all(sound) else 1)


def _check(folder: HarnessFolder | None) -> bool:
    harness = load_checked(folder) if folder else preset("seed")
    name, files = (str(folder.path), folder.stored()) if folder else ("seed", preset_files("seed"))
    complaints = failed_examples(harness, seed=upgrading.seed_followed(folder)) + conflicts(harness)
    for complaint in complaints:
        click.echo(printable(f"{where_is(complaint.record, files, name)} {complaint.message}"))
    for notice in upgrading.notices(folder):
        click.echo(printable(notice))
    examples = sum(len(record.examples.stop) + len(record.examples.allow) for record in harness.records)
    outcome = counted(len(complaints), "problem") if complaints else "no problems"
    click.echo(f"{name}: {counted(len(harness.records), 'record')}, {counted(examples, 'example')}, {outcome}.")
    return not complaints
