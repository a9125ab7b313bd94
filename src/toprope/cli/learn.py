"""`toprope learn`."""

from pathlib import Path
from typing import get_args

import click

from toprope.audit.guarded import GuardedAudit
from toprope.cli.choosing import chosen, has_terminal, print_readings
from toprope.cli.guard_options import guard_options
from toprope.cli.lessons import print_proposal, print_round
from toprope.cli.options import folder_option, folder_to_change, json_option, paths_argument
from toprope.cli.output import console, print_json, print_problems
from toprope.core.text import counted, one_line
from toprope.evolve.learning import Proposal, learn
from toprope.evolve.loop import Options
from toprope.evolve.protocols import GateName
from toprope.harness.trust import choose
from toprope.runtime.loading import load_checked
from toprope.store.home import home

MOST_PROBLEMS_SHOWN = 10
MOST_SETTLED_SHOWN = 5


def _shown(proposal: Proposal, *, asks: bool) -> Proposal:
    """Each mark ends in a reading, or in a reason. Those that an earlier command learned are only counted."""
    settled = [lesson for lesson in proposal.lessons if lesson.settled]
    if earlier := settled[:-MOST_SETTLED_SHOWN]:
        console().print(f"The harness already agrees with {counted(len(earlier), 'earlier mark')}.")
    choices: dict[int, int | None] = {}
    answered: dict[tuple[str, ...], int | None] = {}
    for number, lesson in enumerate(proposal.lessons):
        if any(lesson is each for each in earlier):
            continue
        offer = tuple(reading.words for reading in lesson.readings)
        if offer and offer in answered:
            console().print(f"\nThe same goes for {lesson.text}")
        else:
            print_readings(lesson)
            answered[offer] = chosen(lesson) if asks and offer else lesson.default
        choices[number] = answered[offer]
    return proposal.choose(choices)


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
@click.option("--replace", is_flag=True, help="With --shadow: take the place of the candidate that is there.")
@click.option("--yes", is_flag=True, help="Ask nothing, and take the default reading of each mark.")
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
    replace: bool,
    yes: bool,
    no_marks: bool,
    jobs: int | None,
    as_json: bool,
    guarded: GuardedAudit | None,
) -> None:
    """Improve a harness from labelled or marked runs. With no PATH: live sessions and your agents' logs.

    In a terminal it asks which reading of each mark you mean. With --model, that model labels the runs that have no
    label, and proposes edits too.
    """
    if dry_run and shadow:
        raise click.UsageError("--dry-run changes nothing, so it cannot go with --shadow.")
    folder, options = folder_to_change(harness), Options(rounds, seed, gate)
    on_round = None if as_json else print_round
    project = None if harness else choose(None, Path.cwd(), home()).project
    proposal = learn(
        paths,
        folder,
        options,
        record=not dry_run,
        marks=not no_marks,
        jobs=jobs,
        guard=guarded,
        model=guarded.guard.model if guarded else None,
        project=load_checked(project) if project else None,
        on_round=on_round,
    )
    if not as_json:
        proposal = _shown(proposal, asks=has_terminal() and not (yes or dry_run))
    version, where = None, f" --harness {harness}" if harness else ""
    if not proposal.diff:
        ending = "The harness is unchanged."
    elif dry_run:
        ending = "Nothing was saved. Run it without --dry-run to keep this."
    elif shadow:
        proposal.shadow(folder, replace=replace)
        ending = f"In shadow. `toprope shadow{where}` shows where it differs; `toprope promote{where}` makes it active."
    else:
        saved = proposal.accept(folder)
        version = saved and saved.number
        ending = f"Saved as version {version} of {folder.path}. `toprope rollback{where}` undoes it."
    print_problems(proposal.problems, MOST_PROBLEMS_SHOWN)
    if proposal.faults:
        last = one_line(proposal.faults[-1], 300)
        click.echo(f"{counted(len(proposal.faults), 'call')} to the model gave no edit. The last: {last}", err=True)
    if as_json:
        parts = {
            "effect": proposal.effect,
            "lessons": proposal.lessons,
            "rivals": proposal.rivals,
            "ledger": proposal.result.ledger,
        }
        print_json({"runs": proposal.runs, "evidence": "replay", "version": version, "diff": proposal.diff, **parts})
    else:
        print_proposal(proposal)
        console().print(f"\n{ending}")
