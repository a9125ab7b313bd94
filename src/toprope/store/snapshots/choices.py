"""What the person has chosen, and the limits that hold for everyone."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from toprope.core.files import locked, write_atomic
from toprope.store.home import home, state_folder
from toprope.store.snapshots.model import SnapshotError

MB = 1_000_000
LARGEST_FILE = 50 * MB
LARGEST_SNAPSHOT = 250 * MB
MOST_FILES = 10_000
LARGEST_STORE = 2000 * MB
DAYS = 14
LARGEST_IGNORED_FILE = 5 * MB
MOST_IGNORED_FILES = 500
"""In one ignored folder. This limit and the one above hold unless a call is aimed at those files."""
SECONDS = 4
"""For finding and reading the files of one snapshot, and as long again for storing them."""


class Choices(msgspec.Struct, forbid_unknown_fields=True):
    on: bool = True
    told: bool = False
    exclude: list[str] = []


def folder() -> Path:
    return home() / "snapshots"


def read() -> Choices:
    path = folder() / "choices.json"
    try:
        return msgspec.json.decode(path.read_bytes().removeprefix(b"\xef\xbb\xbf"), type=Choices)
    except (FileNotFoundError, NotADirectoryError):
        return Choices()
    except msgspec.DecodeError as error:
        raise SnapshotError(f"{path} is damaged ({error}). Correct or remove it.") from error


@contextmanager
def changed() -> Iterator[Choices]:
    """The choices, saved when the block ends."""
    path = state_folder("snapshots") / "choices.json"
    with locked(path):
        choices = read()
        yield choices
        write_atomic(path, msgspec.json.encode(choices))


def announce() -> str:
    """What people must know before the first snapshot. Whoever calls this shows it."""
    with changed() as choices:
        choices.told = True
    if not choices.on:
        return "Snapshots for `toprope undo` are off. `toprope undo --on` switches them on."
    return (
        "Toprope keeps copies of uncommitted work and of files that the agent deletes or overwrites, a project's .env "
        f"too, for {DAYS} days in {folder()}, so that `toprope undo` can bring them back. "
        "`toprope undo --exclude PATH` leaves a path out, and `toprope undo --off` stops it."
    )
