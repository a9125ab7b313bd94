"""How an analyser remembers a session."""

from typing import TypeVar

from toprope.facts.history import TRACKERS, History
from toprope.facts.subject import Call, Subject


class Tracker:
    """One analyser's memory of a session. Work for each event must not grow with the session's length."""

    def __init__(self, history: History) -> None:
        self.history = history

    def heard(self, subject: Subject) -> None:
        """Any event but a call has been judged. A result comes with its original text, even if it was sanitized."""

    def acted(self, call: Call) -> None:
        """A call goes ahead. Its result, which may still say that it never ran, comes to `heard`."""

    def stopped(self, call: Call) -> None:
        """The harness stopped a call. If a result then shows that it ran, `acted` follows."""


_T = TypeVar("_T", bound=Tracker)


def tracker(cls: type[_T]) -> type[_T]:
    """Give every session one of these, as `history[cls]`."""
    TRACKERS.append(cls)
    return cls
