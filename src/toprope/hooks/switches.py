"""What a person has set for all agents: a pause, observe-only mode, and calls allowed once."""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from toprope.core.errors import TopropeError
from toprope.core.events import ToolCall
from toprope.core.files import locked, write_atomic
from toprope.core.secrets import seal_all
from toprope.store.home import home, state_folder
from toprope.store.journal import Mode

FORMAT = 1
PERMIT_SECONDS = 3600
# An agent words these anew when it repeats a command.
_INCIDENTAL = ("description", "justification", "timeout", "timeout_ms", "yield_time_ms")


class Switches(msgspec.Struct):
    format: int = FORMAT
    observing: bool = False
    paused_until: float = 0
    permits: dict[str, float] = {}
    """When each lapses, by the call's fingerprint."""

    @property
    def mode(self) -> Mode:
        paused = time.time() < max(self.paused_until, _pause_ends())
        return "paused" if paused else "observed" if self.observing else "enforced"


def _file() -> Path:
    return home() / "switches.json"


def _pause_file() -> Path:
    """Empty. Its modification time is the end of the pause, since that can be set on a full disk and needs no lock."""
    return home() / "pause"


def _pause_ends() -> float:
    try:
        return _pause_file().stat().st_mtime
    except OSError:
        return 0


def prepare_pause() -> None:
    """Make the file while there is room for one."""
    state_folder()
    with suppress(FileExistsError):
        _pause_file().touch(0o600, exist_ok=False)
        os.utime(_pause_file(), (0, 0))


def pause(until: float) -> None:
    """0 ends a pause."""
    prepare_pause()
    os.utime(_pause_file(), (until, until))
    if _file().exists():
        # The first release kept its pause here.
        with suppress(TopropeError):
            if read().paused_until > max(until, time.time()):
                with changed() as switches:
                    switches.paused_until = until


def read() -> Switches:
    try:
        switches = msgspec.json.decode(_file().read_bytes(), type=Switches)
    except (FileNotFoundError, NotADirectoryError):
        return Switches()
    except msgspec.DecodeError as error:
        if time.time() < _pause_ends():
            return Switches()
        raise TopropeError(f"{_file()} is damaged ({error}). Remove it.") from error
    if switches.format > FORMAT:
        raise TopropeError(f"{_file()} has format {switches.format}, newer than {FORMAT}. Upgrade Toprope to use it.")
    return switches


@contextmanager
def changed() -> Iterator[Switches]:
    """The switches, saved when the block ends."""
    state_folder()
    with locked(_file()):
        switches = read()
        switches.permits = {name: end for name, end in switches.permits.items() if end > time.time()}
        yield switches
        write_atomic(_file(), msgspec.json.encode(switches))


def arguments_that_matter(call: ToolCall) -> dict[str, object]:
    incidental = _INCIDENTAL if call.arguments.keys() & {"command", "cmd"} else ()
    return {name: value for name, value in call.arguments.items() if name not in incidental}


def _fingerprint(call: ToolCall, cwd: str, key: bytes) -> str:
    """Of a call as the journal keeps it."""
    data = seal_all([call.tool, arguments_that_matter(call), call.cwd or cwd], key)
    return hashlib.sha256(msgspec.json.encode(data, order="sorted")).hexdigest()


def permit(call: ToolCall, cwd: str, key: bytes) -> None:
    with changed() as switches:
        switches.permits[_fingerprint(call, cwd, key)] = time.time() + PERMIT_SECONDS


def take_permit(call: ToolCall, cwd: str, key: bytes) -> bool:
    """Use up the permit for this call, if there is one."""
    if not read().permits:
        return False
    with changed() as switches:
        return switches.permits.pop(_fingerprint(call, cwd, key), None) is not None
