"""Terminal output. Markup is off, so that text from a run stays text."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from toprope.core.decisions import Action
from toprope.core.text import one_line, printable, printable_json

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table

STYLE_OF: dict[Action, str] = {
    "block": "bold red",
    "ask": "bold yellow",
    "judge": "bold yellow",
    "sanitize": "cyan",
    "warn": "blue",
    "allow": "green",
}


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    # Piped output is for grep and files, so its lines are not folded.
    piped = not (sys.stderr if stderr else sys.stdout).isatty()
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=1000 if piped else None)


def errors() -> "Console":
    return console(stderr=True)


def print_json(value: Any) -> None:
    sys.stdout.write(printable_json(msgspec.json.encode(value).decode()) + "\n")


def print_problems(problems: Sequence[object], most: int | None, how_to_see_all: str = "") -> None:
    shown = problems[:most]
    for problem in shown:
        print(f"Problem: {one_line(str(problem), 1000)}", file=sys.stderr)
    if len(problems) > len(shown):
        print(f"And {len(problems) - len(shown):,} more problems{how_to_see_all}", file=sys.stderr)


def print_diff(diff: str) -> None:
    out = console()
    for line in printable(diff).splitlines():
        heading = line.startswith(("+++", "---"))
        out.print(line, style="bold" if heading else {"+": "green", "-": "red", "@": "cyan"}.get(line[:1]))


def table(*headers: str) -> "Table":
    from rich.table import Table

    grid = Table(box=None, pad_edge=False, header_style="bold")
    for header in headers:
        grid.add_column(header, overflow="fold")
    return grid
