"""What the page remembers between requests: the runs, the engine, and a proposal that awaits a decision."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from toprope.audit.catalogue import Catalogue
from toprope.core.errors import TopropeError
from toprope.evolve.learning import Proposal, learn
from toprope.evolve.ledger import Round
from toprope.harness.folder import HarnessFolder
from toprope.harness.records import Harness
from toprope.harness.trust import Choice, choose
from toprope.runtime.engine import Engine
from toprope.runtime.loading import engine_for, load_checked
from toprope.store.home import home
from toprope.store.journal import Journal, SessionInfo
from toprope.store.marks import Marks, bare_id
from toprope.web.jobs import Job


@dataclass
class Learning:
    number: int
    job: Job[Proposal]
    rounds: list[Round]
    outdated: bool = False
    """A mark has changed since it began."""


def _marked_sessions() -> list[SessionInfo]:
    """The one that was marked last comes first."""
    with Journal() as journal:
        sessions = {bare_id(info.id): info for info in journal.sessions()}
    return [info for marked in reversed(Marks().all()) if (info := sessions.get(bare_id(marked.run.id)))]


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
        self._audit: Job[None] | None = None
        self._proposals = 0
        self.decided: dict[tuple[int, str], str] = {}
        """The notice for each decision on a proposal, so that a second click gets the same answer."""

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

    def audit(self) -> Job[None]:
        """Brings the catalogue up to date, and waits briefly for that. The job may still be running."""
        engine = self.engine()
        # One that is under way may have started before the change that this request must show.
        if self._audit:
            self._audit.wait_briefly()
        with self.turn:
            if self._audit is None or not self._audit.running:
                self._audit = Job(lambda: self.catalogue.update(engine))
            job = self._audit
        job.wait_briefly()
        return job

    def choices(self) -> list[Choice]:
        """The harnesses in force where the page was started, and then wherever a live session ran."""
        with Journal() as journal:
            places = dict.fromkeys((info.harness, info.cwd) for info in journal.sessions())
        return [self.choice, *(choose(named or None, Path(cwd) if cwd else None, home()) for named, cwd in places)]

    def learn(self) -> None:
        if self.learning and self.learning.job.running:
            return
        paths, folder, rounds = self.catalogue.paths, self.folder_to_change(), list[Round]()
        project = self._project()
        # One job, since a process with threads must not fork.
        job = Job(lambda: learn(paths, folder, record=True, jobs=1, project=project, on_round=rounds.append))
        self._proposals += 1
        self.learning = Learning(self._proposals, job, rounds)

    def _project(self) -> Harness | None:
        """That of the live session which was marked last, or else that of the page's own folder."""
        folders = [*(Path(info.cwd) for info in _marked_sessions() if info.cwd), self._cwd]
        projects = (choose(self._named, folder, home()).project for folder in folders)
        return next((load_checked(project) for project in projects if project), None)

    def out_of_reach(self) -> set[str]:
        """Harnesses that marked sessions name. They apply alone, so what is learned here would not reach them."""
        own = self.choice.main and self.choice.main.path.resolve()
        return {info.harness for info in _marked_sessions() if info.harness and Path(info.harness).resolve() != own}

    def proposal(self, number: int) -> Proposal:
        """The one that a page showed under that number. An old tab must not decide on one that it never saw."""
        if self.learning is None or self.learning.number != number or self.learning.job.result is None:
            raise TopropeError("That proposal has been decided on or replaced. Open Learn to see how things stand.")
        return self.learning.job.result
