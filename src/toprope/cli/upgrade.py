"""`toprope upgrade`."""

import shlex
import sys
from pathlib import Path

import click

from toprope.cli.options import existing_folder, folder_option
from toprope.cli.output import print_diff
from toprope.core.text import printable
from toprope.harness import upgrading
from toprope.harness.folder import HarnessFolder
from toprope.harness.marker import marker_of
from toprope.harness.parsing import parse
from toprope.harness.trust import choose
from toprope.harness.writing import diff
from toprope.runtime.engine import Engine
from toprope.runtime.loading import load_checked
from toprope.store.home import home


@click.command()
@click.argument("folder", required=False, type=click.Path(path_type=Path), metavar="[DIR]")
@folder_option
@click.option("--dry-run", is_flag=True, help="Show the difference and change nothing.")
@click.option("--yes", is_flag=True, help="Do not ask. Without a terminal, nothing is asked either.")
def command(folder: Path | None, harness: Path | None, dry_run: bool, yes: bool) -> None:
    """Show what the installed seed would change in a pinned harness, and apply it. Your own changes stay."""
    if named := folder or harness:
        _upgrade(existing_folder(named), f" --harness {shlex.quote(str(named))}", dry_run=dry_run, yes=yes)
        return
    choice = choose(None, Path.cwd(), home())
    if choice.main:
        _upgrade(choice.main, "", dry_run=dry_run, yes=yes)
    else:
        click.echo("You use the installed seed as it is, so there is nothing to upgrade.")
    for notice in upgrading.notices(choice.project):
        click.echo(printable(notice))


def _upgrade(folder: HarnessFolder, where: str, *, dry_run: bool, yes: bool) -> None:
    seen, _ = folder.stored(), load_checked(folder)
    files = upgrading.upgraded(folder)
    if files is not None:
        Engine(parse(files))
        print_diff(diff(seen, files))
    for sentence in upgrading.stranded(folder):
        click.echo(printable(sentence))
    if files is None:
        from_seed = marker_of(seen).extends or folder.seed_of(seen)
        state = "has the installed seed" if from_seed else "is not built on the seed"
        click.echo(f"{folder.path} {state}, so there is nothing to upgrade.")
        return
    if marker_of(files).extends:
        click.echo("Your harness follows the installed seed already. This leaves only your changes in its files.")
    if dry_run or not (yes or not sys.stdin.isatty() or click.confirm("Apply this?", default=True)):
        click.echo("Nothing was changed.")
        return
    version = upgrading.upgrade(folder, files, seen=seen)
    click.echo(f"Version {version.number} is active. `toprope rollback{where}` undoes it.")
