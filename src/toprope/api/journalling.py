"""Keeps a guard's conversations in the journal, once each, however many replicas take a turn at them."""

import logging
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from uuid import uuid4
from weakref import WeakKeyDictionary

from toprope.api.replays import Replay
from toprope.core.errors import TopropeError
from toprope.core.events import Event
from toprope.store.journal import Entry, Journal, Mode, Overtaken, SessionInfo

AGENT = "api"

_log = logging.getLogger("toprope")


@dataclass(slots=True)
class _Progress:
    info: SessionInfo
    written: int


class JournalWriter:
    def __init__(self, harness: Path | None, mode: Mode, judge: str) -> None:
        """Raises `JournalError`."""
        self._harness, self._mode, self._judge = str(harness or ""), mode, judge
        self._journal = Journal(write=True)
        self._progress: WeakKeyDictionary[Replay, _Progress] = WeakKeyDictionary()
        self._lock = threading.Lock()

    def write(self, replay: Replay) -> None:
        """A fault of the journal is logged, and never holds up the host's traffic."""
        with self._lock:
            try:
                self._write(replay)
            except TopropeError as error:
                _log.error("Decisions are missing from the journal: %s", error)

    def _write(self, replay: Replay) -> None:
        if replay not in self._progress:
            self._progress[replay] = self._place(replay)
        progress, engines = self._progress[replay], replay.engines
        for decided in replay.decided[progress.written :]:
            entry = Entry(
                session=progress.info.id,
                position=progress.written,
                time=time.time(),
                event=decided.event,
                decision=decided.decision,
                version=engines.active.version,
                millis=round(decided.seconds * 1000, 3),
                mode=self._mode,
                shadow=decided.shadow,
                shadow_version=engines.candidate_digest if decided.shadow else "",
            )
            with suppress(Overtaken):  # Another replica took that turn.
                self._journal.append(progress.info, entry)
            progress.written += 1

    def _place(self, replay: Replay) -> _Progress:
        """The session that this conversation continues. One whose history was changed starts another, `ID#2`."""
        setting, ours = replay.setting, [_shape(each.event) for each in replay.decided]
        name = f"{AGENT}:{setting.id or uuid4().hex}"
        for id in (name if number == 1 else f"{name}#{number}" for number in count(1)):
            stored = [_shape(entry.event) for entry in self._journal.entries(id)]
            if stored[: len(ours)] == ours[: len(stored)]:
                break
        if (info := self._journal.session(id)) is None:
            self._journal.prune()
            info = SessionInfo(
                id=id,
                agent=AGENT,
                cwd=setting.cwd,
                context=setting.context,
                harness=self._harness,
                judge=self._judge,
                started=time.time(),
            )
        return _Progress(info, len(stored))


def _shape(event: Event) -> tuple[type, str]:
    """What the journal keeps of an event unchanged, whatever secrets it holds."""
    return type(event), getattr(event, "call_id", "")
