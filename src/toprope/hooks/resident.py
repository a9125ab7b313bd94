"""The process that keeps sessions warm. A hook starts it, with a listening socket and the lock that goes with it."""

import contextlib
import marshal
import os
import socket
import sys
import threading
import time

from toprope.hooks.client import DEADLINE, SOCKET
from toprope.hooks.service import Service

IDLE_SECONDS = 900


class _Files:
    """Notices when the code is upgraded, or the state folder removed, under a running process."""

    def __init__(self, *paths: str) -> None:
        self._seen = {path: _identity(path) for path in paths}
        self._modules = 0

    def changed(self) -> bool:
        if self._modules != len(sys.modules):
            self._modules = len(sys.modules)
            for name, module in sys.modules.copy().items():
                if name.startswith("toprope") and (path := module.__file__) and path not in self._seen:
                    self._seen[path] = _identity(path)
        return any(_identity(path) != identity for path, identity in self._seen.items())


def _identity(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


def _converse(connection: socket.socket, service: Service) -> None:
    # A hook that has gone away needs no answer.
    with connection, contextlib.suppress(OSError, EOFError, ValueError):
        connection.settimeout(DEADLINE)
        connection.sendall(b"+")
        with connection.makefile("rb") as stream:
            request = marshal.loads(stream.read())
        connection.sendall(marshal.dumps(service.answer(request)))


def serve(listener: socket.socket, path: str, idle_seconds: float = IDLE_SECONDS) -> None:
    """Answer hooks until idle or outdated. Those still waiting then start a new process."""
    service, files, last = Service(), _Files(path), time.monotonic()
    listener.settimeout(min(1, idle_seconds))
    while time.monotonic() - last < idle_seconds and os.path.exists(path):
        try:
            connection, _ = listener.accept()
        except TimeoutError:
            continue
        if files.changed():
            connection.close()
            return
        last = time.monotonic()
        threading.Thread(target=_converse, args=(connection, service)).start()


def main() -> None:
    with socket.socket(fileno=int(sys.argv[1])) as listener, open(int(sys.argv[2]), "w") as lock:
        with contextlib.suppress(OSError):
            os.ftruncate(lock.fileno(), 0)
            os.write(lock.fileno(), b"%d" % os.getpid())
        os.set_inheritable(listener.fileno(), False)
        os.set_inheritable(lock.fileno(), False)
        serve(listener, os.path.abspath(SOCKET))
