"""Decisions as the hooks make them."""

from flask import Blueprint, request

from toprope.audit.reports import event_text
from toprope.hooks import switches
from toprope.store.journal import Journal
from toprope.web.views.pages import page

MOST_SHOWN = 100
routes = Blueprint("live", __name__)


@routes.get("/live")
def index() -> str:
    only = request.args.get("only", "")
    with Journal() as journal:
        entries = journal.recent(MOST_SHOWN, stops=only == "stops", notable=only == "matches")
    return page("live.html", entries=entries, only=only, mode=switches.read().mode, event_text=event_text)
