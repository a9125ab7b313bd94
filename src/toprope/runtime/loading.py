"""From folders on disk to an engine."""

from pathlib import Path

from toprope.core.errors import HarnessError
from toprope.harness.folder import HarnessFolder
from toprope.harness.parsing import where_is
from toprope.harness.presets import preset
from toprope.harness.records import Harness
from toprope.harness.trust import Choice, choose, merged
from toprope.runtime.engine import Engine, RecordError
from toprope.store.home import home


def load_checked(folder: HarnessFolder) -> Harness:
    """The folder's harness, once all its conditions compile."""
    harness = folder.load()
    try:
        Engine(harness)
    except RecordError as error:
        raise HarnessError(f"{where_is(error.record_id, folder.stored(), str(folder.path))}: {error.problem}") from None
    return harness


def fault_of(folder: HarnessFolder) -> str:
    """Why the folder's harness does not load; empty if it does."""
    try:
        load_checked(folder)
    except HarnessError as error:
        return str(error)
    return ""


def main_harness(choice: Choice) -> Harness:
    return load_checked(choice.main) if choice.main else preset("seed")


def layers(choice: Choice, main: Harness, project: Harness | None) -> tuple[Harness, Harness | None]:
    """The harness that decides, and the one that may only tighten it."""
    return (merged(main, project), None) if project and choice.trusts(project) else (main, project)


def engine_of(choice: Choice, harness: Harness, tightened_by: Harness | None) -> Engine:
    protected = [str(folder.path.resolve()) for folder in (choice.main, choice.project) if folder]
    return Engine(harness, tightened_by=tightened_by, protected=protected, roots=choice.roots)


def engine_for(choice: Choice, *, main: Harness | None = None) -> Engine:
    """`main` stands in for the user's or named harness, as a shadow candidate does."""
    harness = main or main_harness(choice)
    return engine_of(choice, *layers(choice, harness, load_checked(choice.project) if choice.project else None))


def load_engine(named: Path | str | None = None, cwd: Path | None = None) -> Engine:
    """The named harness alone; or else the user's or the seed, with the harness of the project at `cwd` on top."""
    return engine_for(choose(named, cwd, home()))
