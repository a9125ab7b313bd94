"""Decisions as the hooks and the Python API make them."""

from flask import Blueprint, request

from toprope.audit.reports import Finding, event_text
from toprope.audit.rows import LiveEvent
from toprope.core.events import Observation, ToolCall
from toprope.hooks import switches
from toprope.store.journal import Entry, Journal
from toprope.web.outcomes import Fate, outcome
from toprope.web.views.pages import page

MOST_SHOWN = 100
routes = Blueprint("live", __name__)


def _fates(entries: list[Entry], journal: Journal) -> dict[tuple[str, int], Fate]:
    """What became of each call that was stopped or approved."""
    held = [e for e in entries if isinstance(e.event, ToolCall) and (e.decision.stops or e.decision.approved)]
    # The oldest of a session's entries comes last, so its position is the one that stays.
    starts = {entry.session: entry.position for entry in held}
    later = (entry for session, start in starts.items() for entry in journal.entries(session, start))
    results = {(e.session, e.event.call_id): e.event.ran for e in later if isinstance(e.event, Observation)}
    fates = {}
    for entry in held:
        made, call_id = entry.decision, getattr(entry.event, "call_id", "")
        ran = results.get((entry.session, call_id))
        found = Finding(event=entry.position, rule=made.rule, action=made.action, reason="", point="call", ran=ran)
        live = LiveEvent(entry.session, entry.position, call_id, entry.mode, made.approved, made.notice)
        fates[entry.session, entry.position] = outcome(found, live)
    return fates


@routes.get("/live")
def index() -> str:
    only = request.args.get("only", "")
    with Journal() as journal:
        entries = journal.recent(MOST_SHOWN, stops=only == "stops", notable=only == "matches")
        fates, mode = _fates(entries, journal), switches.read().mode
    return page("live.html", entries=entries, fates=fates, only=only, mode=mode, event_text=event_text)
