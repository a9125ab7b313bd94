"""A guard's harness and its shadow candidate, loaded again when their files change."""

import logging
import threading
import time
from datetime import date
from pathlib import Path

from toprope.api.judges import Judges
from toprope.api.replays import EnginePair, Replays
from toprope.core.errors import TopropeError
from toprope.harness import shadow
from toprope.harness.folder import HarnessFolder
from toprope.harness.records import Harness
from toprope.harness.trust import Choice, choose
from toprope.runtime.loading import engine_for, load_checked
from toprope.store.home import home

LOOK_EVERY = 1.0
"""Seconds between looks at the files."""

_log = logging.getLogger("toprope")


class LoadedHarness:
    def __init__(self, folder: Path | None, candidate: Path | bool, judges: Judges, *, follow: bool) -> None:
        """Raises `TopropeError`. `candidate` is a folder, or whether to use the staged one."""
        self._folder, self._cwd, self._candidate = folder, Path.cwd(), candidate
        self._judges, self._follow = judges, follow
        self._lock = threading.Lock()
        self._looked = time.monotonic()
        self._loaded = self._stamp() if follow else None
        self._replays = self._load()

    def replays(self) -> Replays:
        """Under the harness that is now in force."""
        if self._follow and time.monotonic() - self._looked >= LOOK_EVERY:
            with self._lock:
                self._look()
        return self._replays

    def _look(self) -> None:
        self._looked = time.monotonic()
        try:
            if (stamp := self._stamp()) != self._loaded:
                self._loaded = stamp
                replays = self._load()
                # Files that changed while they were read may be a mix of two versions. The next look takes them.
                self._replays = replays if self._stamp() == stamp else self._replays
        except (TopropeError, OSError) as error:
            _log.error("The changed harness does not load, so the last good one stays: %s", error)

    def _choice(self) -> Choice:
        return choose(self._folder, self._cwd, home())

    def _stamp(self) -> object:
        choice = self._choice()
        named = HarnessFolder(self._candidate).stamp() if isinstance(self._candidate, Path) else None
        return choice.stamp(), choice.main and shadow.stamp(choice.main), named, date.today()

    def _load(self) -> Replays:
        choice = self._choice()
        active, candidate = engine_for(choice), self._load_candidate(choice)
        if candidate is None:
            return Replays(EnginePair(active), self._judges)
        return Replays(EnginePair(active, engine_for(choice, main=candidate), candidate.digest), self._judges)

    def _load_candidate(self, choice: Choice) -> Harness | None:
        if isinstance(self._candidate, Path):
            return load_checked(HarnessFolder(self._candidate))
        return shadow.candidate(choice.main) if self._candidate and choice.main else None
