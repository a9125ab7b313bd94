"""From folders on disk to an engine."""

from pathlib import Path

from toprope.core.errors import HarnessError
from toprope.harness.folder import HarnessFolder
from toprope.harness.parsing import locate, parse
from toprope.harness.presets import preset
from toprope.harness.records import FILE_OF, Harness
from toprope.harness.trust import Choice, choose, merged
from toprope.runtime.engine import Engine, RecordError
from toprope.store.home import home


def load_checked(folder: HarnessFolder) -> Harness:
    """The folder's harness, once all its conditions compile."""
    files = folder.read()
    harness = parse(files, str(folder.path))
    try:
        Engine(harness)
    except RecordError as error:
        name = FILE_OF[harness.artifact_of(error.record_id) or "tool_policy"]
        raise HarnessError(f"{locate(files, name, error.record_id, str(folder.path))}: {error.problem}") from None
    return harness


def fault_of(folder: HarnessFolder) -> str:
    """Why the folder's harness does not load; empty if it does."""
    try:
        load_checked(folder)
    except HarnessError as error:
        return str(error)
    return ""


def engine_for(choice: Choice, *, main: Harness | None = None) -> Engine:
    """`main` stands in for the user's or named harness, as a shadow candidate does."""
    harness = main or (load_checked(choice.main) if choice.main else preset("seed"))
    protected = [str(folder.path.resolve()) for folder in (choice.main, choice.project) if folder]
    if choice.project is None:
        return Engine(harness, protected=protected)
    project = load_checked(choice.project)
    if choice.trusts(project):
        return Engine(merged(harness, project), protected=protected)
    return Engine(harness, tightened_by=project, protected=protected)


def load_engine(named: Path | str | None = None, cwd: Path | None = None) -> Engine:
    """The named harness alone; or else the user's or the seed, with the harness of the project at `cwd` on top."""
    return engine_for(choose(named, cwd, home()))
