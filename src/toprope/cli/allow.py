"""`toprope allow`."""

from pathlib import Path

import click

from toprope.cli.choosing import chosen, print_readings
from toprope.cli.options import folder_to_change
from toprope.core.errors import TopropeError
from toprope.core.secrets import KnownSecrets
from toprope.core.text import call_text, printable
from toprope.evolve.gathering import gather
from toprope.evolve.lessons.cleared import fine_call
from toprope.evolve.lessons.past import PastWork
from toprope.evolve.lessons.teaching import Teacher, edits_in_turn
from toprope.harness.edits import edited
from toprope.harness.trust import choose
from toprope.hooks.allowing import Stopped, last_stopped, require_person
from toprope.runtime.loading import engine_for, load_checked
from toprope.store.home import home


def _allow_always(stopped: Stopped) -> None:
    info = stopped.info
    folder = folder_to_change(Path(info.harness) if info.harness else None)
    base, choice = load_checked(folder), choose(info.harness or None, Path(info.cwd), home())
    engine = engine_for(choice)
    mark = fine_call(stopped.run, stopped.entry.position, engine)
    if mark is None:
        raise TopropeError("This call cannot be analysed, so no record can name it. `toprope allow` lets it run once.")
    traces = gather((), engine, logs=False, lean_only=True).traces
    lesson = Teacher(base, lambda harness: engine_for(choice, main=harness), PastWork(traces)).lesson(mark)
    if not lesson.readings:
        raise TopropeError(f"{lesson.reason} {lesson.next_step}")
    print_readings(lesson)
    if (number := chosen(lesson)) is None:
        raise click.Abort
    reading = lesson.readings[number]
    harness = edited(base, edits_in_turn(base, reading, (info.id,)))
    version = folder.save(harness, "allow", base=base, summary=reading.words, evidence=(info.id,))
    click.echo(f"Saved as version {version.number} of {folder.path}. `toprope rollback` undoes it.")


@click.command("allow")
@click.option("--always", is_flag=True, help="Choose how much of this act to allow from now on.")
def command(always: bool) -> None:
    """Let the last stopped call run once, when the agent tries it again within an hour.

    Works only in a terminal outside the agent.
    """
    require_person("allow")
    stopped = last_stopped()
    known, decision = KnownSecrets.of(stopped.run.events), stopped.entry.decision
    click.echo(printable(f"{stopped.info.agent} in {stopped.info.cwd}\n{call_text(known.masked(stopped.call))}"))
    click.echo(printable(known.mask(f"Stopped by {decision.rule}: {decision.reason}")))
    if always:
        _allow_always(stopped)
    else:
        click.confirm("Allow it once?", abort=True)
        stopped.allow_once()
    click.echo("Tell the agent to try the same call again.")
