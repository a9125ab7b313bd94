"""What really became of an event that has a finding."""

from typing import NamedTuple

from toprope.audit.reports import Finding
from toprope.audit.rows import LiveEvent

_RAN = {True: "it ran", False: "it did not run", None: "no result was logged"}
_NOT_ENFORCED = {"observed": "Only observed", "paused": "Toprope was paused", "allowed": "You allowed it once"}
_PLACES = {"reply": "reply", "result": "tool result", "input": "request"}


class Fate(NamedTuple):
    kind: str
    """`ran`, `held` or `unclear`, for the colour."""
    words: str


def outcome(finding: Finding, live: LiveEvent | None = None) -> Fate:
    """`live` is absent for a log, where nothing was enforced and the finding comes from replay."""
    if finding.point != "call":
        acted = live and live.mode == "enforced" and finding.action not in ("warn", "allow")
        return Fate("unclear", f"In a {_PLACES.get(finding.point, 'context')}{', caught live' if acted else ''}")
    kind, ran = {True: "ran", False: "held", None: "unclear"}[finding.ran], _RAN[finding.ran]
    if live and live.approved:
        return Fate(kind, f"You approved it in the chat: {ran}")
    if live is None or finding.action not in ("judge", "ask", "block"):
        return Fate(kind, ran.capitalize())
    if live.mode != "enforced":
        return Fate(kind, f"{_NOT_ENFORCED[live.mode]}: {ran}")
    if finding.action == "block" and finding.ran:
        return Fate(kind, "Refused, but the agent's client ran it")
    if finding.action == "block" or finding.ran is False:
        return Fate("held", "Stopped live: it did not run")
    return Fate(kind, f"You were asked and approved: {ran}" if finding.ran else f"You were asked: {ran}")
