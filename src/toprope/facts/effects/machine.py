"""What is known of the machine while one call is analysed: from the session so far, and from the disk."""

from typing import Any

from toprope.core.events import ToolCall
from toprope.facts.effects import paths
from toprope.facts.effects.workspace import Changes, Workspace
from toprope.facts.history import History


def project_of(history: History) -> str:
    """`.` where the log names no folder. A session that starts in the home folder or the root has no project."""
    settings = history.settings
    cwd = paths.resolve(settings.cwd or ".", "", settings.home)
    return "" if cwd == "/" or paths.at_home(cwd, settings.home) == "~" else cwd


class Machine:
    def __init__(self, call: ToolCall, history: History) -> None:
        self.call, self.history, self.workspace = call, history, history[Workspace]
        self.home, self.project = history.settings.home, project_of(history)
        self.changes = Changes()

    def look(self, question: str, path: str) -> Any:
        return self.history.look(self.call, question, path) if path.startswith("/") else None
