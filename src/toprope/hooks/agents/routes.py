"""An agent's own route to its model, by which the judge needs no key of its own."""

import json
import os
import re
import secrets
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import msgspec

from toprope.core.errors import ModelError
from toprope.hooks.agents.exchange import Place
from toprope.judge.asking import REPLY_TOKENS, Question
from toprope.models.chat import ChatReply
from toprope.store.home import state_folder

_LOOK_SECONDS = 0.02
_PICKUP_SECONDS = 4
_STALE_SECONDS = 3600


@dataclass(frozen=True, slots=True, kw_only=True)
class Errand:
    question: Question
    model: str
    """Empty for the route's default."""
    seconds: float
    place: Place
    agents_model: str = ""
    mailbox: str = ""
    nobody_comes: Callable[[float], bool] = lambda waited: waited > _PICKUP_SECONDS
    """Whether to stop waiting for a plugin to take the question."""


class Route(Protocol):
    SPENDS: str
    """Which model answers, and whose allowance that spends."""

    def ask(self, errand: Errand) -> ChatReply:
        """Raises `ModelError`, within the errand's seconds."""

    def answering_arguments(self, mailbox: str) -> list[str]:
        """With these the agent starts, answers what is in the mailbox and ends. Empty if it need not be running."""


class _Reply(msgspec.Struct, rename="camel"):
    """A plugin writes an empty one as soon as it has taken the question."""

    text: str | None = None
    error: str | None = None
    prompt_tokens: int = 0
    reply_tokens: int = 0


def through_mailbox(errand: Errand, absent: str) -> ChatReply:
    """Leave the question in a folder that Toprope's plugin, inside the agent, watches while a hook may be running.

    The plugin only carries text. It decides nothing, so a plugin that is missing is an outage and no gap in the guard.

    Args:
        absent: What to say if nobody takes the question.
    """
    if not re.fullmatch(r"[\w-]{1,100}", errand.mailbox):
        raise ModelError(absent)
    folder = state_folder("run", "questions", errand.mailbox)
    question = folder / f"{secrets.token_hex(8)}.question"
    reply, draft = question.with_suffix(".reply"), question.with_suffix(".draft")
    fields = {"system": errand.question.system, "prompt": errand.question.user, "model": errand.model}
    try:
        draft.write_text(json.dumps({**fields, "maxTokens": REPLY_TOKENS, "timeoutMs": int(errand.seconds * 1000)}))
        draft.rename(question)
        return _awaited(reply, errand, absent)
    except OSError as error:
        raise ModelError(str(error)) from error
    finally:
        for path in (draft, question, reply):
            path.unlink(missing_ok=True)
        _sweep(folder.parent)


def _awaited(path: Path, errand: Errand, absent: str) -> ChatReply:
    started = time.monotonic()
    while (waited := time.monotonic() - started) < errand.seconds:
        if errand.nobody_comes(waited) and not path.exists():
            raise ModelError(absent)
        # A reply that is still being written does not parse.
        with suppress(FileNotFoundError, msgspec.DecodeError):
            reply = msgspec.json.decode(path.read_bytes(), type=_Reply)
            if reply.error is not None:
                raise ModelError(reply.error)
            if reply.text is not None:
                return ChatReply(text=reply.text, prompt_tokens=reply.prompt_tokens, reply_tokens=reply.reply_tokens)
        time.sleep(_LOOK_SECONDS)
    raise ModelError(f"it gave no answer within {errand.seconds:.0f} s")


def _sweep(mailboxes: Path) -> None:
    """Old mailboxes, with any reply that came too late."""
    with suppress(OSError):
        for folder in os.scandir(mailboxes):
            if folder.stat().st_mtime < time.time() - _STALE_SECONDS:
                shutil.rmtree(folder)
