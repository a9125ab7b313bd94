"""Compiled harnesses, kept until their files change or the day ends."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from toprope.core.errors import TopropeError
from toprope.core.text import one_line
from toprope.harness import recovery, shadow
from toprope.harness.folder import HarnessFolder
from toprope.harness.parsing import parse
from toprope.harness.presets import preset
from toprope.harness.records import Harness
from toprope.harness.trust import Choice, choose
from toprope.runtime.engine import Engine
from toprope.runtime.loading import engine_of, layers, load_checked, main_harness
from toprope.store.home import home


@dataclass(frozen=True, slots=True, eq=False)
class Engines:
    active: Engine
    candidate: Engine | None = None
    candidate_digest: str = ""
    fault: str = ""
    """Why the user's or the named harness does not load. The seed then follows the session, and every call stops."""
    notice: str = ""
    """For the person: the project's harness does not load, and what applies in its place."""


class _Project(NamedTuple):
    harness: Harness | None = None
    to_repair: tuple[Path, ...] = ()
    """What the agent may change, although it belongs to a harness."""
    notice: str = ""


def engines_for(named: str | None, cwd: str) -> Engines:
    choice = _choice(named, cwd)
    candidate = choice.main and shadow.stamp(choice.main)
    stamp = choice.stamp(), candidate, choice.project and recovery.history_stamp(choice.project), date.today()
    return _load(named, cwd if choice.project else "", repr(stamp))


def _choice(named: str | None, cwd: str) -> Choice:
    return choose(named, Path(cwd) if cwd else None, home())


@lru_cache(maxsize=16)
def _load(named: str | None, cwd: str, stamp: str) -> Engines:
    choice = _choice(named, cwd)
    try:
        project = _project(choice.project) if choice.project else _Project()
        active = _engine(choice, main_harness(choice), project)
    except (TopropeError, OSError) as error:
        return Engines(Engine(preset("seed")), fault=str(error))
    # A broken candidate must not stop work. `toprope shadow` reports it.
    with suppress(TopropeError, OSError):
        if candidate := choice.main and shadow.candidate(choice.main):
            return Engines(active, _engine(choice, candidate, project), candidate.digest, notice=project.notice)
    return Engines(active, notice=project.notice)


def _engine(choice: Choice, main: Harness, project: _Project) -> Engine:
    harness, tightened_by = layers(choice, main, project.harness)
    if project.to_repair:
        harness = recovery.open_to_repair(harness, project.to_repair)
        tightened_by = tightened_by and recovery.open_to_repair(tightened_by, project.to_repair)
    return engine_of(choice, harness, tightened_by)


def _project(folder: HarnessFolder) -> _Project:
    try:
        files, harness = folder.read(), load_checked(folder)
    except (TopropeError, OSError) as error:
        last_good = _last_good(folder)
        instead = "its last good version applies" if last_good else "only your own harness applies"
        notice = f"The project's harness does not load, so {instead} until it is repaired. {one_line(str(error), 400)}"
        return _Project(last_good, (folder.path,), notice)
    recovery.remember(folder, home(), files)
    return _Project(harness, tuple(recovery.conflicted_history(folder)))


def _last_good(folder: HarnessFolder) -> Harness | None:
    for files in recovery.earlier_texts(folder, home()):
        with suppress(TopropeError):
            return Engine(parse(files)).harness
    return None
