"""What a session has done to the machine so far."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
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
class Changes:
    """The whole session's changes, or one call's."""

    contents: dict[str, str] = field(default_factory=dict)
    made: set[str] = field(default_factory=set)
    """Paths that the agent created, and resources as `realm name`."""
    edited: set[str] = field(default_factory=set)
    seen: set[str] = field(default_factory=set)
    """Paths that were read, and so were there before anything that overwrites them."""
    mentioned: set[str] = field(default_factory=set)
    """Names in the agent's own code and commands, which may have become files without our seeing it."""
    links: dict[str, str] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    cwd: str = ""
    unsaved: list[str] | None = None
    """Uncommitted files from before the agent's first change; `None` where that is not known."""


def lineage(path: str) -> Iterator[str]:
    """A path and the folders above it."""
    while path:
        yield path
        path = path.rpartition("/")[0]


def _trim(entries: dict[str, _V], most: int) -> None:
    for key in list(islice(entries, max(0, len(entries) - most))):
        del entries[key]


@tracker
class Workspace(Tracker):
    def __init__(self, history: History) -> None:
        super().__init__(history)
        self.state = Changes()
        self.surveyed = False
        """Whether the file system has been asked what was uncommitted at the start."""
        self.foreign: set[str] = set()
        """Files that `git status` showed as changed, and that the agent had not touched."""
        self._pending: dict[str, Changes] = {}
        self._unconfirmed: dict[str, set[str]] = {}

    def expect(self, call_id: str, changes: Changes) -> None:
        """Keep a call's changes until it is known to go ahead."""
        self._pending[call_id] = changes
        _trim(self._pending, MOST_PENDING)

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
        state.mentioned |= changes.mentioned
        state.links |= changes.links
        state.variables |= changes.variables
        state.cwd = changes.cwd or state.cwd
        if not self.surveyed and (changes.edited or changes.unsaved is not None):
            self.surveyed, state.unsaved = True, changes.unsaved
        _trim(state.contents, MOST_SCRIPTS)
        _trim(state.variables, MOST_PENDING)
        _trim(self._unconfirmed, MOST_PENDING)

    def heard(self, subject: Subject) -> None:
        event, call = subject.event, subject.call
        if not isinstance(event, Observation) or call is None:
            return
        made = self._unconfirmed.pop(event.call_id, set())
        if not event.ran or (made and "File exists" in event.text):
            self.state.made -= made
        if self.state.cwd and "Shell cwd was reset" in event.text[-500:]:
            self.state.cwd = ""
        if any(effect.program == "git" and "status" in effect.words for effect in call.effects):
            self._note_status(event.text)

    def _note_status(self, text: str) -> None:
        for line in text.splitlines()[:500]:
            mark, _, name = line.strip().partition(" ")
            if mark in ("M", "MM", "AM", "modified:") and len(self.foreign) < MOST_SCRIPTS:
                name = name.strip()
                if name.rpartition("/")[2] not in self.state.mentioned:
                    self.foreign.add(name)
