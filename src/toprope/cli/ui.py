"""`toprope ui`."""

import threading
import webbrowser
from pathlib import Path

import click

from toprope.cli.options import existing_folder, folder_to_change, harness_option, paths_argument
from toprope.core.errors import TopropeError
from toprope.web.app import serve
from toprope.web.review import Review


@click.command()
@paths_argument
@harness_option
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Default: any free one.")
@click.option("--no-open", is_flag=True, help="Print the address without opening a browser.")
def command(paths: tuple[Path, ...], harness: Path | None, port: int, no_open: bool) -> None:
    """Review runs and harness changes in a local web page. With no PATH: live sessions and your agents' logs."""
    if missing := [path for path in paths if not path.exists()]:
        raise TopropeError(f"{missing[0]}: no such file or folder.")
    if harness:
        existing_folder(harness)

    def announce(address: str) -> None:
        click.echo(address)
        click.echo("Whoever has this address can read the runs and change the harness. Ctrl-C stops it.", err=True)
        if not no_open:
            # Some browsers keep `open` waiting until they close.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    serve(Review(paths, harness, lambda: folder_to_change(harness)), port, announce)
