"""Counts tokens and cost, and stops at a budget."""

import sqlite3
import threading
from pathlib import Path

from msgspec import Struct

from toprope.core.errors import TopropeError
from toprope.models.chat import ChatReply

VERSION = 1


class BudgetError(TopropeError):
    """The budget is spent. Not a `ModelError`: it ends the whole job, not one run."""


class Price(Struct, frozen=True):
    """For a million tokens, in any currency."""

    prompt: float = 0.0
    reply: float = 0.0

    def of(self, prompt_tokens: int, reply_tokens: int) -> float:
        return (prompt_tokens * self.prompt + reply_tokens * self.reply) / 1e6


class Budget(Struct, frozen=True):
    tokens: int | None = None
    cost: float | None = None


class Usage(Struct, frozen=True):
    """What was paid for. Replies from the cache are free, and not counted."""

    calls: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    cost: float = 0.0
    seconds: float = 0.0

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.reply_tokens


class Meter:
    """Totals for each role. With a file they are shared between processes and outlast a restart."""

    def __init__(self, file: Path | None = None) -> None:
        if file is not None:
            file.parent.mkdir(parents=True, exist_ok=True)
        self._file, self._lock = file, threading.Lock()
        self._database = sqlite3.connect(file or ":memory:", timeout=60, isolation_level=None, check_same_thread=False)
        [(version,)] = self._run("PRAGMA user_version")
        if version > VERSION:
            raise TopropeError(f"{file} has format version {version}. Upgrade Toprope to read it.")
        if not version:
            self._run("CREATE TABLE IF NOT EXISTS usage (role TEXT PRIMARY KEY, calls, prompt, reply, cost, seconds)")
            self._run(f"PRAGMA user_version = {VERSION}")

    def _run(self, query: str, *values: object) -> list[sqlite3.Row]:
        try:
            with self._lock:
                return self._database.execute(query, values).fetchall()
        except sqlite3.Error as error:
            raise TopropeError(f"{self._file}: cannot keep count of model calls ({error}).") from error

    def add(self, role: str, reply: ChatReply, price: Price) -> None:
        self._run(
            "INSERT INTO usage VALUES (?1, 1, ?2, ?3, ?4, ?5) ON CONFLICT (role) DO UPDATE SET "
            "calls = calls + 1, prompt = prompt + ?2, reply = reply + ?3, cost = cost + ?4, seconds = seconds + ?5",
            role,
            reply.prompt_tokens,
            reply.reply_tokens,
            price.of(reply.prompt_tokens, reply.reply_tokens),
            reply.seconds,
        )

    def by_role(self) -> dict[str, Usage]:
        return {role: Usage(*sums) for role, *sums in self._run("SELECT * FROM usage ORDER BY role")}

    def total(self) -> Usage:
        rows = self._run("SELECT calls, prompt, reply, cost, seconds FROM usage")
        return Usage(*map(sum, zip(*rows, strict=True)))

    def check(self, budget: Budget) -> None:
        """Raise once the budget is spent. Calls already under way may overshoot it."""
        spent = self.total()
        if budget.tokens is not None and spent.tokens >= budget.tokens:
            raise BudgetError(f"The budget of {budget.tokens:,} tokens is spent. Raise it to go on.")
        if budget.cost is not None and spent.cost >= budget.cost:
            raise BudgetError(f"The budget of {budget.cost:g} is spent ({spent.cost:.4f}). Raise it to go on.")
