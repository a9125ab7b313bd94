"""What a snapshot holds, and what became of it."""

import json
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct, field

from toprope.core.errors import TopropeError

Cause = Literal[
    "turn",  # the user spoke
    "program",  # a program that could do anything
    "files",  # a call that deletes or overwrites files that it names
    "discard",  # a version control command that throws work away
    "undo",
]
What = Literal["removed", "emptied", "replaced", "edited", "mode", "added"]

_T = TypeVar("_T")


class SnapshotError(TopropeError):
    """A copy cannot be made, found or put back."""


class FileState(Struct, frozen=True, array_like=True):
    kind: Literal["file", "link", "folder"]
    mode: int = 0
    blob: str = ""
    """Git's name for the content, or for a link's target."""
    size: int = 0
    stamp: str = ""
    """While this stays the same, the file need not be read again."""
    repository: str = ""
    """For a file that was as committed: the project's own repository, which has the content."""

    def same_as(self, other: "FileState | None") -> bool:
        return other is not None and (self.kind, self.mode, self.blob) == (other.kind, other.mode, other.blob)


class Manifest(Struct, frozen=True):
    files: dict[str, FileState | None] = field(default_factory=dict)
    """By absolute path. `None` means that nothing was there."""
    commits: dict[str, str] = field(default_factory=dict)
    """For each repository: the commit that holds its files that are not listed."""
    left_out: dict[str, str] = field(default_factory=dict)
    """Paths with no copy, and why. Folders that can be rebuilt are not among them."""


class Loss(Struct, frozen=True, array_like=True):
    """How a call changed one path."""

    what: What
    before: FileState | None
    after: FileState | None


class DroppedRef(Struct, frozen=True):
    name: str
    commit: str
    command: str
    """What brings it back. Toprope never changes a project's refs itself."""


class Snapshot(Struct, kw_only=True, omit_defaults=True):
    number: int = 0
    time: float
    project: str
    cause: Cause
    session: str = ""
    call_id: str = ""
    call: str = ""
    """Masked, and on one line."""
    routine: bool = False
    """Everyday work, such as an edit, which `undo` offers only when nothing worse has happened."""
    whole: bool = False
    """It holds all of the project's uncommitted work."""
    manifest: str = ""
    ref: str = ""
    """The ref in the store that keeps its contents."""
    refs: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each repository: its branches, tags, stashes and remote refs, with their commits."""
    announced: bool = False
    """The person has heard of it, or need not."""
    open: bool = True
    """The call is not known to have ended, so the next two fields are not final."""
    losses: dict[str, Loss] = field(default_factory=dict)
    dropped: list[DroppedRef] = field(default_factory=list)
    restored: list[str] = field(default_factory=list)
    """The paths and refs among those that an undo has dealt with."""

    @property
    def is_undone(self) -> bool:
        return self.cause != "undo" and bool(self.losses) and self.losses.keys() <= set(self.restored)


def encode(value: Any) -> bytes:
    # A file's name need not be UTF-8, and only the standard library writes such a name as JSON.
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":")).encode()


def decode(data: bytes, kind: type[_T]) -> _T:
    try:
        return msgspec.convert(json.loads(data), kind)
    except (ValueError, msgspec.ValidationError) as error:
        raise SnapshotError(f"A snapshot is damaged ({error}). `toprope undo --forget-all` starts anew.") from error
