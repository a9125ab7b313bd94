"""`toprope undo`: bring back what an agent destroyed."""

import os
from datetime import datetime

import click

from toprope.cli.output import console, print_diff, table
from toprope.core.text import counted, one_line
from toprope.store import snapshots
from toprope.store.snapshots import Plan, Restoration, Snapshot, choices

_MOST_SHOWN = 30
_SINCE = {"added": "added by the undo", "mode": "mode changed"}


@click.command()
@click.argument("number", type=int, required=False)
@click.option("--project", default=".", metavar="DIR", help="The project, if not this folder.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@click.option("--list", "listing", is_flag=True, help="List the snapshots, each with its call and what it took.")
@click.option("--diff", is_flag=True, help="Only show what would change, with secrets masked.")
@click.option("--path", "paths", multiple=True, metavar="PATH", help="Restore only this file or folder.")
@click.option("--to", "point", type=int, metavar="NUMBER", help="Undo all that happened from this snapshot on.")
@click.option("--exclude", multiple=True, metavar="PATTERN", help="Keep no copies of this path, or of names like it.")
@click.option("--include", multiple=True, metavar="PATTERN", help="Take back an --exclude.")
@click.option("--forget", is_flag=True, help="Erase snapshot NUMBER, or all of this project's.")
@click.option("--forget-all", is_flag=True, help="Erase the snapshots of every project.")
@click.option("--on/--off", "on", default=None, help="Switch snapshots on or off.")
def command(
    number: int | None,
    project: str,
    yes: bool,
    listing: bool,
    diff: bool,
    paths: tuple[str, ...],
    point: int | None,
    exclude: tuple[str, ...],
    include: tuple[str, ...],
    forget: bool,
    forget_all: bool,
    on: bool | None,
) -> None:
    """Bring back what an agent deleted, overwrote or discarded.

    With no NUMBER, it takes the latest damage in the project. What it writes over is kept first, so an undo can be
    undone. Databases and remote services are out of its reach.
    """
    choosing = bool(exclude or include) or on is not None
    if (listing or diff or paths or point is not None) and (choosing or forget or forget_all):
        raise click.UsageError("Restore or list in one command, and change settings or forget in another.")
    if number is not None and point is not None:
        raise click.UsageError("Give NUMBER for what one call took, or --to NUMBER for all since then, not both.")
    if choosing:
        _choose(on, exclude, include)
    if forget or forget_all:
        _forget(project, number, everything=forget_all, yes=yes)
    elif listing:
        _list(project)
    elif not choosing:
        wanted = [os.path.join(project, os.path.expanduser(path)) for path in paths]
        chosen = number if point is None else point
        plan = (
            snapshots.latest(project, wanted)
            if chosen is None
            else snapshots.plan(chosen, wanted, since=point is not None)
        )
        _undo(plan, project, diff=diff, yes=yes)


def _undo(plan: Plan | None, project: str, *, diff: bool, yes: bool) -> None:
    if plan is None:
        click.echo(f"Nothing to undo in {_plain(os.path.abspath(project))}. {_why_nothing(project)}")
        return
    _show(plan)
    if not plan:
        click.echo("Nothing is left to bring back.")
    elif diff:
        print_diff(snapshots.diff(plan))
    elif not plan.changes:
        snapshots.restore(plan)
    elif yes or _agreed("Put these back?"):
        undo = snapshots.restore(plan)
        click.echo(f"Restored {counted(len(_worth_showing(plan)), 'path')}. `toprope undo {undo}` undoes this.")


def _agreed(question: str) -> bool:
    try:
        return click.confirm(question)
    except click.Abort:
        raise click.ClickException("There was no answer, so nothing was changed. --yes needs no terminal.") from None


def _why_nothing(project: str) -> str:
    if not choices.read().on:
        return "Snapshots are off; `toprope undo --on` switches them on."
    if snapshots.history(project):
        return "`toprope undo --list` shows earlier points."
    return "There are no snapshots of it. They are taken while an agent works with the hook installed."


def _plain(text: str) -> str:
    return one_line(text, 4096)


def _short(path: str, snapshot: Snapshot) -> str:
    return _plain(path.removeprefix(f"{snapshot.project}/"))


def _when(snapshot: Snapshot) -> str:
    return f"{datetime.fromtimestamp(snapshot.time):%b %d %H:%M:%S}"


def _occasion(snapshot: Snapshot) -> str:
    return "your turn" if snapshot.cause == "turn" else one_line(snapshot.call)


def _worth_showing(plan: Plan) -> list[Restoration]:
    """A folder goes without saying where something in it is shown."""
    parents = {os.path.dirname(change.path) for change in plan.changes}
    return [change for change in plan.changes if change.path not in parents or change.what == "mode"]


def _show(plan: Plan) -> None:
    snapshot, changes = plan.snapshot, _worth_showing(plan)
    click.echo(f"Snapshot {snapshot.number} of {_plain(snapshot.project)}, {_when(snapshot)}")
    click.echo(f"Taken {'at' if snapshot.cause == 'turn' else 'before'} {_occasion(snapshot)}")
    for change in sorted(changes, key=lambda change: not change.newer)[:_MOST_SHOWN]:
        note = "  (changed again since; that version will be kept)" if change.newer else ""
        click.echo(f"  {_SINCE.get(change.what, change.what):9} {_short(change.path, snapshot)}{note}")
    if len(changes) > _MOST_SHOWN:
        click.echo(f"  and {len(changes) - _MOST_SHOWN:,} more; --diff shows all")
    for path, why in list(plan.left_out.items())[:_MOST_SHOWN]:
        click.echo(f"  no copy   {_short(path, snapshot)}: {_plain(why)}")
    for ref in plan.refs:
        click.echo(f"Before the call, {_plain(ref.name)} was at {ref.commit}. To bring it back, run:")
        click.echo(f"  {_plain(ref.command)}")


def _list(project: str) -> None:
    found = [each for each in snapshots.history(project) if each.losses or each.dropped or each.cause != "program"]
    if not found:
        click.echo(f"No call has taken anything from {_plain(os.path.abspath(project))}.")
    else:
        grid = table("Number", "Time", "Before", "Took")
        for snapshot in reversed(found):
            grid.add_row(str(snapshot.number), _when(snapshot), one_line(_occasion(snapshot), 70), _took(snapshot))
        console().print(grid)
    click.echo(_settings(choices.read()))


def _took(snapshot: Snapshot) -> str:
    if snapshot.cause == "undo" and snapshot.losses.keys() <= set(snapshot.restored):
        return ""
    files = [(path, loss) for path, loss in snapshot.losses.items() if not loss.before or loss.before.kind != "folder"]
    parts = [f"{_short(path, snapshot)} ({loss.what})" for path, loss in files[:2]]
    parts += [f"{len(files) - 2:,} more"] if len(files) > 2 else []
    parts += [_plain(ref.name) for ref in snapshot.dropped[:2]]
    return ", ".join(parts) + ("; undone" if snapshot.is_undone else "")


def _settings(chosen: choices.Choices) -> str:
    excluded = f" Excluded: {_plain(', '.join(chosen.exclude))}." if chosen.exclude else ""
    return f"Snapshots are {'on' if chosen.on else 'off'}.{excluded}"


def _pattern(given: str) -> str:
    """A name, with or without wildcards, holds everywhere. Anything with a slash in it is a place."""
    given = os.path.expanduser(given)
    if not given.strip():
        raise click.UsageError("The pattern is empty. Give a path such as ./data, or a name such as '*.sqlite'.")
    return (
        os.path.realpath(given)
        if "/" in given.rstrip("/") or given[0] == "/" or not given.strip("./")
        else given.rstrip("/")
    )


def _choose(on: bool | None, exclude: tuple[str, ...], include: tuple[str, ...]) -> None:
    with choices.changed() as chosen:
        if unknown := [pattern for pattern in map(_pattern, include) if pattern not in chosen.exclude]:
            raise click.UsageError(f"{_plain(unknown[0])} is not excluded. {_settings(chosen)}")
        chosen.on = chosen.on if on is None else on
        chosen.exclude = sorted({*chosen.exclude, *map(_pattern, exclude)} - set(map(_pattern, include)))
    click.echo(snapshots.announce() if on else _settings(chosen))
    if exclude or on is False:
        click.echo("Copies that exist already stay until `toprope undo --forget` or `--forget-all`.")


def _forget(project: str, number: int | None, *, everything: bool, yes: bool) -> None:
    these = f"the snapshots of {_plain(os.path.abspath(project))}" if number is None else f"snapshot {number}"
    if not yes and not _agreed(f"Erase {'all snapshots' if everything else these} for good?"):
        return
    if everything:
        snapshots.forget_all()
        click.echo("Erased all snapshots.")
    else:
        click.echo(f"Erased {counted(snapshots.forget(project, number), 'snapshot')}.")
