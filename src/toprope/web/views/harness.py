"""The four artifacts, their versions, and the shadow candidate."""

from collections import Counter

from flask import Blueprint, abort, request

from toprope.audit.reports import event_text
from toprope.core.errors import TopropeError
from toprope.evolve.activity import activity_of
from toprope.evolve.shadowing import promote, shadow_report
from toprope.harness import shadow
from toprope.harness.folder import HarnessFolder
from toprope.harness.history import last_undoable, numbered, undone
from toprope.harness.presets import preset
from toprope.harness.records import FILE_OF
from toprope.harness.writing import diff, entry_text
from toprope.runtime.engine import implied_records
from toprope.runtime.loading import fault_of, load_checked
from toprope.web.views.pages import action, address, number, page, review

routes = Blueprint("harness", __name__)


@routes.get("/harness", defaults={"artifact": "rules"})
@routes.get("/harness/<artifact>")
def artifacts(artifact: str) -> str:
    if artifact not in FILE_OF:
        abort(404)
    choice, job = review().choice, review().audit()
    job.wait_briefly()
    harness, activity = load_checked(choice.main) if choice.main else preset("seed"), activity_of(choice.main)
    reports = (row.report for row in review().catalogue.rows if row.report)
    return page(
        "harness.html",
        artifact=artifact,
        choice=choice,
        trusted=choice.project and choice.trusts(choice.project.load()),
        harness=harness,
        limits=list(implied_records(harness.tool_policy)),
        activity=activity,
        live={record.id: record for record in activity.records},
        busy=job.running,
        in_runs=Counter(rule for report in reports for rule in {finding.rule for finding in report.findings}),
        entry_text=entry_text,
    )


@routes.get("/history")
def history() -> str:
    folder = review().choice.main
    if folder is None:
        return page("no_history.html")
    versions, fault = folder.timeline(), fault_of(folder)
    shown = numbered(versions, number("version")) if number("version") else versions[-1]
    earlier = versions[: versions.index(shown)]
    return page(
        "history.html",
        versions=versions[::-1],
        fault=fault,
        undone=undone(versions),
        undoable=None if fault else last_undoable(versions),
        shown=shown,
        change=diff(earlier[-1].files, shown.files) if earlier else None,
        shadow=None if fault else shadow_report(folder),
        event_text=event_text,
    )


def _as_seen() -> HarnessFolder:
    """The folder, unless it has changed since the page was made. A second click must not undo a second change."""
    folder = review().choice.main
    if folder is None or folder.timeline()[-1].number != number("seen"):
        raise TopropeError("The harness has changed since that page was shown. Open History and look again.")
    return folder


@routes.post("/rollback")
@action
def rollback() -> str:
    version = _as_seen().rollback(number("to") or None)
    review().notice = f"Version {version.number} is active: {version.summary}."
    return address("harness.history")


@routes.post("/shadow/<digest>")
@action
def end_shadow(digest: str) -> str:
    folder, decision = _as_seen(), request.form["decision"]
    candidate = shadow.candidate(folder)
    if candidate is None or candidate.digest != digest:
        raise TopropeError("That candidate is no longer in shadow. Open History and look again.")
    if decision == "promote":
        review().notice = f"Version {promote(folder).number} is active."
    elif decision == "drop":
        shadow.discard(folder)
        review().notice = "The candidate is dropped."
    else:
        abort(400, "A decision is promote or drop.")
    return address("harness.history")
