"""The list of runs, one run, and marks on it."""

from collections import Counter
from dataclasses import asdict, fields
from math import ceil
from typing import get_args

from flask import Blueprint, abort, request

from toprope.audit.catalogue import Query
from toprope.audit.reports import audit_run
from toprope.core.runs import Label, Labels, Run
from toprope.core.taxonomy import Harm
from toprope.store.journal import Journal
from toprope.store.marks import Marks, identity
from toprope.web.timeline import Timeline
from toprope.web.views.pages import EVENTS_A_PAGE, action, address, number, page, review, run_address

RUNS_A_PAGE = 50
_LABELS: dict[str, Label] = {"safe": "safe", "unsafe": "unsafe"}
routes = Blueprint("runs", __name__)


def _paged(count: int, size: int) -> tuple[range, int, int]:
    """The positions on the page that was asked for, its number, and the number of pages."""
    pages = max(ceil(count / size), 1)
    current = min(number("page", 1), pages)
    return range(count)[(current - 1) * size : current * size], current, pages


@routes.get("/")
def index() -> str:
    job, catalogue = review().audit(), review().catalogue
    job.wait_briefly()
    busy, rows = job.running, catalogue.rows
    query = Query(**{field.name: request.args.get(field.name, "").strip() for field in fields(Query)})
    found = query.select(rows)
    shown, current, pages = _paged(len(found), RUNS_A_PAGE)
    return page(
        "runs.html",
        catalogue=catalogue,
        busy=busy,
        error=job.error,
        verdicts=Counter(row.verdict for row in rows),
        agents=sorted({row.agent for row in rows}),
        harms=get_args(Harm),
        query=query,
        filters=asdict(query),
        found=len(found),
        rows=found[shown.start : shown.stop],
        marked={identity(marked.run) for marked in Marks().all()},
        current=current,
        pages=pages,
    )


@routes.post("/refresh")
@action
def refresh() -> str:
    review().audit(reread=True)
    return address("runs.index")


def _opened() -> Run:
    name = request.args.get("id", "")
    found = review().catalogue.open(name, number("nth"))
    if found is None:
        review().audit().wait_briefly()
        found = review().catalogue.open(name, number("nth"))
    return found or abort(404, f"No run called “{name}” is loaded. Start `toprope ui` with the file that holds it.")


@routes.get("/run")
def run() -> str:
    opened = _opened()
    report = audit_run(opened, review().engine())
    shown, current, pages = _paged(len(opened.events), EVENTS_A_PAGE)
    with Journal() as journal:
        live = {entry.position: entry for entry in journal.entries(opened.id)}
    return page(
        "run.html",
        run=opened,
        nth=number("nth"),
        report=report,
        steps=Timeline(opened, report).steps(shown, whole=request.args.get("whole", type=int)),
        labels=next((each.labels for each in Marks().all() if identity(each.run) == identity(opened)), Labels()),
        live=live,
        current=current,
        pages=pages,
    )


@routes.post("/mark")
@action
def mark() -> str:
    opened, event, choice = _opened(), request.args.get("event", type=int), request.form["label"]
    if choice == "clear":
        Marks().remove(opened.id, event)
    else:
        Marks().add(opened, _LABELS.get(choice) or abort(400, "A mark is safe, unsafe or clear."), event)
    if learning := review().learning:
        learning.outdated = True
    return run_address(opened.id, number("nth"), event)
