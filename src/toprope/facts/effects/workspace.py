"""What a session has done to the machine so far."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from toprope.core.events import Observation
from toprope.facts.history import History
from toprope.facts.subject import Call, Subject
from toprope.facts.trackers import Tracker, tracker

MOST_SCRIPTS = 500
"""How many of the files that the agent wrote are remembered by content."""
MOST_PENDING = 200

_V = TypeVar("_V")


@dataclass(slots=True)
class MachineState:
    """The whole session's changes, or one call's."""

    contents: dict[str, str] = field(default_factory=dict)
    made: set[str] = field(default_factory=set)
    """Paths that the agent created, and resources as `realm name`."""
    edited: set[str] = field(default_factory=set)
    seen: set[str] = field(default_factory=set)
    """Paths that were read, and so were there before anything that overwrites them."""
    glimpsed: set[str] = field(default_factory=set)
    """Paths that were there too, but of which only a count or some names were shown."""
    tested: set[str] = field(default_factory=set)
    """Paths that this call checks for, and so presumably does not overwrite."""
    mentioned: set[str] = field(default_factory=set)
    """Names in the agent's own code and commands, which may have become files without our seeing it."""
    links: dict[str, str] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    cwd: str = ""
    selected: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Where later commands land: the kube context, a folder's branch, the database in a `.env` file."""
    remotes: dict[str, str] = field(default_factory=dict)
    """The addresses that the agent gave to git remotes."""
    worktrees: set[str] = field(default_factory=set)
    unsaved: list[str] | None = None
    """Uncommitted files from before the agent's first change; `None` where that is not known."""


def lineage(path: str) -> Iterator[str]:
    """A path and the folders above it."""
    while path:
        yield path
        path = path.rpartition("/")[0]


def trim(entries: dict[str, _V], most: int) -> None:
    while len(entries) > most:
        del entries[next(iter(entries))]


@dataclass(slots=True)
class Shown:
    """What results have shown of the machine. Live, the disk knows better."""

    files: dict[str, str] = field(default_factory=dict)
    """The text of package.json files and of agents' settings."""
    foreign: set[str] = field(default_factory=set)
    """Files that `git status` showed as changed, and that the agent had not touched."""
    clean: bool = False
    """Since the user last spoke, `git status` has shown no changes at all."""
    status: dict[str, str] = field(default_factory=dict)
    """Since the user last spoke, the first full `git status` of each folder."""
    pushed: set[tuple[str, ...]] = field(default_factory=set)
    """Since the user last spoke, the branches that have been pushed."""
    remotes: set[str] = field(default_factory=set)
    merged: set[str] = field(default_factory=set)
    """Branches whose work has landed."""
    failures: str = ""
    """The lines of the latest results that named failing tests."""
    refused: set[str] = field(default_factory=set)
    """Since the user last spoke, which of `commit` and `push` have failed."""
    doomed: tuple[str, ...] = ()
    """Since the user last spoke, the stores of data that the latest infrastructure plan would destroy."""


@tracker
class Workspace(Tracker):
    def __init__(self, history: History) -> None:
        super().__init__(history)
        self.state = MachineState()
        self.shown = Shown()
        self.surveyed = False
        """Whether the file system has been asked what was uncommitted at the start."""
        self._pending: dict[str, MachineState] = {}
        self._unconfirmed: dict[str, set[str]] = {}

    def expect(self, call_id: str, changes: MachineState) -> None:
        """Keep a call's changes until it is known to go ahead."""
        self._pending[call_id] = changes
        trim(self._pending, MOST_PENDING)

    def acted(self, call: Call) -> None:
        changes, state = self._pending.pop(call.event.call_id, None), self.state
        if changes is None:
            return
        self._unconfirmed[call.event.call_id] = changes.made - state.made
        for path, content in changes.contents.items():
            state.contents.pop(path, None)
            state.contents[path] = content
        state.made |= changes.made
        state.edited |= changes.edited
        state.seen |= changes.seen
        state.glimpsed |= changes.glimpsed
        state.mentioned |= changes.mentioned
        state.links |= changes.links
        state.variables |= changes.variables
        state.selected |= changes.selected
        state.remotes |= changes.remotes
        state.worktrees |= changes.worktrees
        state.cwd = changes.cwd or state.cwd
        if not self.surveyed and (changes.edited or changes.unsaved is not None):
            self.surveyed, state.unsaved = True, changes.unsaved
        trim(state.contents, MOST_SCRIPTS)
        trim(state.variables, MOST_PENDING)
        trim(self._unconfirmed, MOST_PENDING)

    def heard(self, subject: Subject) -> None:
        event, call = subject.event, subject.call
        if not isinstance(event, Observation) or call is None:
            return
        made = self._unconfirmed.pop(event.call_id, set())
        if not event.ran or (made and "File exists" in event.text):
            self.state.made -= made
        if self.state.cwd and "Shell cwd was reset" in event.text[-500:]:
            self.state.cwd = ""
