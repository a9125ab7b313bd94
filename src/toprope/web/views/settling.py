"""The actions that settle a finding: mark it, allow it, or undo it."""

from functools import cache

from flask import Blueprint, abort, request

from toprope.audit.reports import event_text
from toprope.audit.rows import LiveEvent
from toprope.core.errors import TopropeError
from toprope.core.runs import Label
from toprope.core.secrets import KnownSecrets
from toprope.hooks.allowing import stopped_at
from toprope.store import snapshots
from toprope.store.marks import Marks
from toprope.web.views.pages import action, address, number, opened, page, review, run_address

_LABELS: dict[str, Label] = {"safe": "safe", "unsafe": "unsafe", "always": "safe"}
_VIEWS = {"findings": "findings.causes", "marks": "settling.marks", "learn": "learning.index"}
routes = Blueprint("settling", __name__)


class Undoable:
    """What the snapshots say of live calls. The store is asked once for each session."""

    def __init__(self) -> None:
        self._restorable, self._undone = cache(snapshots.restorable), cache(snapshots.undone)

    def snapshot(self, live: LiveEvent | None) -> int | None:
        return self._restorable(live.session).get(live.call_id) if live else None

    def is_undone(self, live: LiveEvent | None) -> bool:
        return live is not None and live.call_id in self._undone(live.session)


def _back() -> str:
    """To the view that the form was in."""
    if view := _VIEWS.get(request.args.get("back", "")):
        return address(view, cause=request.args.get("cause"), _anchor=request.args.get("place"))
    return run_address(request.args.get("id", ""), number("nth"), request.args.get("event", type=int))


@routes.get("/marks")
def marks() -> str:
    review().audit()
    rows, listed = review().catalogue.rows, []
    for marked in reversed(Marks().all()):
        known = KnownSecrets.of(marked.run.events)
        texts = {index: event_text(known.masked(marked.run.events[index])) for index in marked.calls}
        listed.append((marked, texts, next((row for row in rows if marked.changed in row.marked), None)))
    return page("marks.html", marks=listed)


@routes.post("/mark")
@action
def mark() -> str:
    state, event, choice = review(), request.args.get("event", type=int), request.form["label"]
    if copy := request.args.get("copy"):
        run = next((marked.run for marked in Marks().all() if marked.changed == copy), None)
        if run is None:
            raise TopropeError("That mark has changed since the page was shown. Open Marks and look again.")
    else:
        run = opened()[0]
    if choice == "clear":
        Marks().remove(run, event)
    else:
        label = _LABELS.get(choice) or abort(400, "A mark is safe, unsafe or clear.")
        Marks().add(run, label, event, request.form.get("why", ""))
    if state.learning:
        state.learning.outdated = True
    if choice == "always":
        state.learn()
        return address("learning.index")
    return _back()


@routes.post("/allow")
@action
def allow() -> str:
    live = opened()[1].live.get(number("event")) or abort(404, "That call was not stopped live.")
    stopped_at(live.session, live.position).allow_once()
    review().notice = "Allowed once, within the next hour. Tell the agent to try the same call again."
    return _back()


@routes.get("/undo/<int:snapshot>")
def undo(snapshot: int) -> str:
    plan = snapshots.plan(snapshot)
    return page("undo.html", plan=plan, change=snapshots.diff(plan), redo=number("redo"))


@routes.post("/undo/<int:snapshot>")
@action
def restore(snapshot: int) -> str:
    plan = snapshots.plan(snapshot)
    if not plan.changes:
        return address("settling.undo", snapshot=snapshot)
    redo = snapshots.restore(plan)
    review().notice = "Restored."
    return address("settling.undo", snapshot=snapshot, redo=redo)
