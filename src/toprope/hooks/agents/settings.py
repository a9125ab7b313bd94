"""Planned changes to an agent's own files. Planning writes nothing, so that a person can see the changes first."""

import contextlib
import difflib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeVar

from toprope.core.errors import TopropeError
from toprope.core.files import write_atomic
from toprope.hooks import client

TIMEOUT = 60
"""Seconds that an agent gives the hook, well above the hook's own deadline."""
SCOPE = "TOPROPE_HOOK_SCOPE"
"""The variable that tells the user's hook from a project's, where nothing else does."""
Command = list[str]
_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class Change:
    path: Path
    before: str | None
    after: str | None
    """None where the file does not exist."""
    ours: bool = False
    """The whole file is Toprope's, so its text is of no interest."""

    def __str__(self) -> str:
        if self.ours:
            return f"--- {'remove' if self.after is None else 'write'} {self.path}"
        old, new = ((text or "").splitlines() for text in (self.before, self.after))
        return "\n".join(difflib.unified_diff(old, new, str(self.path), str(self.path), n=1, lineterm=""))

    def apply(self) -> None:
        if text_at(self.path) != self.before:
            raise TopropeError(f"{self.path} has changed meanwhile. Run the command again.")
        if self.after is None:
            self.path.unlink()
            own_folders = [folder for folder in self.path.parents[:2] if "toprope" in folder.parts[-2:]]
            with contextlib.suppress(OSError):
                for folder in own_folders if self.ours else ():
                    folder.rmdir()
        else:
            write_atomic(self.path, self.after.encode())


class Setup(Protocol):
    """`project` is None for the user's own settings."""

    def folder(self) -> Path:
        """The agent's own, which shows that it has been used here."""

    def changes(self, project: Path | None, command: Command | None) -> Iterator[Change]:
        """What makes the agent run `command` as its hook, or with None, no hook. The order is safe to stop in."""

    def installed(self, project: Path | None) -> Command | None: ...

    def obstacles(self, project: Path | None) -> list[str]:
        """Why the agent would skip the installed hook, each with its fix."""

    def gaps(self, project: Path | None) -> list[str]:
        """What an install by an earlier release misses, though it works."""


def own_judge(command: Command | None) -> str:
    """The judge's name if the command reaches it through the agent itself, and else empty."""
    options = options_of(command) if command else {}
    return "" if "base-url" in options else options.get("judge", "")


def names_own_model(command: Command | None) -> bool:
    return own_judge(command) not in ("", client.OWN_MODEL)


def options_of(command: Command) -> dict[str, str]:
    """Those of an installed hook command. One that was edited past recognition has none."""
    script = next((at for at, word in enumerate(command) if word.endswith("hook_client.py")), len(command))
    try:
        return client.options_in(command[script + 1 :])
    except ValueError:
        return {}


def text_at(path: Path) -> str | None:
    try:
        return path.read_bytes().decode("utf-8-sig")
    except FileNotFoundError:
        return None
    except UnicodeDecodeError as error:
        raise TopropeError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def json_at(path: Path, loads: Callable[[str], Any] = json.loads) -> dict[str, Any]:
    try:
        data = loads((text_at(path) or "").strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise TopropeError(f"{path} is not valid JSON ({error}). Fix it first; nothing was changed.") from error
    if not isinstance(data, dict):
        raise TopropeError(f"{path} must hold a JSON object. Fix it first; nothing was changed.")
    return data


def json_with_comments(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        import json5

        return json5.loads(text)


def with_copy(change: Change) -> Iterator[Change]:
    """Comments do not survive an edit, so a file that has any is copied first."""
    if change.before != change.after:
        try:
            json_at(change.path)
        except TopropeError:
            copy = change.path.with_name(f"{change.path.name}.before-toprope")
            yield Change(copy, text_at(copy), change.before, ours=True)
    yield change


def edited_json(path: Path, edit: Callable[[dict[str, Any]], None], loads: Callable[[str], Any] = json.loads) -> Change:
    """Keeps the file's indent and line ends, and all its text if the edit changes nothing."""
    before, data = text_at(path), json_at(path, loads)
    edit(data)
    if data == json_at(path, loads):
        return Change(path, before, before)
    if not data and not path.is_symlink():
        return Change(path, before, None)
    indent = re.search(r"^[ \t]+", before or "", re.MULTILINE)
    return rewritten(path, before, json.dumps(data, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n")


def rewritten(path: Path, before: str | None, after: str) -> Change:
    return Change(path, before, re.sub(r"\r?\n", "\r\n", after) if "\r\n" in (before or "") else after)


def section(data: dict[str, Any], key: str, empty: _T, path: Path) -> _T:
    """The mapping or list under `key`, which is added if it is missing."""
    if data.get(key) is None:
        data[key] = empty
    found = data[key]
    if not isinstance(found, type(empty)):
        kind = "list" if isinstance(empty, list) else "mapping"
        raise TopropeError(f"{path}: `{key}` must be a {kind}. Fix it first; nothing was changed.")
    return found


def drop_empty(data: dict[str, Any], keys: Sequence[str]) -> None:
    for key in keys:
        if key in data and not data[key]:
            del data[key]
