"""Writes that a crash cannot tear."""

import os
import stat
import tempfile
from contextlib import AbstractContextManager
from pathlib import Path


def write_atomic(path: Path, data: bytes) -> None:
    """Replace the file in one step, keeping its permissions and any link that points to it."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".tmp")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(handle)
        if path.exists():
            os.chmod(name, stat.S_IMODE(path.stat().st_mode))
        os.replace(name, path)
    except BaseException:
        Path(name).unlink(missing_ok=True)
        raise


def locked(path: Path) -> AbstractContextManager[object]:
    """Keeps other processes from changing the file meanwhile. Raises `TimeoutError` after ten seconds."""
    from filelock import FileLock

    return FileLock(f"{path}.lock", timeout=10, mode=0o600)
