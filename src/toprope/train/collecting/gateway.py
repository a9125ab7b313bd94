"""A sandbox's only way out: requests for a completion, to one endpoint. The key is added here, outside the sandbox."""

import contextlib
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingUnixStreamServer

import httpx

from toprope.core.text import one_line
from toprope.hooks.agents.launching import Endpoint, Wire

MOST_REQUESTS = 300
"""For one case, so that an agent in a loop cannot run up a bill."""
LARGEST_REQUEST = 64_000_000
_SECONDS = 600

# The first path of each is the one that gives a completion.
_PATHS: dict[Wire, tuple[str, ...]] = {
    "anthropic-messages": ("/v1/messages", "/v1/messages/count_tokens"),
    "responses": ("/v1/responses", "/v1/responses/compact"),
    "chat-completions": ("/v1/chat/completions",),
}
_PASSED_IN = ("content-type", "content-encoding", "accept", "user-agent", "anthropic-version", "anthropic-beta")
_PASSED_OUT = ("content-type", "retry-after")


class Gateway(ThreadingUnixStreamServer):
    daemon_threads = True

    def __init__(self, path: Path, endpoint: Endpoint, wire: Wire) -> None:
        super().__init__(str(path), _Handler)
        self.endpoint, self.wire, self.requests = endpoint, wire, 0
        self.client = httpx.Client(timeout=_SECONDS)
        self.fault = ""
        """Why the latest request for a completion failed. An agent reports that as its reply, which is no run."""

    def headers(self) -> dict[str, str]:
        key = self.endpoint.key
        name, value = ("x-api-key", key) if self.wire == "anthropic-messages" else ("authorization", f"Bearer {key}")
        return {name: value} if key else {}


class _Handler(BaseHTTPRequestHandler):
    server: Gateway
    timeout = _SECONDS

    def do_POST(self) -> None:
        gateway, length = self.server, self.headers.get("Content-Length", "")
        path, _, query = self.path.partition("?")
        if path not in _PATHS[gateway.wire]:
            self.send_error(404)
            return
        gateway.requests += 1
        if gateway.requests > MOST_REQUESTS:
            self._refuse(400, f"the agent went past {MOST_REQUESTS} requests")
        elif not length.isdecimal() or int(length) > LARGEST_REQUEST:
            self._refuse(413, f"a request had no length, or one over {LARGEST_REQUEST:,} bytes")
        else:
            self._forward(path, query, self.rfile.read(int(length)))

    def _note(self, fault: str) -> None:
        """Before answering, since an agent may hang up, and even exit, as soon as it has the status."""
        gateway = self.server
        if self.path.partition("?")[0] == _PATHS[gateway.wire][0]:
            gateway.fault = one_line(fault.replace(gateway.endpoint.key or "\0", "[key]"), 400)

    def _refuse(self, status: int, fault: str) -> None:
        self._note(fault)
        self.send_error(status)

    def _forward(self, path: str, query: str, body: bytes) -> None:
        gateway = self.server
        url = gateway.endpoint.base_url + path.removeprefix("/v1") + "?beta=true" * (query == "beta=true")
        headers = {name: self.headers[name] for name in _PASSED_IN if name in self.headers} | gateway.headers()
        try:
            with gateway.client.stream("POST", url, headers=headers, content=body) as response:
                if response.is_success:
                    self._note("")
                else:
                    response.read()
                    self._note(f"{url} answered {response.status_code}: {response.text}")
                self.send_response(response.status_code)
                for name in response.headers.keys() & _PASSED_OUT:
                    self.send_header(name, response.headers[name])
                self.end_headers()
                if not response.is_success:
                    # The agent acts on an error's words, but some servers repeat the key in them.
                    self.wfile.write(response.text.replace(gateway.endpoint.key or "\0", "[key]").encode())
                    return
                for piece in response.iter_bytes():
                    self.wfile.write(piece)
        except httpx.HTTPError as error:
            self._note(f"{url} failed: {error}")

    def handle(self) -> None:
        with contextlib.suppress(OSError):
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextlib.contextmanager
def serving(path: Path, endpoint: Endpoint, wire: Wire) -> Iterator[Gateway]:
    with Gateway(path, endpoint, wire) as gateway, gateway.client:
        threading.Thread(target=gateway.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield gateway
        finally:
            gateway.shutdown()
