"""The sandbox's first program: it joins a loopback port to the gateway's socket, and runs a command meanwhile.

`python -I -S relay.py PORT SOCKET COMMAND...`. Toprope itself is not in the sandbox, so this imports none of it.
"""

import contextlib
import socket
import subprocess
import sys
from threading import Thread


def _copy(source: socket.socket, target: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_WR)


def _join(inner: socket.socket, path: str) -> None:
    with inner, socket.socket(socket.AF_UNIX) as outer:
        outer.connect(path)
        Thread(target=_copy, args=(inner, outer), daemon=True).start()
        _copy(outer, inner)


def _serve(listener: socket.socket, path: str) -> None:
    while True:
        Thread(target=_join, args=(listener.accept()[0], path), daemon=True).start()


def main(port: str, path: str, *command: str) -> int:
    Thread(target=_serve, args=(socket.create_server(("127.0.0.1", int(port))), path), daemon=True).start()
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
