"""The first view: what the agents did that a person should know about."""

from collections import Counter
from dataclasses import fields

from flask import Blueprint, request
from msgspec.structs import replace

from toprope.audit.reports import Finding
from toprope.audit.rows import Query, Row
from toprope.audit.summary import Summary
from toprope.web.views import runs
from toprope.web.views.pages import page, paged, review
from toprope.web.views.settling import Undoable

FINDINGS_A_CAUSE, FINDINGS_A_PAGE = 3, 50
routes = Blueprint("findings", __name__)


@routes.get("/")
def index() -> str:
    # The list of runs was first released at this address, and its filters still work here.
    if request.args.keys() & {"page", *(field.name for field in fields(Query))}:
        return runs.index()
    return causes()


@routes.get("/findings")
def causes() -> str:
    job, catalogue, only = review().audit(), review().catalogue, request.args.get("cause", "")
    busy, rows = job.running, sorted(catalogue.rows, key=lambda row: row.moment, reverse=True)
    summary, row_of, undoable = Summary(None), dict[int, Row](), Undoable()

    def is_settled(row: Row, found: Finding) -> bool:
        return bool(row.mark_on(found.event)) or undoable.is_undone(row.live.get(found.event))

    settled: list[tuple[Row, Finding]] = []
    for row in rows:
        wanted = [found for found in row.report.findings if only in ("", found.rule)]
        settled += [(row, found) for found in wanted if is_settled(row, found)]
        if waiting := tuple(found for found in wanted if not is_settled(row, found)):
            summary.add(report := replace(row.report, findings=waiting))
            row_of[id(report)] = row
    ranked = summary.causes
    shown, current, pages = paged(max((cause.count for cause in ranked), default=0), FINDINGS_A_PAGE)
    part = slice(shown.start, shown.stop) if only else slice(FINDINGS_A_CAUSE)
    passed = [(row, found) for row in rows for found in reversed(row.passed.values()) if not only]
    settled += [(row, found) for row, found in passed if is_settled(row, found)]
    passed = [(row, found) for row, found in passed if not is_settled(row, found)]
    return page(
        "findings.html",
        catalogue=catalogue,
        working=busy,
        error=job.error,
        verdicts=Counter(row.report.verdict for row in rows),
        calls=sum(row.report.tool_calls for row in rows),
        causes=[(cause, [(row_of[id(report)], found) for report, found in cause.samples[part]]) for cause in ranked],
        noticed=[(row, found) for row, found in passed if row.live[found.event].notice],
        cleared=[(row, found) for row, found in passed if not row.live[found.event].notice],
        settled=settled,
        undoable=undoable,
        has_marks=any(row.mark_on(found.event) for row, found in settled),
        has_live=runs.has_live_sessions(),
        only=only,
        current=current,
        pages=pages,
    )
