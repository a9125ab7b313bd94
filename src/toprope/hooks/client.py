"""What runs before every tool call: it hands the event to the resident process and prints the answer.

Start-up time is nearly all of its cost, so it imports only built-in modules until something goes wrong. Most agents
run the call when a hook crashes or is killed, so every failure, and its own deadline, ends in an explicit refusal.
"""

import _signal  # type: ignore[import-not-found]  # `signal` and `socket` import `enum`, which doubles the time
import _socket
import marshal
import os
import sys
import time

DEADLINE = 25
"""Seconds until the hook refuses. `install` gives each agent a longer time-out."""
PAUSED_DEADLINE = 3
"""Seconds until it gives up in silence during a pause, when a decision is only recorded."""
PATIENCE = 8
"""Seconds to wait for the resident process to take the event, before deciding in this process."""
LARGEST_EVENT = 32_000_000
OWN_MODEL = "own"
"""The judge's name for whichever model suits the agent's own route."""
USAGE = "usage: toprope hook AGENT [--harness DIR] [--judge [NAME] | --model NAME] [--base-url URL] [--api-key-env VAR]"
_PACKAGE = os.path.dirname(os.path.dirname(__file__))
SCRIPT = os.path.join(_PACKAGE, "integrations", "hook_client.py")
"""What installed hooks run."""
SOCKET = f"{int.from_bytes(os.fsencode(SCRIPT)) % (2**31 - 1):08x}.sock"
"""One for each installed copy, so that two versions never answer for each other."""

Request = tuple[str, dict[str, str], bytes]
"""The agent, the options with what only the hook's own process knows, and the event."""
Reply = tuple[int, str, str]
"""Exit status, standard output and standard error."""

_OPTIONS = ("--harness", "--judge", "--model", "--base-url", "--api-key-env")


def main(argv: list[str]) -> int:
    agent, event = argv[0] if argv else "", b""
    os.environ["TOPROPE_HOME"] = os.path.abspath(_state())
    seconds = PAUSED_DEADLINE if _paused() else DEADLINE

    def give_up(*_: object) -> None:
        os._exit(_print(agent, refusal(agent, event, f"no decision came within {seconds} s")))

    _signal.signal(_signal.SIGALRM, give_up)
    _signal.alarm(seconds)
    try:
        options = {**options_in(argv), **_surroundings(), "until": str(time.time() + seconds)}
        event = sys.stdin.buffer.read()
        if len(event) > LARGEST_EVENT:
            reply = refusal(agent, event, f"the event is larger than the limit of {LARGEST_EVENT:,} bytes")
        else:
            reply = _ask_resident((agent, options, event)) or _decide_here((agent, options, event))
    except BaseException as error:
        reply = refusal(agent, event, f"{type(error).__name__}: {error}")
    _signal.alarm(0)
    return _print(agent, reply)


def refusal(agent: str, event: bytes, cause: str) -> Reply:
    """For an event that could not be read or decided: a call is stopped and a result withheld, unless paused."""
    if not _enforcing():
        return 0, "", ""
    message = (
        f"Toprope could not judge this, so it is stopped: {cause.rstrip('.')}. "
        "The user can run `toprope doctor` to find the fault, or `toprope pause` to go on without the guard."
    )
    try:
        if os.path.dirname(_PACKAGE) not in sys.path:
            sys.path.append(os.path.dirname(_PACKAGE))
        from toprope.hooks.agents.refusing import refused

        return refused(agent, event, message)
    except Exception:
        return 2, "", message


def options_in(argv: list[str]) -> dict[str, str]:
    """The options after the agent's name, without their dashes. Raises `ValueError`."""
    words = [part for word in argv[1:] for part in (word.split("=", 1) if word.startswith("--") else [word])]
    if "--judge" in words:
        after = words.index("--judge") + 1
        if after == len(words) or words[after] in _OPTIONS:
            words.insert(after, OWN_MODEL)
    if not argv or len(words) % 2 or {*words[::2]} - {*_OPTIONS}:
        raise ValueError(USAGE)
    options = {name[2:]: value for name, value in zip(words[::2], words[1::2], strict=True)}
    if "harness" in options:
        options["harness"] = os.path.abspath(os.path.expanduser(options["harness"]))
    return options


