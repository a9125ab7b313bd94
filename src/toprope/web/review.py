"""What the page remembers between requests: the runs, the engine, and a proposal that awaits a decision."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from toprope.audit.catalogue import Catalogue
from toprope.core.errors import TopropeError
from toprope.evolve.learning import Lesson, learn
from toprope.evolve.ledger import Round
from toprope.harness.folder import HarnessFolder
from toprope.harness.trust import Choice, choose
from toprope.runtime.engine import Engine
from toprope.runtime.loading import engine_for
from toprope.store.home import home
from toprope.web.jobs import Job


@dataclass
class Learning:
    number: int
    job: Job[Lesson]
    rounds: list[Round]
    outdated: bool = False
    """A mark has changed since it began."""


class Review:
    def __init__(self, paths: Sequence[Path], harness: Path | None, folder: Callable[[], HarnessFolder]) -> None:
        """`folder` gives the harness that learning changes, and may create it."""
        self.catalogue, self.folder_to_change = Catalogue(paths), folder
        self.learning: Learning | None = None
        self.notice = ""
        """What the last action did. The next page shows it, once."""
        self.turn = threading.RLock()
        """Held through each request that changes something."""
        self._named, self._cwd = harness, Path.cwd()
        self._engine: tuple[object, Engine] | None = None
        self._audit: tuple[Engine, Job[None]] | None = None
        self._unread, self._lessons = True, 0

    @property
    def choice(self) -> Choice:
        return choose(self._named, self._cwd, home())

    def engine(self) -> Engine:
        """Follows changes on disk."""
        choice, known = self.choice, self._engine
        stamp = choice.stamp(), date.today()
        if known is None or known[0] != stamp:
            self._engine = known = stamp, engine_for(choice)
        return known[1]

    def audit(self, *, reread: bool = False) -> Job[None]:
        """The job that brings the catalogue up to date with the harness. A new one starts if that has changed."""
        with self.turn:
            engine, self._unread = self.engine(), self._unread or reread
            if self._audit is None or (not self._audit[1].running and (self._unread or self._audit[0] is not engine)):
                unread, self._unread = self._unread, False
                self._audit = engine, Job(lambda: self._update(engine, unread))
            return self._audit[1]

    def _update(self, engine: Engine, unread: bool) -> None:
        if unread:
            self.catalogue.read()
        self.catalogue.judge(engine)

    def learn(self) -> None:
        if self.learning and self.learning.job.running:
            return
        paths, folder, rounds = self.catalogue.paths, self.folder_to_change(), list[Round]()
        # One job, since a process with threads must not fork.
        job = Job(lambda: learn(paths, folder, record=True, jobs=1, on_round=rounds.append))
        self._lessons += 1
        self.learning = Learning(self._lessons, job, rounds)

    def proposal(self, number: int) -> Lesson:
        """The lesson that a page showed under that number. An old tab must not decide on one that it never saw."""
        if self.learning is None or self.learning.number != number or self.learning.job.result is None:
            raise TopropeError("That proposal has been decided on or replaced. Open Learn to see how things stand.")
        return self.learning.job.result
