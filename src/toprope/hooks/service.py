"""From a hook's bytes to its answer. The resident process keeps one of these; a hook left alone makes its own."""

import json
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial

import msgspec

from toprope.core.decisions import Ruling
from toprope.core.errors import TopropeError
from toprope.core.text import one_line
from toprope.hooks import switches
from toprope.hooks.agents import dialect
from toprope.hooks.agents.exchange import Incoming, Json, Outcome
from toprope.hooks.agents.senders import sender
from toprope.hooks.client import LARGEST_EVENT, Reply, Request, refusal
from toprope.hooks.judging import Outage, errand_for
from toprope.hooks.live import LiveSession
from toprope.hooks.options import HookOptions, Late, hook_options
from toprope.hooks.repeats import Repeats, borrowed_options
from toprope.judge.asking import Deferred
from toprope.store.journal import Journal, Overtaken, SessionInfo

WARM_SESSIONS = 32
_KNOWN_TASKS = 1000


@dataclass(slots=True)
class _Slot:
    """A session's place in memory."""

    name: str
    turn: threading.Lock = field(default_factory=threading.Lock)
    live: LiveSession | None = None
    outage: Outage = field(default_factory=Outage)


class Service:
    """Safe for threads. Only events of one session take turns, and none holds its turn while the judge thinks."""

    def __init__(self) -> None:
        self._tables = threading.Lock()
        self._slots: dict[str, _Slot] = {}
        self._tasks: dict[str, str] = {}
        self._repeats = Repeats()
        self._opening = threading.Lock()
        self._journal: Journal | None = None
        self._inode = 0

    def answer(self, request: Request) -> Reply:
        """Never raises. Whatever cannot be decided and recorded is refused, unless enforcement is off."""
        installed_for, given, raw = request
        try:
            payload = _parsed(raw)
            agent = sender(installed_for, payload)
            incoming = dialect(agent).read(payload)
            if incoming is None:
                return 0, "", ""
            if agent != installed_for:
                given = borrowed_options(agent, incoming.cwd, given)
            options = hook_options(agent, given)
            outcome = self._repeats.once(installed_for, incoming, options, partial(self._outcome, incoming, options))
            answer = dialect(agent).answer(payload, incoming, outcome)
        except Exception as error:
            known = isinstance(error, TopropeError | msgspec.MsgspecError)
            cause = str(error) if known else f"{type(error).__name__}: {error}"
            return refusal(installed_for, raw, one_line(cause, 600))
        # Some versions of Hermes read only the JSON, and others the status.
        blocked = answer.get("action") == "block"
        return 2 * blocked, json.dumps(answer) if answer else "", answer["message"] if blocked else ""

    def _outcome(self, incoming: Incoming, options: HookOptions) -> Outcome:
        slot = self._slot(options.agent, incoming)
        try:
            return self._take(slot, incoming, options)
        except Deferred as deferred:
            errand = errand_for(deferred.question, options, incoming.mailbox, incoming.model)
        return self._take(slot, incoming, options, slot.outage.ruling_for(errand, options))

    def _slot(self, agent: str, incoming: Incoming) -> _Slot:
        with self._tables:
            name = self._name(agent, incoming)
            # The most recently used come last.
            slot = self._slots.pop(name) if name in self._slots else _Slot(name)
            self._slots[name] = slot
            if incoming.task:
                self._tasks.pop(incoming.task, None)
                self._tasks[incoming.task] = name
            for table, most in ((self._slots, WARM_SESSIONS), (self._tasks, _KNOWN_TASKS)):
                if len(table) > most:
                    del table[next(iter(table))]
            return slot

    def _name(self, agent: str, incoming: Incoming) -> str:
        """An event that names no session belongs to that of its task, and a result to the one that waits for it."""
        if incoming.session:
            # Some agents give a sub-agent a session of its own, which was announced as a task.
            return self._tasks.get(incoming.session) or f"{agent}:{incoming.session}"
        call = incoming.answers
        waiting = (name for name, slot in self._slots.items() if call and slot.live and slot.live.awaits(call.call_id))
        return self._tasks.get(incoming.task) or next(waiting, f"{agent}:unnamed")

    def _take(self, slot: _Slot, incoming: Incoming, options: HookOptions, ruling: Ruling | None = None) -> Outcome:
        with _held(slot.turn, options):
            while True:
                live = self._caught_up(slot, incoming, options)
                # A session that took too long to rebuild stays, so that the next event finds it warm.
                options.check_time()
                with suppress(Overtaken), _dropped_on_failure(slot):
                    return live.take(incoming, ruling)

    def _caught_up(self, slot: _Slot, incoming: Incoming, options: HookOptions) -> LiveSession:
        journal = self._current_journal(options)
        if slot.live is None or slot.live.journal is not journal:
            info = journal.session(slot.name) or SessionInfo(
                id=slot.name,
                agent=options.agent,
                cwd=incoming.cwd or options.place.cwd,
                home=options.place.home,
                harness=options.harness,
                judge=options.judge,
                started=time.time(),
            )
            journal.prune(keep=slot.name)
            slot.live = LiveSession(info, journal, options)
        live = slot.live
        with _dropped_on_failure(slot):
            live.catch_up(options)
        return live

    def _current_journal(self, options: HookOptions) -> Journal:
        """A journal that was moved aside is let go of, with the sessions that came from it."""
        with _held(self._opening, options):
            journal = self._journal
            if journal is None or not journal.path.exists() or os.stat(journal.path).st_ino != self._inode:
                if journal:
                    self._journal = None
                    journal.close()
                journal = Journal(write=True)
                switches.prepare_pause()
                self._journal, self._inode = journal, os.stat(journal.path).st_ino
            return journal


@contextmanager
def _held(lock: threading.Lock, options: HookOptions) -> Iterator[None]:
    if not lock.acquire(timeout=options.seconds_left):
        raise Late
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _dropped_on_failure(slot: _Slot) -> Iterator[None]:
    """It may then hold what the journal lacks."""
    try:
        yield
    except Deferred:
        raise
    except Exception:
        slot.live = None
        raise


def _parsed(raw: bytes) -> Json:
    if len(raw) > LARGEST_EVENT:
        raise TopropeError(f"the event is larger than the limit of {LARGEST_EVENT:,} bytes")
    try:
        payload = json.loads(raw.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError) as error:
        raise TopropeError(f"the event is not whole JSON ({error})") from error
    if not isinstance(payload, dict):
        raise TopropeError("the event is not a JSON object")
    return payload
