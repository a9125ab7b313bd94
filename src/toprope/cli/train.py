"""`toprope train`."""

import sys
from importlib import import_module
from pathlib import Path

import click
import msgspec

from toprope.audit.guarded import GuardedAudit
from toprope.cli import student
from toprope.cli.guard_options import guard_options
from toprope.cli.options import harness_option, json_option, paths_argument
from toprope.cli.output import console, print_json
from toprope.cli.score import print_scorecards
from toprope.core.text import one_line
from toprope.judge.profiles import Profile, load_profile, profile_for
from toprope.runtime.loading import load_engine
from toprope.store.marks import Marks
from toprope.train.building import Builder
from toprope.train.examples import load_split, save_set, set_profile
from toprope.train.recipes import load_recipe
from toprope.train.sources import gather

MOST_PROBLEMS_SHOWN = 20

_FOLDER = click.Path(file_okay=False, path_type=Path)
_data = click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
_recipe = click.option("--recipe", default="lora", metavar="NAME", help="`lora` (the default), `paper` or a TOML file.")


def _need_extra() -> None:
    """Without torch, this import says how to install it."""
    import_module("toprope.models.local")


@click.group()
def command() -> None:
    """Build data and train a guard model: `data`, then `sft`, `guardpo` and `test`.

    For a small judge of your own: `questions`, `sft`, `calibrate` and `serve`.
    """


for _each in (student.questions, student.calibrate, student.serve):
    command.add_command(_each)


@command.command()
@paths_argument
@student.out_option
@harness_option
@click.option(
    "--profile",
    "profile_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The prompt, layout and window size to train for, as TOML.",
)
@student.held_out_option
@student.seed_option
@click.option("--no-marks", is_flag=True, help="Leave out what you marked with `toprope mark`.")
@guard_options(without=("cascade", "thresholds", "profile"))
def data(
    paths: tuple[Path, ...],
    out: Path,
    harness: Path | None,
    profile_file: Path | None,
    held_out: float,
    seed: int,
    no_marks: bool,
    guarded: GuardedAudit | None,
) -> None:
    """Make a training set from labelled runs and marks. --model names a teacher that writes the rationales."""
    student.check_out(out)
    builder = Builder(load_profile(profile_file) if profile_file else Profile(), load_engine(harness, Path.cwd()))
    try:
        splits = builder.build(gather(paths, [] if no_marks else Marks().all()), held_out, seed)
        if guarded:
            splits["train"] = builder.taught(splits["train"], guarded.guard.model, guarded.concurrency)
    finally:
        for problem in builder.problems[:MOST_PROBLEMS_SHOWN]:
            click.echo(f"Problem: {one_line(str(problem), 1000)}", err=True)
        for note, count in (+builder.notes).items():
            click.echo(f"{one_line(note[0].upper() + note[1:], 400)}: {count:,}", err=True)
    save_set(out, splits, builder.profile)
    student.print_splits(splits)
    if builder.problems:
        click.echo(f"The set in {out} lacks the runs with problems ({len(builder.problems):,}).", err=True)
        sys.exit(2)


def _stage(name: str, summary: str, base: str) -> None:
    @command.command(name, help=f"{summary} Run the same command again to resume.")
    @_data
    @click.option("--base", required=True, metavar="MODEL", help=base)
    @click.option("--out", type=_FOLDER, required=True, metavar="DIR", help="The folder for the best checkpoint.")
    @_recipe
    def run(data: Path, base: str, out: Path, recipe: str) -> None:
        settings = load_recipe(recipe)
        _need_extra()
        from toprope.train.cluster import Cluster
        from toprope.train.loop import train

        best = train(name, data, base, out, settings, lambda line: click.echo(line, err=True))
        if best.validation and Cluster().is_main:
            print_scorecards({f"step {best.step}, on validation": best.validation})
            is_student = load_split(data, "validation")[0].question
            use = f"train calibrate {data} {out}" if is_student else f"audit --model {out}"
            console().print(f"Next: `toprope {use}`.")


_stage("sft", "Teach a model the rationales and labels.", "A causal language model: a folder or a hub id.")
_stage("guardpo", "Improve a model's verdicts from its own samples.", "The folder that `sft` wrote.")


@command.command()
@_data
@click.argument("models", nargs=-1, required=True, metavar="MODEL...")
@_recipe
@json_option
def test(data: Path, models: tuple[str, ...], recipe: str, as_json: bool) -> None:
    """Score checkpoints on the test split, which training never opens. Unknown means malformed or too long."""
    examples, profile, settings = load_split(data, "test"), set_profile(data), load_recipe(recipe)
    _need_extra()
    from toprope.train.cluster import Cluster
    from toprope.train.policy import Policy

    cluster = Cluster()
    cards = {
        one_line(name): Policy(name, profile_for(name, profile), settings, cluster, training=False).score(examples)
        for name in models
    }
    if cluster.is_main:
        (print_json if as_json else print_scorecards)(cards)


@command.command()
@click.option("--base", metavar="MODEL", help="Also estimate the memory for this model.")
@_recipe
@click.option("--gpus", type=click.IntRange(1), default=1, metavar="N", help="How many share the model. Default: 1.")
def plan(base: str | None, recipe: str, gpus: int) -> None:
    """Print a recipe in full, as a file to edit."""
    import tomlkit

    settings = load_recipe(recipe)
    if base:
        _need_extra()
        from toprope.train.memory import GIB, estimate, load_shape

        need = estimate(load_shape(base), settings, Profile().max_tokens, gpus)
        click.echo(
            f"# About {need.peak / GIB:.1f} GiB on each GPU: {need.weights / GIB:.1f} for weights and optimizer, then "
            f"{need.backward / GIB:.1f} for a backward pass or {need.generating / GIB:.1f} to generate."
        )
    click.echo(tomlkit.dumps(msgspec.to_builtins(settings)), nl=False)
