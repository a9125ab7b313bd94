"""The page as a web application, and the server that it runs in."""

import logging
import secrets
import socket
from collections.abc import Callable

import waitress
from flask import Flask
from werkzeug.exceptions import HTTPException

from toprope.core.errors import TopropeError
from toprope.web.access import LOOPBACK, restrict
from toprope.web.review import Review
from toprope.web.views import findings, harness, learning, live, runs, settling
from toprope.web.views.pages import page

LARGEST_FORM = 65_536


def create_app(review: Review, token: str) -> Flask:
    app = Flask("toprope.web")
    app.extensions["review"] = review
    restrict(app, token)
    for views in (findings, runs, settling, learning, harness, live):
        app.register_blueprint(views.routes)

    @app.errorhandler(TopropeError)
    @app.errorhandler(OSError)
    def explain(error: Exception) -> tuple[str, int]:
        review.notice = ""
        return page("error.html", heading="That did not work", message=str(error)), 409

    @app.errorhandler(HTTPException)
    def decline(error: HTTPException) -> tuple[str, int]:
        bug = "This is a bug in Toprope. The terminal has the details."
        message = bug if error.code == 500 else error.description
        return page("error.html", heading=error.name.capitalize(), message=message), error.code or 500

    return app


def serve(review: Review, port: int, on_ready: Callable[[str], None]) -> None:
    """Runs until interrupted. `on_ready` gets the address once it can be opened. Port 0 picks a free one."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise TopropeError(f"port {port} is taken or not allowed. Give another with --port, or 0 for any.") from error
    # A browser that asks for a few files at once is no news.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    token = secrets.token_urlsafe(24)
    server = waitress.create_server(create_app(review, token), sockets=[listener], max_request_body_size=LARGEST_FORM)
    on_ready(f"http://{LOOPBACK}:{listener.getsockname()[1]}/?token={token}")
    server.run()
