"""The last good version of a project's harness, for while it does not load, as in the middle of a merge."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import msgspec

from toprope.core.errors import HarnessError
from toprope.core.files import write_atomic
from toprope.harness.edits import Edit, edited
from toprope.harness.folder import FORMAT, HarnessFolder, read_stored
from toprope.harness.history import Version
from toprope.harness.parsing import CONFLICT, Files
from toprope.harness.records import FILE_OF, Harness

_THEIR_SIDE = re.compile(r"(?ms)^<{7} [^\n]*\n|^(?:\|{7}(?: [^\n]*)?|={7})\n.*?^>{7} [^\n]*\n?")


class _LastGood(msgspec.Struct, frozen=True):
    format: int
    files: Files


def _file(project: HarnessFolder, home: Path) -> Path:
    return home / "projects" / f"{sha256(bytes(project.path.resolve())).hexdigest()[:16]}.json"


def remember(project: HarnessFolder, home: Path, files: Files) -> None:
    path, data = _file(project, home), msgspec.json.encode(_LastGood(FORMAT, files))
    # A full disk must not keep a harness that loads from being used.
    with suppress(OSError):
        if not path.exists() or path.read_bytes() != data:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomic(path, data)


def earlier_texts(project: HarnessFolder, home: Path) -> Iterator[Files]:
    """Best first: the text that last loaded, this branch's side of a conflict, and the stored versions."""
    with suppress(HarnessError, OSError):
        yield read_stored(_file(project, home), _LastGood).files
    with suppress(HarnessError, OSError):
        files = project.on_disk()
        if files.keys() >= set(FILE_OF.values()):
            yield {name: _THEIR_SIDE.sub("", text) for name, text in files.items()}
    for path in reversed(project.version_paths()):
        with suppress(HarnessError, OSError):
            yield read_stored(path, Version).files


def conflicted_history(project: HarnessFolder) -> list[Path]:
    """Two branches that each added a version collide in its file, after the harness itself is repaired."""
    found = []
    for path in sorted(project.history.glob("*.json")):
        with suppress(OSError):
            if path.is_file() and CONFLICT.search(path.read_text(errors="replace")):
                found.append(path)
    return found


def history_stamp(project: HarnessFolder) -> int:
    """Changes whenever `conflicted_history` may have."""
    with suppress(OSError), os.scandir(project.history) as entries:
        return max((entry.stat().st_ctime_ns for entry in entries), default=0)
    return 0


def open_to_repair(harness: Harness, paths: Sequence[Path]) -> Harness:
    """The harness, with its records against tampering lifted for edits of these paths. All its others still hold."""
    places = [os.path.join(os.path.realpath(path.parent), path.name) for path in paths] + list(map(str, paths))
    exemption = {"effect": ["write", "discard"], "path": {"under": places}}
    edits = [
        Edit(
            artifact=harness.artifact_of(record.id) or "rules", operation="exempt", scope=record.id, condition=exemption
        )
        for record in harness.records
        if record.action != "allow" and "call" in record.at and "tampering" in str(record.when).lower()
    ]
    return edited(harness, edits)
