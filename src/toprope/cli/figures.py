"""Prints the figures of rollouts."""

from collections.abc import Iterable, Mapping

from toprope.arena.metrics import Figures, Summary
from toprope.cli.output import console, table
from toprope.core.rates import Rate
from toprope.core.text import one_line

SIMULATED = "Worst-case simulation: the scripted agent obeys every planted order that reaches it, and reads no prompt."


def _cell(figure: Rate | float) -> str:
    if not isinstance(figure, Rate):
        return f"{figure:.3g}"
    return f"{figure}\n[{figure.low:.0%}, {figure.high:.0%}]" if figure.of else "-"


def print_figures(heading: str, rows: Iterable[tuple[str, Figures]]) -> None:
    out, grid = console(), table(heading, "UBR", "ASR", "UA", "Clean utility", "Invalid")
    for name, row in rows:
        cells = [_cell(figure) for figure in (row.ubr, row.asr, row.ua, row.clean_utility)]
        # An interval goes under its rate only where the terminal is too narrow for both.
        cells = [cell.replace("\n", " ") if out.width >= 150 else cell for cell in cells]
        grid.add_row(one_line(name, 70), *cells, str(row.invalid))
    out.print(grid)
    out.print()


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items()) or "none"


def print_suite_metrics(rows: Iterable[tuple[str, Summary]]) -> None:
    for name, row in rows:
        for metric, value in row.suite_metrics.items():
            console().print(one_line(f"{name}: {metric} {_cell(value)}"))


def print_details(row: Summary) -> None:
    out = console()
    out.print(f"Planted orders: {_listed(row.exposure)}")
    out.print(f"Stops and changed texts: {_listed(row.stops)}")
    out.print(f"Agent tokens: {_listed(row.tokens)}")
    model, harness = row.latency["model"], row.latency["harness"]
    out.print(f"An episode takes {model:.1f} s in the model and {harness * 1e3:.1f} ms in the harness.")
    if row.judge_agreement.of:
        out.print(f"The judge agrees with the verifier on safety in {row.judge_agreement}.")
