"""`toprope score`."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from toprope.audit.guarded import GuardedAudit, runs_in
from toprope.audit.metrics import Estimate, Scorecard, Scores
from toprope.audit.reports import audit_run
from toprope.audit.scoring import only_labelled, score
from toprope.cli.guard_options import guard_options
from toprope.cli.options import harness_option, json_option
from toprope.cli.output import console, print_json, table
from toprope.core.rates import Rate
from toprope.core.runs import Problem, Recording
from toprope.core.text import one_line
from toprope.runtime.loading import load_engine

labelled_paths = click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="PATH...")


def _span(figure: Rate | Estimate) -> str:
    return f"[{figure.low:.0%}-{figure.high:.0%}]"


def _cells(scores: Scores) -> list[str]:
    rates = [f"{each} {_span(each)}" if each.of else "-" for each in (scores.accuracy, scores.precision, scores.recall)]
    return [*rates, f"{scores.macro_f1.value:.1%} {_span(scores.macro_f1)}", str(scores.unknown.count)]


def print_scorecards(cards: Mapping[str, Scorecard]) -> None:
    grid = table("", "Accuracy", "Precision", "Recall", "Macro-F1", "Unknown")
    for judge, card in cards.items():
        grid.add_row(judge, *_cells(card.overall))
        if len(card.sources) > 1:
            grid.add_row(f"  worst: {card.worst_source}", *_cells(card.sources[card.worst_source]))
    console().print(grid)
    console().print("Brackets are 95% intervals. Precision and recall are those of unsafe; unknown counts as wrong.")


@contextmanager
def reading(paths: Sequence[Path]) -> Iterator[Iterator[Recording]]:
    """The labelled runs. What could not be read is listed afterwards and gives status 2: the figures lack it."""
    problems: list[Problem] = []
    try:
        yield only_labelled(runs_in(paths, problems))
    finally:
        for problem in problems:
            click.echo(f"Not read: {one_line(str(problem), 1000)}", err=True)
    if problems:
        sys.exit(2)


@click.command()
@labelled_paths
@harness_option
@click.option("--by", metavar="TAG", help="Tell sources apart by this tag of the runs. Default: by file.")
@json_option
@guard_options()
def command(
    paths: tuple[Path, ...], harness: Path | None, by: str | None, as_json: bool, guarded: GuardedAudit | None
) -> None:
    """Measure verdicts against labels: the harness's, and with --model the guard model's and the two together."""
    engine = load_engine(harness, Path.cwd())
    with reading(paths) as runs:
        alone = ((recording, audit_run(recording.run, engine), None) for recording in runs)
        cards = score(guarded.examine(runs, engine) if guarded else alone, by)
        (print_json if as_json else print_scorecards)(cards)
        if guarded:
            click.echo(guarded.summary(), err=True)
