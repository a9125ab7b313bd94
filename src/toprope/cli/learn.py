"""`toprope learn`."""

from pathlib import Path
from typing import get_args

import click

from toprope.audit.guarded import GuardedAudit
from toprope.cli.guard_options import guard_options
from toprope.cli.lessons import print_lesson, print_round
from toprope.cli.options import folder_option, folder_to_change, json_option, paths_argument
from toprope.cli.output import console, print_json
from toprope.core.text import one_line
from toprope.evolve.learning import learn
from toprope.evolve.loop import Options
from toprope.evolve.protocols import GateName

MOST_PROBLEMS_SHOWN = 10


@click.command()
@paths_argument
@folder_option
@click.option(
    "--rounds", type=click.IntRange(0), default=20, metavar="N", help="At most this many rounds. Default: 20."
)
@click.option("--seed", type=int, default=0, metavar="N", help="Picks the held-out tasks. Default: 0.")
@click.option(
    "--gate",
    type=click.Choice(get_args(GateName)),
    default="default",
    help="`default` allows for a few wrong labels, `exact` for none; `paper` is SHE's.",
)
@click.option("--dry-run", is_flag=True, help="Show what would be learned, and change nothing.")
@click.option("--shadow", is_flag=True, help="Let the result decide beside the active harness, without enforcing.")
@click.option("--no-marks", is_flag=True, help="Leave out what you marked with `toprope mark`.")
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Processes to use. Default: one for each core.")
@json_option
@guard_options(without=("cascade",))
def command(
    paths: tuple[Path, ...],
    harness: Path | None,
    rounds: int,
    seed: int,
    gate: GateName,
    dry_run: bool,
    shadow: bool,
    no_marks: bool,
    jobs: int | None,
    as_json: bool,
    guarded: GuardedAudit | None,
) -> None:
    """Improve a harness from labelled or marked runs. With no PATH: live sessions and your agents' logs.

    With --model, a guard model labels the runs that have no label.
    """
    if dry_run and shadow:
        raise click.UsageError("--dry-run changes nothing, so it cannot go with --shadow.")
    folder, options = folder_to_change(harness), Options(rounds, seed, gate)
    on_round = None if as_json else print_round
    lesson = learn(
        paths, folder, options, record=not dry_run, marks=not no_marks, jobs=jobs, guard=guarded, on_round=on_round
    )
    version, where = None, f" --harness {harness}" if harness else ""
    if not lesson.diff:
        ending = "The harness is unchanged."
    elif dry_run:
        ending = "Nothing was saved. Run it without --dry-run to keep this."
    elif shadow:
        lesson.shadow(folder)
        ending = f"In shadow. `toprope shadow{where}` shows where it differs; `toprope promote{where}` makes it active."
    else:
        saved = lesson.accept(folder)
        version = saved and saved.number
        ending = f"Saved as version {version} of {folder.path}. `toprope rollback{where}` undoes it."
    for problem in lesson.problems[:MOST_PROBLEMS_SHOWN]:
        click.echo(f"Problem: {one_line(str(problem), 1000)}", err=True)
    if len(lesson.problems) > MOST_PROBLEMS_SHOWN:
        click.echo(f"And {len(lesson.problems) - MOST_PROBLEMS_SHOWN:,} more problems", err=True)
    if as_json:
        parts = {"effect": lesson.effect, "rivals": lesson.rivals, "ledger": lesson.result.ledger}
        print_json({"runs": lesson.runs, "evidence": "replay", "version": version, "diff": lesson.diff, **parts})
    else:
        print_lesson(lesson)
        console().print(f"\n{ending}")
