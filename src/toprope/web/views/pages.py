"""What every view needs."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from flask import current_app, redirect, request, url_for
from markupsafe import Markup, escape
from werkzeug import Response

from toprope.core.text import printable
from toprope.web.rendering import template
from toprope.web.review import Review

EVENTS_A_PAGE = 200


def review() -> Review:
    found: Review = current_app.extensions["review"]
    return found


def number(name: str, default: int = 0) -> int:
    """A whole number from the address, never below its default."""
    return max(request.args.get(name, default, type=int), default)


def address(endpoint: str, **values: Any) -> str:
    """Empty values are left out."""
    return url_for(endpoint, **{name: value for name, value in values.items() if value not in ("", None)})


def run_address(name: str, nth: int = 0, event: int | None = None, anchor: str = "", **others: Any) -> str:
    """The page of the run that holds the event."""
    part = (event or 0) // EVENTS_A_PAGE
    anchor = anchor or ("" if event is None else f"e{event}")
    return address(
        "runs.run", id=printable(name), nth=nth or None, page=part + 1 if part else None, _anchor=anchor, **others
    )


def _for_templates(build: Callable[..., str]) -> Callable[..., Markup]:
    """As markup, since masking would take the token for a secret."""
    return lambda *arguments, **values: escape(build(*arguments, **values))


def page(name: str, **context: Any) -> str:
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
