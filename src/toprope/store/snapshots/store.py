"""Where snapshots live: contents in a bare git repository, and a list of them in SQLite."""

import os
import secrets
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from hashlib import sha1
from typing import IO

from toprope.store.home import state_folder
from toprope.store.snapshots import choices, git
from toprope.store.snapshots.model import FileState, Manifest, Snapshot, SnapshotError, decode, encode

_FORMAT = 1
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS snapshots (
    number INTEGER PRIMARY KEY AUTOINCREMENT, time REAL, project BLOB, session BLOB, call_id BLOB, whole INTEGER,
    open INTEGER, ref TEXT, data BLOB
);
CREATE INDEX IF NOT EXISTS by_session ON snapshots (session, open);
CREATE INDEX IF NOT EXISTS by_project ON snapshots (project, whole);
PRAGMA user_version = {_FORMAT};
"""
# Objects stay loose, so that dropping a snapshot never means rewriting a pack.
_CONFIG = """[core]
repositoryformatversion = 0
bare = true
sharedRepository = 0600
looseCompression = 1
[pack]
compression = 0
[fastimport]
unpackLimit = 1000000
"""
_OWN = {"GIT_DIR": ".", "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_SPARE_DISK = 100 * choices.MB
"""Left free, because the journal needs room more than a snapshot does."""
_recent: dict[str, Manifest] = {}


def blob_name(data: bytes) -> str:
    digest = sha1(b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return digest.hexdigest()


def exists() -> bool:
    return (choices.folder() / "list.sqlite").exists()


@contextmanager
def opened(*, alone: bool = False, seconds: float = choices.SECONDS) -> Iterator["Store"]:
    """Many can add and read at once. Only one who is `alone` may remove contents."""
    try:
        folder = state_folder("snapshots")
        with ExitStack() as stack:
            _lock(
                stack.enter_context(open(os.open(folder / "lock", os.O_WRONLY | os.O_CREAT, 0o600), "wb")),
                alone,
                seconds,
            )
            list_file = folder / "list.sqlite"
            if not list_file.exists():
                list_file.touch(0o600)
            database = stack.enter_context(closing(sqlite3.connect(list_file, seconds, isolation_level=None)))
            yield stack.enter_context(closing(Store(str(folder / "git"), database)))
    except (OSError, sqlite3.OperationalError) as error:
        raise SnapshotError(f"{error}") from error
    except sqlite3.DatabaseError as error:
        advice = "`toprope undo --forget-all` starts anew."
        raise SnapshotError(f"The list of snapshots is damaged ({error}). {advice}") from error


def _lock(file: IO[bytes], alone: bool, seconds: float) -> None:
    import fcntl  # The usual library has no shared locks.

    give_up_at = time.monotonic() + seconds
    while True:
        try:
            return fcntl.flock(file, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > give_up_at:
                raise SnapshotError("another process is busy with the snapshots") from None
            time.sleep(0.01)


class Store:
    def __init__(self, repository: str, database: sqlite3.Connection) -> None:
        self.repository, self._database = repository, database
        self._waiting: IO[bytes] | None = None
        """Contents that the next `save` stores, in the form that `git fast-import` reads."""
        self._marks: dict[str, int] = {}
        self.added = 0
        """Bytes that have been put."""
        (found,) = database.execute("PRAGMA user_version").fetchone()
        if found > _FORMAT:
            raise SnapshotError(f"The snapshots have format {found}, newer than {_FORMAT}. Upgrade Toprope.")
        if not found:
            self._create()
        database.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;")

    def _create(self) -> None:
        for part in ("", "objects", "refs"):
            os.makedirs(os.path.join(self.repository, part), 0o700, exist_ok=True)
        for name, text in (("config", _CONFIG), ("HEAD", "ref: refs/heads/none\n")):
            with tempfile.NamedTemporaryFile("w", dir=self.repository, delete=False) as file:
                file.write(text)
            os.replace(file.name, os.path.join(self.repository, name))
        self._database.executescript(f"BEGIN IMMEDIATE; {_SCHEMA} COMMIT;")

    def close(self) -> None:
        if self._waiting:
            self._waiting.close()
        self._waiting, self._marks = None, {}

    def git(self, *arguments: str, given: bytes | IO[bytes] = b"", seconds: float = choices.SECONDS) -> bytes:
        return git.run(self.repository, *arguments, given=given, seconds=seconds, variables=_OWN)

    def put(self, data: bytes) -> str:
        """Have the next `save` store this, and give its name."""
        name = blob_name(data)
        if name not in self._marks:
            self._waiting = self._waiting or tempfile.TemporaryFile(dir=self.repository)  # noqa: SIM115 (see `close`)
            # The content passes through this file and a pack on its way to the store.
            if shutil.disk_usage(self.repository).free < _SPARE_DISK + 2 * self._waiting.tell() + 3 * len(data):
                raise SnapshotError("the disk is nearly full")
            self._marks[name] = len(self._marks) + 1
            self.added += len(data)
            self._waiting.writelines([b"blob\nmark :%d\ndata %d\n" % (self._marks[name], len(data)), data, b"\n"])
        return name

    def save(self, snapshot: Snapshot, manifest: Manifest, earlier: Snapshot | None = None) -> None:
        """Store the contents and then list the snapshot, so that one that is listed is whole."""
        data = encode(manifest)
        snapshot.manifest = blob_name(data)
        if earlier and earlier.manifest == snapshot.manifest:
            snapshot.ref = earlier.ref
        else:
            snapshot.ref = f"refs/snapshots/{secrets.token_hex(8)}"
            names = {state.blob for state in manifest.files.values() if state and state.blob}
            self._commit(snapshot.ref, {self.put(data), *names})
        self.close()
        _remember(snapshot.manifest, manifest)
        texts = map(os.fsencode, (snapshot.project, snapshot.session, snapshot.call_id))
        row = (snapshot.time, *texts, snapshot.whole, snapshot.open, snapshot.ref, encode(snapshot))
        added = self._database.execute("INSERT INTO snapshots VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        snapshot.number = added.lastrowid or 0

    def _commit(self, ref: str, names: set[str]) -> None:
        """The tree only keeps the contents alive. Paths and full modes are in the manifest, which git cannot hold."""
        assert self._waiting
        lines = [f"commit {ref}", f"committer Toprope <> {int(time.time())} +0000", "data 0"]
        for name in sorted(names):
            source = f":{self._marks[name]}" if name in self._marks else name
            lines.append(f"M 100644 {source} {name[0] if len(names) > 200 else 'all'}/{name}")
        self._waiting.write("\n".join([*lines, "", "done", ""]).encode())
        self._waiting.seek(0)
        self.git("fast-import", "--quiet", "--done", "--depth=0", given=self._waiting, seconds=2 * choices.SECONDS)

    def update(self, snapshot: Snapshot) -> None:
        row = (snapshot.open, encode(snapshot), snapshot.number)
        self._database.execute("UPDATE snapshots SET open = ?, data = ? WHERE number = ?", row)

    def remove(self, condition: str, *values: object) -> int:
        """Take snapshots off the list, and say how many. Their contents stay until they are swept."""
        return self._database.execute(f"DELETE FROM snapshots WHERE {condition}", _bound(values)).rowcount

    def select(self, condition: str, *values: object, most: int = -1) -> list[Snapshot]:
        """Newest first."""
        query = f"SELECT number, data FROM snapshots WHERE {condition} ORDER BY number DESC LIMIT {most}"
        found = []
        for number, data in self._database.execute(query, _bound(values)).fetchall():
            found.append(decode(data, Snapshot))
            found[-1].number = number
        return found

    def column(self, name: str) -> list[str]:
        """The distinct values of `project` or `ref`."""
        return [os.fsdecode(value) for (value,) in self._database.execute(f"SELECT DISTINCT {name} FROM snapshots")]

    def manifest(self, snapshot: Snapshot) -> Manifest:
        if (manifest := _recent.get(snapshot.manifest)) is None:
            data = git.blobs(self.repository, [snapshot.manifest], _OWN).get(snapshot.manifest, b"")
            _remember(snapshot.manifest, manifest := decode(data, Manifest))
        return manifest

    def contents(self, states: Iterable[FileState | None]) -> dict[str, bytes]:
        """By name. Those that a project's repository no longer has are left out."""
        names: dict[str, list[str]] = {}
        for state in states:
            if state and state.blob:
                names.setdefault(state.repository, []).append(state.blob)
        found = git.blobs(self.repository, names.pop("", []), _OWN)
        for repository, blobs in names.items():
            found |= git.blobs(repository, blobs) if git.root_of(repository) == repository else {}
        return found


def _bound(values: Iterable[object]) -> list[object]:
    return [os.fsencode(value) if isinstance(value, str) else value for value in values]


def _remember(name: str, manifest: Manifest) -> None:
    if len(_recent) > 16:
        _recent.clear()
    _recent[name] = manifest
