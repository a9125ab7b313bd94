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
from toprope.harness.upgrading import notices, origins
from toprope.harness.writing import entry_text
from toprope.runtime.engine import implied_records
from toprope.runtime.loading import fault_of, load_checked
from toprope.web.views.pages import action, address, number, openable, page, review

routes = Blueprint("harness", __name__)


def _others() -> dict[str, tuple[HarnessFolder, str]]:
    """By path, the harnesses that apply besides the page's own, each with how it applies."""
    found, own = {}, review().choice.main
    for choice in review().choices():
        if choice.main and choice.trust_file is None and choice.main.exists():
            found[str(choice.main.path)] = choice.main, "A live session names it, and it applies there alone."
        if choice.project:
            trusted = not fault_of(choice.project) and choice.trusts(choice.project.load())
            how = "You trust it, so it may replace or loosen yours." if trusted else "It can only tighten yours."
            found[str(choice.project.path)] = choice.project, f"A project's harness. {how}"
    return {path: other for path, other in found.items() if own is None or path != str(own.path)}


@routes.get("/harness", defaults={"artifact": "rules"})
@routes.get("/harness/<artifact>")
def artifacts(artifact: str) -> str:
    others, named = _others(), request.args.get("folder", "")
    if artifact not in FILE_OF or named not in ("", *others):
        abort(404)
    folder, known = others[named][0] if named else review().choice.main, openable()
    harness, activity = load_checked(folder) if folder else preset("seed"), activity_of(folder)
    reports = (row.report for row in review().catalogue.rows)
    return page(
        "harness.html",
        artifact=artifact,
        own=review().choice.main,
        others=others,
        added={path: other.load().records for path, (other, _) in others.items() if not fault_of(other)},
        named=named,
        harness=harness,
        origins={} if named else origins(folder),
        limits=list(implied_records(harness.tool_policy)),
        warnings=[*notices(folder), *activity.conflicts],
        live={record.id: record for record in activity.records},
        in_runs=Counter(rule for report in reports for rule in {finding.rule for finding in report.findings}),
        known=known,
        busy=bool(review().catalogue.waiting),
        entry_text=entry_text,
    )


@routes.get("/history")
def history() -> str:
    """One version and what it changed, or with `against`, the difference between any two."""
    folder = review().choice.main
    if folder is None:
        return page("no_history.html")
    versions, fault = folder.timeline(), fault_of(folder)
    shown = numbered(versions, number("version")) if number("version") else versions[-1]
    earlier, comparing = versions[: versions.index(shown)], bool(number("against"))
    against = numbered(versions, number("against")) if comparing else earlier[-1] if earlier else None
    can_restore = (fault or shown is not versions[-1]) and shown.digest != "broken" and not comparing
    return page(
        "history.html",
        versions=versions[::-1],
        fault=fault,
        undone=undone(versions),
        undoable=None if fault else last_undoable(versions),
        shown=shown,
        against=against,
        change=folder.compare(against, shown) if against else "",
        restoring=folder.restoring(shown.number) if can_restore else None,
        shadow=None if fault else shadow_report(folder),
        known=openable() if shown.evidence else set(),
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
