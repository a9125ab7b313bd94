"""Keeps other users of the machine, and other sites in the browser, away from the page.

The token travels in every address. A cookie would also go to every other server on the same host.
"""

import hmac

from flask import Flask, Response, abort, request

LOOPBACK = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    # With `no-referrer`, browsers would hide the origin of our own forms too.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def restrict(app: Flask, token: str) -> None:
    def refuse(reason: str) -> None:
        abort(Response(f"{reason}\n", 403, mimetype="text/plain"))

    @app.before_request
    def check() -> None:
        # Any port will do, so that the page works through a tunnel.
        if request.headers.get("Host", "").partition(":")[0].lower() not in (LOOPBACK, "localhost"):
            refuse(f"This page answers only at {LOOPBACK} and localhost.")
        if request.origin not in (None, f"http://{request.headers['Host']}"):
            refuse("This page answers no other site.")
        if not hmac.compare_digest(request.args.get("token", "").encode(), token.encode()):
            refuse("Open the whole address that `toprope ui` printed. Its token is new at each start.")

    @app.url_defaults
    def add_token(_: str, values: dict[str, object]) -> None:
        values["token"] = token

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response
