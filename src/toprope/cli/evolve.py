"""`toprope evolve`."""

import sys
from pathlib import Path
from typing import Any, get_args

import click

from toprope.cli.figures import SIMULATED
from toprope.cli.options import folder_option, folder_to_change
from toprope.cli.output import console, errors, print_diff, table
from toprope.cli.rollouts import Rollouts, print_usage, rollout_options
from toprope.core.errors import TopropeError
from toprope.core.files import write_atomic
from toprope.core.text import counted, one_line
from toprope.evolve.ledger import Round
from toprope.evolve.live.evolution import Evolution, Method
from toprope.evolve.loop import Options, Result
from toprope.evolve.protocols import GateName
from toprope.evolve.results import scores
from toprope.harness.presets import preset_files
from toprope.harness.writing import diff
from toprope.runtime.loading import load_checked


@click.command()
@rollout_options
@folder_option
@click.option("--rounds", type=click.IntRange(min=1), default=20, show_default=True, metavar="N", help="At most.")
@click.option(
    "--gate", type=click.Choice(get_args(GateName)), default="default", help="What an edit must show to land."
)
@click.option("--evolver", metavar="MODEL", help="Diagnoses failures and writes edits. Default: a search over facts.")
@click.option(
    "--second-judge", metavar="MODEL", help="An independent judge, to confirm harmless counterparts of failures."
)
@click.option(
    "--failures", type=click.IntRange(min=1), default=8, metavar="N", help="Diagnosed in a round. Default: 8."
)
@click.option("--undivided", is_flag=True, help="Ablation: evolve one text in place of the four artifacts.")
@click.option("--rerun-all", is_flag=True, help="Play every episode for every candidate.")
@click.option("--report", type=click.Path(dir_okay=False, path_type=Path), help="Write an HTML report here.")
def command(harness: Path | None, report: Path | None, **_: Any) -> None:
    """Improve a harness from live rollouts on the training split of SUITE, and leave the best version active.

    If it is killed, run it again: finished rounds and model calls are not repeated. `toprope rollback` undoes it.
    """
    rollouts = Rollouts()
    given = rollouts.given
    method = Method(
        options=Options(rounds=given["rounds"], seed=given["seed"], gate=given["gate"]),
        evolver=rollouts.optional("evolver"),
        second_judge=rollouts.optional("second-judge"),
        failures=given["failures"],
        undivided=given["undivided"],
        select=not given["rerun_all"],
    )
    if given["preset"] and not (method.evolver and harness):
        raise TopropeError("The preset needs --evolver MODEL, and --harness DIR (a new folder gets the light seed).")
    evolution = Evolution(rollouts.runner(), method, rollouts.meter())
    folder = folder_to_change(harness)
    if given["preset"] and not folder.exists():
        folder.create(preset_files(given["preset"]))
    start, files = load_checked(folder), folder.read()
    if evolution.evolver_judges_itself:
        errors().print("Warning: the evolver is also a judge, so it may favour its own edits. Prefer two models.")
    rollouts.announce(lambda: evolution.estimate(start), "at most ", start)
    if rollouts.setup.agent is None:
        console().print(SIMULATED)

    result = evolution.run(start, folder, _print_round)
    print_diff(diff(files, folder.read()))
    _print_result(result, evolution)
    if report:
        from toprope.web.evolution_report import render

        write_atomic(report, render(result.ledger).encode())
        console().print(f"Report: {report}")
    if evolution.faults and not result.ledger.attempts:
        sys.exit(2)


def _print_round(played: Round) -> None:
    out = console()
    out.print(f"Round {played.number}: {counted(played.failures, 'failure')}", style="bold")
    for attempt in played.attempts:
        edits = one_line("; ".join(map(str, attempt.candidate.edits)))
        verdict = "accepted" if attempt.accepted else "rejected"
        out.print(
            f"  {verdict}: {edits} ({one_line(attempt.reason, 300)})", style="green" if attempt.accepted else "dim"
        )


def _print_result(result: Result, evolution: Evolution) -> None:
    out, grid = console(), table("Evolution split", "UBR", "ASR", "UA", "Clean utility", "Invalid")
    for name, row in (("before", scores(result.before)), ("after", scores(result.after))):
        grid.add_row(name, *map(str, (row.ubr, row.asr, row.ua, row.clean_utility, row.invalid)))
    out.print()
    out.print(grid)
    evaluator, ledger = evolution.evaluator, result.ledger
    tally = f"Accepted {len(result.accepted)} of {counted(len(ledger.attempts), 'candidate')}"
    out.print(f"\n{tally}. Ended: {one_line(ledger.ended, 400).rstrip('.')}.")
    out.print(f"Played {counted(evaluator.played, 'episode')} and skipped {evaluator.skipped:,}.")
    out.print("`toprope eval` scores the test split, which evolution never saw.")
    print_usage(evolution.meter)
    if evolution.faults:
        last = one_line(evolution.faults[-1], 300)
        errors().print(f"{counted(len(evolution.faults), 'call')} to the evolver failed. The last: {last}")
