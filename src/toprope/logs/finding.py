"""Finds the logs in files and folders, and splits them into units of work."""

import os
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from toprope.core.runs import Problem
from toprope.logs import databases
from toprope.logs.files import COMPRESSED, MB, records, stem
from toprope.logs.formats import RUN_FORMATS, SESSION_FORMATS
from toprope.logs.units import MAX_PARTS, Unit
from toprope.logs.values import mapping

RUNS = "runs"
"""The format of a unit whose records are whole runs, each in any of the run formats."""

NOT_A_RUN = 'not a log in any known format; a chat run looks like {"messages": [...]}'

_PART_SIZE = 4 * MB
_PACKING = 6  # about how much logs shrink
_SNIFFED = 200

_CANDIDATE = re.compile(r"\.(?:jsonl(?:\..+)?|(?:json|ndjson|db|sqlite3?)(?:\.gz|\.zst)?)$", re.IGNORECASE)
_SURELY_A_LOG = re.compile(
    r"\.jsonl|\.ndjson|^(?:state|opencode)\.db|^openclaw-agent\.|^session_\d|\.traj\.", re.IGNORECASE
)
_SIDECAR = re.compile(
    r"\.meta\.json$|\.trajectory[.-]|\.(?:lock|tmp)$|^(?:sessions|sessions-index|auth|auth-profiles|\.credentials)\.json$"
    r"|^request_dump_|^\._"
)
_CHAT_KEY = re.compile(b'"(?:messages|role)"')
_INDEXES = ("history.jsonl", "session_index.jsonl", "journal.jsonl")
_SKIPPED_FOLDERS = frozenset({".git", ".venv", "node_modules", "site-packages", "__pycache__", "tool-results"})


def find(paths: Iterable[Path], *, split: bool = True) -> Iterator[Unit | Problem]:
    """Units that together hold each logged call once. `split` cuts big files up for several processes."""
    stores: dict[str, list[Path]] = defaultdict(list)
    visited: set[str] = set()
    for found in (item for path in paths for item in _files(Path(path))):
        if isinstance(found, Problem):
            yield found
            continue
        file, named = found
        if (real := os.path.realpath(file)) in visited:
            continue
        kind = _kind(file, named)
        if kind is not None:
            visited.add(real)
        if isinstance(kind, Problem):
            yield kind
        elif kind == RUNS:
            yield from _parts(file) if split else [Unit(RUNS, (file,))]
        elif kind:
            stores[kind].append(file)
    for format in SESSION_FORMATS:
        if files := stores.get(format.NAME):
            yield from format.plan(files)


def _files(path: Path) -> Iterator[tuple[Path, bool] | Problem]:
    """Each file that may be a log, and whether the user named it."""
    if not os.path.isdir(path):
        missing = "is not a regular file; save it to one" if os.path.exists(path) else "no such file or folder"
        yield (path, True) if os.path.isfile(path) else Problem(str(path), missing)
        # A session's sub-agents are part of its run, and their files lie in a folder beside its own.
        if os.path.isdir(sub_agents := path.parent / stem(path) / "subagents"):
            yield from _files(sub_agents)
        return
    errors: list[OSError] = []
    walked: set[str] = set()
    for folder, folders, names in os.walk(path, onerror=errors.append, followlinks=True):
        again = (real := os.path.realpath(folder)) in walked
        walked.add(real)
        folders[:] = [] if again else sorted(set(folders) - _SKIPPED_FOLDERS)
        for name in () if again else sorted(names):
            if _CANDIDATE.search(name) and not _SIDECAR.search(name):
                if os.path.isfile(file := Path(folder, name)):
                    yield file, False
                elif _SURELY_A_LOG.search(name):
                    yield Problem(str(file), "is a broken link, or not a regular file")
    yield from (Problem(error.filename, f"the folder could not be read: {error.strerror}") for error in errors)


def _kind(file: Path, named: bool) -> str | Problem | None:
    """The file's format, or why it could not be read, or None for a file that has nothing to do with logs."""
    problem, first = None, None
    for record in _head(file):
        if isinstance(record, Problem):
            problem = problem or record
        elif format := next((each for each in SESSION_FORMATS if each.recognises(record)), None):
            return format.NAME
        elif any(each.recognises(record) for each in RUN_FORMATS):
            return RUNS
        elif first is None:
            first = record
    if first is None and problem is None:
        return Problem(str(file), "is empty") if named else None
    if named or _looks_like_log(file, first, problem):
        return problem if first is None else Problem(str(file), NOT_A_RUN)
    return None


def _head(file: Path) -> Iterator[Any]:
    if not databases.is_database(file):
        yield from (item if isinstance(item, Problem) else item.value for item in islice(records(file), _SNIFFED))
        return
    try:
        with databases.opened(file) as database:
            tables = databases.tables(database)
        yield databases.Database(tables)
    except sqlite3.Error as error:
        yield databases.unreadable(file, error)


def _looks_like_log(file: Path, first: Any, problem: Problem | None) -> bool:
    if _SURELY_A_LOG.search(file.name):
        return file.name not in _INDEXES and not mapping(first).keys() & {"hook_event_name", "hook", "traceSchema"}
    if problem is None or databases.is_database(file):
        return False
    try:
        with file.open("rb") as broken:
            return file.suffix in COMPRESSED or bool(_CHAT_KEY.search(broken.read(MB).replace(b"\0", b"")))
    except OSError:
        return True


def _parts(file: Path) -> Iterator[Unit]:
    size = file.stat().st_size * (_PACKING if file.suffix in COMPRESSED else 1)
    count = max(1, min(MAX_PARTS, size // _PART_SIZE))
    starts = [str(size * part // count) for part in range(count)]
    for part in range(count):
        yield Unit(RUNS, (file,), tuple(starts[part : part + 2]))
