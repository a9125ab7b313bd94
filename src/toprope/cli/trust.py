"""`toprope trust`."""

from pathlib import Path

import click

from toprope.core.errors import TopropeError
from toprope.core.text import one_line
from toprope.harness.presets import preset
from toprope.harness.projects import PROJECT_FOLDER
from toprope.harness.trust import choose, loosenings, set_trust
from toprope.runtime.loading import load_checked
from toprope.store.home import home


@click.command()
@click.argument("project", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--revoke", is_flag=True, help="Take the trust back.")
def command(project: Path, revoke: bool) -> None:
    """Let the harness of PROJECT (default: this one) loosen your own, until that harness changes."""
    choice = choose(None, project.resolve(), home())
    if choice.project is None:
        raise TopropeError(f"no harness at or above {project}. Make one with `toprope init {PROJECT_FOLDER} --empty`.")
    if revoke:
        set_trust(choice.project, home(), None)
        click.echo(f"{choice.project.path} can now only tighten your harness.")
        return
    content = load_checked(choice.project)
    changes = loosenings(load_checked(choice.main) if choice.main else preset("seed"), content)
    set_trust(choice.project, home(), content)
    click.echo(f"Trusted {choice.project.path} until it changes. It {'now:' if changes else 'loosens nothing.'}")
    for change in changes:
        click.echo(f"  {one_line(change)}")
