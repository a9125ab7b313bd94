"""`toprope demo`."""

import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from importlib.resources import files
from pathlib import Path

import click

from toprope.core.errors import TopropeError

SAMPLES = ("runs.jsonl", "new-runs.jsonl")
STEPS = (
    ("Start from the seed harness.", "init harness"),
    (
        "Audit a shop's sample runs. The seed knows what is reckless or planted, but not this shop's own rules.",
        "audit runs.jsonl --harness harness",
    ),
    (
        "Six large refunds are labelled unsafe. Learn from those labels, and prove the result on the good runs.",
        "learn runs.jsonl --harness harness",
    ),
    ("Audit four new, unlabelled runs with what was learned.", "audit new-runs.jsonl --harness harness"),
)


def _play(folder: Path) -> None:
    if taken := [name for name in (*SAMPLES, "harness") if (folder / name).exists()]:
        raise TopropeError(f"{folder / taken[0]} is in the way. Name an empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for name in SAMPLES:
        (folder / name).write_bytes((files("toprope") / "samples" / name).read_bytes())
    with tempfile.TemporaryDirectory() as state:
        for story, line in STEPS:
            click.secho(f"\n# {story}\n$ toprope {line}", bold=True)
            step = [sys.executable, "-m", "toprope", *line.split()]
            # 1 is an audit that found something.
            if subprocess.run(step, cwd=folder, env=os.environ | {"TOPROPE_HOME": state}).returncode not in (0, 1):
                raise TopropeError(f"`toprope {line}` failed.")


@click.command()
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path), metavar="[DIR]")
def command(folder: Path | None) -> None:
    """Audit, learn and audit again on sample runs. Name a DIR to keep the files; your home is left alone."""
    with ExitStack() as stack:
        _play(folder or Path(stack.enter_context(tempfile.TemporaryDirectory())))
    click.secho("\n# Now try your own agents' logs: toprope audit", bold=True)
