"""What every view needs."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from math import ceil
from typing import Any

from flask import abort, current_app, redirect, request, url_for
from markupsafe import Markup, escape
from werkzeug import Response

from toprope.audit.rows import Row
from toprope.core.errors import TopropeError
from toprope.core.runs import Run
from toprope.core.text import printable
from toprope.web.rendering import template
from toprope.web.review import Review


def review() -> Review:
    found: Review = current_app.extensions["review"]
    return found


def number(name: str, default: int = 0) -> int:
    """A whole number from the address, never below its default."""
    return max(request.args.get(name, default, type=int), default)


def address(endpoint: str, **values: Any) -> str:
    """Empty values are left out."""
    return url_for(endpoint, **{name: value for name, value in values.items() if value not in ("", None)})


def paged(count: int, size: int) -> tuple[range, int, int]:
    """The positions on the page that was asked for, its number, and the number of pages."""
    pages = max(ceil(count / size), 1)
    current = min(number("page", 1), pages)
    return range(count)[(current - 1) * size : current * size], current, pages


def run_address(name: str, nth: int = 0, event: int | None = None, anchor: str = "", **others: Any) -> str:
    """The page of the run, unfolded around the event."""
    anchor = anchor or ("" if event is None else f"e{event}")
    return address("runs.run", id=printable(name), nth=nth or None, at=event, _anchor=anchor or None, **others)


def opened() -> tuple[Run, Row]:
    """The run that the address names."""
    state, name = review(), request.args.get("id", "")
    if state.catalogue.row(name, number("nth")) is None:
        state.audit()
    found = state.catalogue.open(name, number("nth"), state.engine())
    return found or abort(404, f"No run called “{name}” is loaded. Start `toprope ui` with the file that holds it.")


def openable() -> set[str]:
    """The ids that a link can lead to. Evidence may name rollouts, deleted logs, or logs that were not loaded."""
    state = review()
    with suppress(TopropeError):
        state.audit()
    return state.catalogue.names()


def _for_templates(build: Callable[..., str]) -> Callable[..., Markup]:
    """As markup, since masking would take the token for a secret."""
    return lambda *arguments, **values: escape(build(*arguments, **values))


def page(name: str, **context: Any) -> str:
    notice = ""
    if "X-Refresh" not in request.headers:
        notice, review().notice = review().notice, ""
    links = {"link": _for_templates(address), "run_link": _for_templates(run_address)}
    token = escape(request.args.get("token", ""))
    return template(name).render(notice=notice, token=token, **links, **context)


def action(view: Callable[..., str]) -> Callable[..., Response]:
    """For a view that changes something and returns the address to go to. Such views take turns."""

    @wraps(view)
    def in_turn(**values: Any) -> Response:
        with review().turn:
            return redirect(view(**values), 303)

    return in_turn
