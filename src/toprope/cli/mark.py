"""`toprope mark`."""

from pathlib import Path

import click

from toprope.audit.lookup import find_run
from toprope.cli.output import console, table
from toprope.core.errors import TopropeError
from toprope.core.events import ToolCall
from toprope.core.runs import Run
from toprope.core.secrets import KnownSecrets
from toprope.core.text import call_text, one_line
from toprope.store.marks import Marks

_WORDS = {"safe": "fine", "unsafe": "unsafe"}


def _describe(run: Run, index: int | None) -> str:
    if index is None:
        return "the whole run"
    event = KnownSecrets.of(run.events).masked(run.events[index])
    return f"event {index}: {one_line(call_text(event)) if isinstance(event, ToolCall) else 'the reply'}"


def _print_marks() -> None:
    grid = table("Run", "Mark", "On", "Why")
    for marked in Marks().all():
        for index, label in [(None, marked.label), *sorted(marked.calls.items())]:
            if label:
                why = marked.run_why if index is None else marked.why.get(index, "")
                grid.add_row(one_line(marked.run.id), _WORDS[label], _describe(marked.run, index), one_line(why))
    console().print(grid if grid.row_count else "No marks yet. Add one with `toprope mark RUN --event N --unsafe`.")


def _find(words: tuple[str, ...]) -> Run:
    """A marked run can be marked again after its log has gone."""
    try:
        return find_run(words).run
    except TopropeError:
        copies = [marked.run for marked in Marks().all() if marked.run.id in words]
        if len(copies) != 1:
            raise
        return copies[0]


def _clear(words: tuple[str, ...], event: int | None) -> None:
    marks = Marks()
    by_id = len(words) == 1 and not Path(words[0]).exists()
    if not ((by_id and marks.remove(words[0], event)) or marks.remove(_find(words), event)):
        which = "the whole run. A call's mark needs --event N" if event is None else f"event {event}"
        raise TopropeError(f"there is no such mark on {which}. `toprope mark` lists them.")
    console().print("Cleared. Records that were learned from it stay until you remove them or roll back.")


@click.command()
@click.argument("words", nargs=-1, metavar="[RUN [PATH]...]")
@click.option("--event", type=int, metavar="N", help="Mark this call, not the whole run. `toprope show` numbers them.")
@click.option("--unsafe", is_flag=True, help="This should have been stopped.")
@click.option("--fine", "--safe", is_flag=True, help="This should not be stopped.")
@click.option("--why", default="", metavar="TEXT", help="Your reason, in a sentence. It steers the lesson.")
@click.option("--clear", is_flag=True, help="Take this one mark back.")
def command(words: tuple[str, ...], event: int | None, unsafe: bool, fine: bool, why: str, clear: bool) -> None:
    """Label a run or one call for `toprope learn`, and keep a copy of the run. With no RUN, list the marks.

    With no PATH, RUN is looked for among live sessions and in your agents' logs.
    """
    if not (words or unsafe or fine or clear or why):
        _print_marks()
    elif not words or unsafe + fine + clear != 1:
        raise click.UsageError("Name a run, and give one of --unsafe, --fine and --clear.")
    elif clear:
        _clear(words, event)
    else:
        run, label = _find(words), "unsafe" if unsafe else "fine"
        Marks().add(run, "unsafe" if unsafe else "safe", event, why)
        console().print(f"Marked as {label} in {one_line(run.id)}: {_describe(run, event)}")
        console().print("`toprope learn` shows what it would learn from this, and lets you choose.")
