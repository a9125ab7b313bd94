"""Compiled harnesses, kept until their files change or the day ends."""

from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from pathlib import Path

from toprope.core.errors import TopropeError
from toprope.harness import shadow
from toprope.harness.presets import preset
from toprope.harness.trust import Choice, choose
from toprope.runtime.engine import Engine
from toprope.runtime.loading import engine_for
from toprope.store.home import home


@dataclass(frozen=True, slots=True, eq=False)
class Engines:
    active: Engine
    candidate: Engine | None = None
    candidate_digest: str = ""
    fault: str = ""
    """Why the harness does not load. The seed then stands in to follow the session, and every call is stopped."""


def engines_for(named: str | None, cwd: str) -> Engines:
    choice = _choice(named, cwd)
    stamp = choice.stamp(), choice.main and shadow.stamp(choice.main), date.today()
    return _load(named, cwd if choice.project else "", repr(stamp))


def _choice(named: str | None, cwd: str) -> Choice:
    return choose(named, Path(cwd) if cwd else None, home())


@lru_cache(maxsize=16)
def _load(named: str | None, cwd: str, stamp: str) -> Engines:
    choice = _choice(named, cwd)
    try:
        active = engine_for(choice)
    except (TopropeError, OSError) as error:
        return Engines(Engine(preset("seed")), fault=str(error))
    try:
        candidate = choice.main and shadow.candidate(choice.main)
        return Engines(active, engine_for(choice, main=candidate), candidate.digest) if candidate else Engines(active)
    except (TopropeError, OSError):
        # A broken candidate must not stop work. `toprope shadow` reports it.
        return Engines(active)