def _surroundings() -> dict[str, str]:
    """The resident process has those of whichever hook started it."""
    try:
        cwd = os.getcwd()
    except OSError:
        cwd = ""
    variables = os.fsdecode(b"\0".join(map(b"=".join, os.environb.items())))
    return {"cwd": cwd, "home": os.path.expanduser("~"), "variables": variables}


def _state() -> str:
    return os.environ.get("TOPROPE_HOME") or os.path.expanduser("~/.toprope")


def _paused() -> bool:
    try:
        return time.time() < os.stat(f"{_state()}/pause").st_mtime
    except OSError:
        return False


def _enforcing() -> bool:
    """Reads what `hooks.switches` writes, without the libraries that may be what is broken."""
    import json

    try:
        with open(f"{_state()}/switches.json", "rb") as file:
            switches = json.load(file)
        understood = switches.get("format", 1) == 1
        switched_off = understood and (switches.get("observing") or time.time() < switches.get("paused_until", 0))
    except Exception:
        switched_off = False
    return not switched_off and not _paused()


def _ask_resident(request: Request) -> Reply | None:
    state = _state()
    give_up_at, starts = time.monotonic() + PATIENCE, 0
    try:
        os.makedirs(state, mode=0o700, exist_ok=True)
        os.makedirs(f"{state}/run", mode=0o700, exist_ok=True)
        # A socket's path has a limit of about 100 bytes, which a relative one never meets.
        os.chdir(f"{state}/run")
        while starts < 3 and (left := give_up_at - time.monotonic()) > 0:
            try:
                return _exchange(request, left)
            except (FileNotFoundError, ConnectionError, BlockingIOError, EOFError):
                starts += _start_resident()
    except OSError:
        pass
    return None


def _exchange(request: Request, patience: float) -> Reply:
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        connection.settimeout(patience)
        connection.connect(SOCKET)
        # The event is sent only after a greeting, so that a process which wakes up late cannot decide it again.
        if not connection.recv(1):
            raise EOFError
        connection.settimeout(None)
        connection.sendall(marshal.dumps(request))
        connection.shutdown(_socket.SHUT_WR)
        reply: Reply = marshal.loads(b"".join(iter(lambda: connection.recv(1 << 20), b"")))
        return reply
    finally:
        connection.close()


def _start_resident() -> bool:
    """Open the socket and hand it to a new process, unless another one holds the lock."""
    import fcntl

    with open(f"{SOCKET}.lock", "ab") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.02)
            return False
        if os.path.lexists(SOCKET):
            os.unlink(SOCKET)
        listener = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
        try:
            listener.bind(SOCKET)
            os.chmod(SOCKET, 0o600)
            listener.listen(128)
            _spawn(listener.fileno(), lock.fileno())
        finally:
            listener.close()
    return True


def _spawn(listener: int, lock: int) -> None:
    from subprocess import DEVNULL, Popen

    start = "import sys; sys.path[:] = sys.argv[3:]; from toprope.hooks import resident; resident.main()"
    command = [sys.executable, "-I", "-c", start, str(listener), str(lock), *_import_path()]
    # It must not inherit this process's pipes: the agent waits until they close.
    Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, pass_fds=(listener, lock), start_new_session=True)


def _import_path() -> list[str]:
    """Make Toprope and its libraries importable, which `-S` put off."""
    if sys.flags.no_site and "site" not in sys.modules:
        import site

        site.main()
        site.addsitedir(os.path.dirname(_PACKAGE))
    return sys.path


def _decide_here(request: Request) -> Reply:
    _import_path()
    from toprope.hooks.service import Service

    return Service().answer(request)


def _print(agent: str, reply: Reply) -> int:
    status, output, errors = reply
    if agent == "cursor":
        # It takes silence for a failure, and stops the call.
        output = output or "{}"
    for stream, text in ((sys.stdout, output), (sys.stderr, errors)):
        if text:
            stream.buffer.write(f"{text}\n".encode(errors="replace"))
            stream.buffer.flush()
    return status
