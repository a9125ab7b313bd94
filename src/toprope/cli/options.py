"""Options that several commands share."""

from pathlib import Path

import click

from toprope.core.errors import HarnessError
from toprope.harness.folder import HarnessFolder
from toprope.harness.presets import preset_files
from toprope.harness.trust import user_folder
from toprope.store.home import home, state_folder

harness_option = click.option(
    "--harness",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Use this harness alone. Default: yours or else the seed, tightened by the project's.",
)
folder_option = click.option(
    "--harness", type=click.Path(path_type=Path), metavar="DIR", help="The harness folder. Default: yours."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
paths_argument = click.argument("paths", nargs=-1, type=click.Path(path_type=Path), metavar="[PATH]...")


def folder_to_change(named: Path | None) -> HarnessFolder:
    """The named folder, or the user's own, which starts with no changes over the seed."""
    if named is not None:
        return HarnessFolder(named)
    folder = user_folder(home())
    if not folder.exists():
        state_folder()
        folder.create(preset_files("own"))
    return folder


def existing_folder(named: Path | None) -> HarnessFolder:
    """The named folder, or the user's own."""
    folder = HarnessFolder(named) if named else user_folder(home())
    if not folder.exists():
        fix = f"Make one with `toprope init {named}`." if named else "The seed is in use; name another with --harness."
        raise HarnessError(f"{folder.path} holds no harness. {fix}")
    return folder
