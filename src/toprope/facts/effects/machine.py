"""What is known of the machine while one call is analysed: from the session so far, and from the disk."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from toprope.core.events import ToolCall
from toprope.facts.effects import paths
from toprope.facts.effects.text import UNKNOWN
from toprope.facts.effects.workspace import MachineState, Workspace, lineage
from toprope.facts.history import History


def project_of(history: History) -> str:
    """`.` where the log names no folder. A session that starts in the home folder or the root has no project."""
    return _project_at(history.settings.cwd, history.settings.home)


@lru_cache(maxsize=64)
def _project_at(cwd: str, home: str) -> str:
    cwd = paths.resolve(cwd or ".", "", home)
    return "" if cwd == "/" or paths.at_home(cwd, home) == "~" else cwd


class Machine:
    def __init__(self, call: ToolCall, history: History) -> None:
        self.call, self.history, self.workspace = call, history, history[Workspace]
        self.home, self.project = history.settings.home, project_of(history)
        self.shown = self.workspace.shown
        self.changes = MachineState()

    def look(self, question: str, path: str) -> Any:
        return self.history.look(self.call, question, path) if path.startswith("/") else None

    def content(self, path: str) -> str:
        """What the agent is known to have put in a file."""
        return self.changes.contents.get(path, self.workspace.state.contents.get(path, UNKNOWN))

    def selected(self, key: str, question: str = "", path: str = "") -> Sequence[str]:
        """What this call selected, else what the disk says, else what the session last selected or showed."""
        return self.changes.selected.get(key) or self.look(question, path) or self.workspace.state.selected.get(key, ())

    def note_worktree(self, folder: str) -> None:
        """A folder that is already there is one only if the repository says so."""
        if not self.look("exists", folder) and "precious" not in paths.known_for(folder, "", self.home):
            self.changes.worktrees.add(folder)

    def checkout_of(self, path: str) -> str:
        """The project, or the other checkout of its repository that holds the path."""
        project = self.project
        if project in ("", ".") or paths.under(path, project):
            return project
        added = (self.changes.worktrees, self.workspace.state.worktrees)
        known = [folder for folder in lineage(path) if any(folder in each for each in added)]
        for folder in known or self.look("worktrees", project) or ():
            folder = paths.without_private(folder)
            # A repository of dotfiles does not make the whole home folder a project.
            if paths.under(path, folder) and not paths.is_vital(folder, "/nowhere", self.home):
                return str(folder)
        return project
