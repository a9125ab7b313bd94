"""From a hook's bytes to its answer. The resident process keeps one of these; a hook left alone makes its own."""

import contextlib
import json
import os
import threading
import time
from collections import defaultdict

import msgspec

from toprope.core.decisions import Decision
from toprope.core.errors import TopropeError
from toprope.core.text import one_line
from toprope.hooks import switches
from toprope.hooks.agents import dialect
from toprope.hooks.agents.exchange import Incoming, Json, Outcome
from toprope.hooks.engines import engines_for
from toprope.hooks.instructions import instructions
from toprope.hooks.judging import TimedJudge
from toprope.hooks.live import LiveSession
from toprope.integrations.hook_client import DEADLINE, LARGEST_EVENT, Reply, Request, refusal
from toprope.runtime.session import UNJUDGED
from toprope.store.journal import Journal, Overtaken, SessionInfo

WARM_SESSIONS = 32


class Service:
    """Safe for threads. They take turns, except while one waits for the judge."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._session_turns: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._warm: dict[str, LiveSession] = {}
        self._journal: Journal | None = None
        self._inode = 0

    def answer(self, request: Request) -> Reply:
        """Never raises. Whatever cannot be decided and recorded is refused, unless enforcement is off."""
        agent, options, raw = request
        incoming = None
        try:
            payload = _parsed(raw)
            incoming = dialect(agent).read(payload)
            if incoming is None:
                return 0, "", ""
            answer = dialect(agent).answer(payload, incoming, self._outcome(agent, options, incoming))
        except Exception as error:
            if not _enforcing():
                return 0, "", ""
            known = isinstance(error, TopropeError | msgspec.MsgspecError)
            refused = refusal(agent, raw, one_line(str(error) if known else f"{type(error).__name__}: {error}", 600))
            if incoming is None or incoming.answers is None:
                return refused
            # The session has missed this result, so the model must miss it too.
            withheld = Decision("block", "result", UNJUDGED, "The result is withheld.", text=refused[2], unsure=True)
            return 0, json.dumps(dialect(agent).answer(payload, incoming, Outcome(withheld))), refused[2]
        # Some versions of Hermes read only the JSON, and others the status.
        blocked = agent == "hermes" and answer.get("action") == "block"
        return 2 * blocked, json.dumps(answer) if answer else "", answer["message"] if blocked else ""

    def _outcome(self, agent: str, options: dict[str, str], incoming: Incoming) -> Outcome:
        give_up_at = time.monotonic() + DEADLINE
        with self._turn:
            name = self._name(agent, incoming)
            session_turn = self._session_turns[name]
        with session_turn, self._turn:
            while time.monotonic() < give_up_at:
                with contextlib.suppress(Overtaken):
                    return self._take(name, agent, options, incoming)
        raise TopropeError("the session is too busy")

    def _name(self, agent: str, incoming: Incoming) -> str:
        """A result that names no session belongs to the one that waits for it."""
        call = None if incoming.session else incoming.answers
        waiting = (name for name, live in self._warm.items() if call and live.awaits(call.call_id))
        return next(waiting, f"{agent}:{incoming.session or 'unnamed'}")

    def _take(self, name: str, agent: str, options: dict[str, str], incoming: Incoming) -> Outcome:
        journal = self._current_journal()
        # It is put back only if all goes well: otherwise it may hold what the journal lacks.
        live = self._warm.pop(name, None)
        if live is None:
            info = journal.session(name) or SessionInfo(
                id=name,
                agent=agent,
                cwd=incoming.cwd or options["cwd"],
                home=options["home"],
                harness=options.get("harness", ""),
                started=time.time(),
            )
            live = LiveSession(info, journal)
            journal.prune()
        cwd, judge = live.info.cwd, None
        if "model" in options and "base-url" in options:
            judge = TimedJudge(options["model"], options["base-url"], options.get("api-key-env", ""), self._turn)
        outcome = live.take(
            incoming,
            engines_for(options.get("harness"), cwd),
            judge,
            lambda: list(instructions(dialect(agent).INSTRUCTION_FILES, cwd, options["home"])),
        )
        if journal is self._journal:
            self._warm[name] = live
        if len(self._warm) > WARM_SESSIONS:
            del self._warm[next(iter(self._warm))]
        return outcome

    def _current_journal(self) -> Journal:
        """A journal that was moved aside is let go of, with the sessions that came from it."""
        if (
            self._journal is None
            or not self._journal.path.exists()
            or os.stat(self._journal.path).st_ino != self._inode
        ):
            self._warm.clear()
            if self._journal:
                self._journal.close()
                self._journal = None
            self._journal = Journal(write=True)
            self._inode = os.stat(self._journal.path).st_ino
        return self._journal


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


def _enforcing() -> bool:
    try:
        return switches.read().mode == "enforced"
    except (TopropeError, OSError):
        return True
