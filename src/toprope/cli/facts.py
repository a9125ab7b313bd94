"""`toprope facts`."""

import click

from toprope.cli.output import console, table
from toprope.facts.registry import FACTS


@click.command()
def command() -> None:
    """List the facts that a record's conditions can test, and the control points where each is known."""
    grid = table("Fact", "Kind", "At", "Meaning")
    for name, fact in sorted(FACTS.items()):
        points = ", ".join(point for point in fact.points if point != "after_block")
        values = f" Values: {', '.join(fact.values)}." if fact.values else ""
        grid.add_row(f"{name}.NAME" if fact.keys else name, fact.kind, points, fact.doc + values)
    grid.columns[0].no_wrap = True
    grid.columns[2].max_width = 16
    out = console()
    with out.capture() as captured:
        out.print(grid)
    # Unfolded, every row would be padded to the longest meaning.
    click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))
