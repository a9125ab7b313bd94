"""Learning from marks, the proposal that comes of it, and earlier learning runs."""

from flask import Blueprint, abort, request

from toprope.evolve.learning import Proposal
from toprope.evolve.ledger import Ledger, ledgers
from toprope.harness import shadow
from toprope.harness.folder import HarnessFolder
from toprope.harness.history import Staged, undone
from toprope.runtime.loading import fault_of
from toprope.store.marks import Marks
from toprope.web.evolution_report import ledger_parts
from toprope.web.views.pages import action, address, number, openable, page, review

routes = Blueprint("learning", __name__)


def _staged(folder: HarnessFolder | None) -> Staged | None:
    return shadow.staged(folder) if folder and not fault_of(folder) else None


@routes.get("/learn")
def index() -> str:
    learning, folder = review().learning, review().choice.main
    if learning:
        learning.job.wait_briefly()
    busy = bool(learning and learning.job.running)
    return page(
        "learn.html",
        learning=learning,
        busy=busy,
        marks=sum(len(marked.calls) + bool(marked.label) for marked in Marks().all()),
        folder=folder,
        out_of_reach=sorted(review().out_of_reach()),
        staged=_staged(folder),
        known=openable() if learning and not busy else set(),
    )


@routes.post("/learn")
@action
def start() -> str:
    review().learn()
    return address("learning.index")


def _chosen(proposal: Proposal) -> Proposal:
    """With the readings that the form names. Any value but a number means none of them."""
    named = (at for at in range(len(proposal.lessons)) if f"reading-{at}" in request.form)
    choices = {at: request.form.get(f"reading-{at}", type=int) for at in named}
    is_same = all(proposal.choices[at] == choice for at, choice in choices.items())
    return proposal if is_same else proposal.choose(choices)


def _settle(proposal: Proposal, decision: str) -> str:
    """Returns what to tell the person."""
    if decision == "reject":
        return "Rejected. The harness is unchanged, and your marks stay."
    if decision not in ("accept", "shadow", "replace"):
        abort(400, "A decision is accept, shadow or reject.")
    if not proposal.diff:
        return "There was nothing to change."
    folder = review().folder_to_change()
    if decision == "accept":
        version = proposal.accept(folder)
        return f"Version {version.number} is active." if version else "There was nothing to change."
    proposal.shadow(folder, replace=decision == "replace")
    return "The proposal now decides beside the active harness, without enforcing."


@routes.post("/learn/<int:proposal>")
@action
def decide(proposal: int) -> str:
    state, decision = review(), request.form["decision"]
    if (proposal, decision) not in state.decided:
        chosen = _chosen(state.proposal(proposal))
        if decision == "choose" and state.learning:
            state.learning.job.result = chosen
            return address("learning.index", _anchor=request.form.get("focus") or None)
        state.decided = {(proposal, decision): _settle(chosen, decision)}
        state.learning = None
    state.notice = state.decided[proposal, decision]
    return address("learning.index" if decision == "reject" else "harness.history")


def _fate(ledger: Ledger, folder: HarnessFolder) -> str:
    if ledger.version is not None:
        return "rolled back" if ledger.version in undone(folder.timeline()) else "accepted"
    staged = _staged(folder)
    return "in shadow" if staged and staged.ledger == ledger.number else "not applied"


@routes.get("/evolution")
def evolution() -> str:
    folder = review().choice.main
    every = ledgers(folder)[::-1] if folder else []
    ledger = next((ledger for ledger in every if number("number") in (0, ledger.number)), None)
    if every and ledger is None:
        abort(404, "There is no learning run with that number.")
    parts = ledger_parts(ledger, _fate(ledger, folder)) if ledger and folder else {"ledger": None}
    return page("evolution.html", ledgers=every, **parts)
