"""Learning from marks, the proposal that comes of it, and earlier learning runs."""

from flask import Blueprint, abort, request

from toprope.audit.reports import event_text
from toprope.evolve.ledger import ledgers
from toprope.store.marks import Marks
from toprope.web.evolution_report import ledger_parts
from toprope.web.views.pages import action, address, number, page, review

routes = Blueprint("learning", __name__)


@routes.get("/learn")
def index() -> str:
    learning = review().learning
    if learning:
        learning.job.wait_briefly()
    busy = bool(learning and learning.job.running)
    return page("learn.html", learning=learning, busy=busy, marks=Marks().all()[::-1], event_text=event_text)


@routes.post("/learn")
@action
def start() -> str:
    review().learn()
    return address("learning.index")


@routes.post("/learn/<int:proposal>")
@action
def decide(proposal: int) -> str:
    state, decision = review(), request.form["decision"]
    lesson = state.proposal(proposal)
    if decision == "accept":
        version = lesson.accept(state.folder_to_change())
        state.notice = f"Version {version.number} is active." if version else "There was nothing to change."
    elif decision == "shadow":
        lesson.shadow(state.folder_to_change())
        state.notice = "The proposal now decides beside the active harness, without enforcing."
    elif decision == "reject":
        state.notice = "Rejected. The harness is unchanged, and your marks stay."
    else:
        abort(400, "A decision is accept, shadow or reject.")
    state.learning = None
    return address("learning.index" if decision == "reject" else "harness.history")


@routes.get("/evolution")
def evolution() -> str:
    folder = review().choice.main
    every = ledgers(folder)[::-1] if folder else []
    ledger = next((ledger for ledger in every if number("number") in (0, ledger.number)), None)
    if every and ledger is None:
        abort(404, "There is no learning run with that number.")
    return page("evolution.html", ledgers=every, **(ledger_parts(ledger) if ledger else {"ledger": None}))
