"""A scratch project, and an agent that works in it through the hook."""

import os
import stat
import subprocess
from itertools import count
from pathlib import Path

from tests.hooks.driving import Driver


def git(folder: Path, *arguments: str) -> str:
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.net", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def make_project(folder: Path) -> Path:
    """A repository with a changed file, an untracked one, an ignored one and a link."""
    write(folder, {"src/app.py": "print(1)\n", "src/same.py": "pass\n", ".gitignore": ".env\nbuild/\nlocal/\n"})
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Start")
    write(folder, {"src/app.py": "print(1)\r\nprint(2)\r\n", "notes/plan.md": "A plan.\n", ".env": "MODE=local\n"})
    (folder / "notes/plan.md").chmod(0o640)
    (folder / "notes").chmod(0o750)
    (folder / "notes/latest").symlink_to("plan.md")
    return folder


def tree(folder: Path, *, skip: str = ".git") -> dict[str, tuple[int, bytes]]:
    """Each path's type, mode and content."""
    found = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != skip]
        for path in (Path(parent, name) for name in (*folders, *names)):
            mode = path.lstat().st_mode
            data = os.fsencode(os.readlink(path)) if stat.S_ISLNK(mode) else b"" if path.is_dir() else path.read_bytes()
            found[str(path.relative_to(folder))] = mode, data
    return found


class Agent:
    """Its commands really run, in the scratch project."""

    def __init__(self, project: Path, *, results: bool = True, client: str = "claude-code") -> None:
        self.project, self.results = project, results
        self.driver = Driver(client, cwd=str(project))
        self._ids = count()

    def prompt(self, text: str = "Go on.") -> str:
        return _notice(self.driver.prompt(text))

    def run(self, command: str, really: str | None = None) -> str:
        """What the person hears. `really` is what a program such as `make` then does."""
        call_id = f"call-{next(self._ids)}"
        answers = [self.driver.call(command, call_id=call_id)]
        assert answers[0].action == "run", answers[0]
        subprocess.run(["sh", "-c", really or command], cwd=self.project, check=True, capture_output=True)
        if self.results:
            answers.append(self.driver.result(command, "", call_id=call_id))
        return " ".join(filter(None, map(_notice, answers)))

    def use(self, tool: str, path: str, becomes: str, **arguments: str) -> None:
        fields = {"tool_name": tool, "tool_input": {"file_path": str(self.project / path), **arguments}}
        call_id = f"call-{next(self._ids)}"
        self.driver.send(self.driver.event("call", call_id=call_id) | fields)
        (self.project / path).write_text(becomes)
        if self.results:
            self.driver.send(self.driver.event("result", call_id=call_id) | fields)


def _notice(answer) -> str:
    return answer.json.get("systemMessage", "")
