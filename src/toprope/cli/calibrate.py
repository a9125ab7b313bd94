"""`toprope calibrate`."""

from pathlib import Path

import click

from toprope.audit.calibration import calibrate, save_calibration
from toprope.audit.guarded import GuardedAudit
from toprope.cli.guard_options import guard_options
from toprope.cli.output import console, table
from toprope.cli.score import labelled_paths, reading


@click.command()
@labelled_paths
@click.option(
    "--false-alarms",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.05,
    show_default=True,
    metavar="RATE",
    help="The share of safe runs that the guard model may call unsafe.",
)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), default="thresholds.json", show_default=True)
@guard_options(without=("cascade", "thresholds"))
def command(paths: tuple[Path, ...], false_alarms: float, out: Path, guarded: GuardedAudit | None) -> None:
    """Fit a threshold on the guard model's score for each agent, from labelled runs."""
    if guarded is None:
        raise click.UsageError("Name the guard model with --model.")
    with reading(paths) as runs:
        calibration = calibrate(guarded.guard, guarded.readings(runs), false_alarms)
        save_calibration(calibration, out)
        grid = table("Agent", "Threshold", "False alarms", "Recall")
        for agent, fit in calibration.agents.items():
            threshold = "too few safe runs" if fit.threshold is None else f"{fit.threshold:.6g}"
            grid.add_row(agent, threshold, str(fit.false_alarms), str(fit.recall))
        console().print(grid)
        console().print(f"Rates are on these same runs. Use it with `toprope audit --thresholds {out}`.")
