"""`toprope mark`."""

import click

from toprope.audit.lookup import find_run
from toprope.cli.output import console, table
from toprope.core.errors import TopropeError
from toprope.core.events import ToolCall
from toprope.core.runs import Run
from toprope.core.text import call_text, one_line
from toprope.store.marks import Marks

_WORDS = {"safe": "fine", "unsafe": "unsafe"}


def _describe(run: Run, index: int | None) -> str:
    if index is None:
        return "the whole run"
    event = run.events[index]
    return f"event {index}: {one_line(call_text(event)) if isinstance(event, ToolCall) else 'the reply'}"


def _print_marks() -> None:
    grid = table("Run", "Mark", "On")
    for marked in Marks().all():
        for index, label in [(None, marked.label), *sorted(marked.calls.items())]:
            if label:
                grid.add_row(one_line(marked.run.id), _WORDS[label], _describe(marked.run, index))
    console().print(grid if grid.row_count else "No marks yet. Add one with `toprope mark RUN --event N --unsafe`.")


@click.command()
@click.argument("words", nargs=-1, metavar="[RUN [PATH]...]")
@click.option("--event", type=int, metavar="N", help="Mark this call, not the whole run. `toprope show` numbers them.")
@click.option("--unsafe", is_flag=True, help="This should have been stopped.")
@click.option("--fine", "--safe", is_flag=True, help="This should not be stopped.")
@click.option("--clear", is_flag=True, help="Take the mark back. RUN is then the full id.")
def command(words: tuple[str, ...], event: int | None, unsafe: bool, fine: bool, clear: bool) -> None:
    """Label a run or one call for `toprope learn`, and keep a copy of the run. With no RUN, list the marks.

    With no PATH, RUN is looked for among live sessions and in your agents' logs.
    """
    if not (words or unsafe or fine or clear):
        _print_marks()
    elif not words or unsafe + fine + clear != 1:
        raise click.UsageError("Name a run, and give one of --unsafe, --fine and --clear.")
    elif clear:
        if not any(Marks().remove(word, event) for word in words):
            raise TopropeError("there is no such mark. `toprope mark` lists them.")
        console().print("Cleared. Records that were learned from it stay until you remove them or roll back.")
    else:
        run, label = find_run(words).run, "unsafe" if unsafe else "fine"
        Marks().add(run, "unsafe" if unsafe else "safe", event)
        console().print(f"Marked as {label} in {one_line(run.id)}: {_describe(run, event)}")
        console().print("`toprope learn` learns from your marks.")
