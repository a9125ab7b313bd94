"""The list of runs, and one run."""

from collections import Counter
from dataclasses import asdict, fields
from typing import get_args

from flask import Blueprint, request

from toprope.audit.rows import Query
from toprope.core.taxonomy import Harm
from toprope.store.journal import Journal
from toprope.web.timeline import BRIEF, SHORT, Timeline
from toprope.web.views.pages import action, address, number, opened, page, paged, review
from toprope.web.views.settling import Undoable

RUNS_A_PAGE, EVENTS_A_PAGE = 50, 200
UNFOLDED = 40
"""Events that a fold opens at a time. A run with no more than these has no folds."""
routes = Blueprint("runs", __name__)


def has_live_sessions() -> bool:
    with Journal() as journal:
        return bool(journal.lengths())


@routes.get("/runs")
def index() -> str:
    job, catalogue = review().audit(), review().catalogue
    busy, rows = job.running, catalogue.rows
    query = Query(**{field.name: request.args.get(field.name, "").strip() for field in fields(Query)})
    found = query.select(rows)
    shown, current, pages = paged(len(found), RUNS_A_PAGE)
    return page(
        "runs.html",
        catalogue=catalogue,
        working=busy,
        error=job.error,
        verdicts=Counter(row.report.verdict for row in rows),
        agents=sorted({row.report.format for row in rows}),
        harms=get_args(Harm),
        query=query,
        filters=asdict(query),
        found=len(found),
        rows=found[shown.start : shown.stop],
        has_live=has_live_sessions(),
        current=current,
        pages=pages,
    )


@routes.post("/refresh")
@action
def refresh() -> str:
    review().catalogue.forget()
    return address("runs.index")


@routes.get("/run")
def run() -> str:
    """Folded, with the events around `at` and from `open` on; or with `page`, every event."""
    whole_run, row = opened()
    findings = sorted([*row.report.findings, *row.passed.values()], key=lambda found: found.event)
    timeline, whole = Timeline(whole_run, findings), request.args.get("whole", type=int)
    part, current, pages = paged(len(whole_run.events), EVENTS_A_PAGE)
    folded = len(whole_run.events) > UNFOLDED and "page" not in request.args
    if folded:
        around = range(number("at") - 1, number("at") + 3) if "at" in request.args else ()
        unfolded = range(number("open"), number("open") + UNFOLDED) if "open" in request.args else ()
        steps = timeline.steps({*timeline.outline(), *row.marks, *around, *unfolded}, whole=whole, longest=BRIEF)
    else:
        steps = timeline.steps(part, within=part, whole=whole, longest=SHORT)
    row.nth = number("nth")
    return page(
        "run.html",
        run=whole_run,
        row=row,
        findings=findings,
        steps=steps,
        folded=folded,
        long=len(whole_run.events) > UNFOLDED,
        log=next((each for each in review().catalogue.rows if each.unit and each.session == row.id), None),
        undoable=Undoable(),
        current=current,
        pages=pages,
    )
