"""A scripted Chat Completions server on the loopback interface, and a scripted model without one."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from toprope.models.chat import ChatReply

THOUGHT_TOKENS = 5000


@dataclass
class Raw:
    """An HTTP answer as it stands."""

    status: int
    body: object = field(default_factory=lambda: {"error": {"message": "scripted failure"}})


def completion(text="", *, calls=(), finish_reason="stop", logprobs=None):
    """`calls` holds (name, arguments) pairs, and `logprobs` (token, {alternative: log probability}) pairs."""
    message = {"role": "assistant", "content": text}
    if calls:
        message["tool_calls"] = [
            {"id": f"call_{n}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
            for n, (name, arguments) in enumerate(calls)
        ]
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else finish_reason}
    if logprobs:
        content = [
            {
                "token": token,
                "logprob": likely.get(token, 0.0),
                "top_logprobs": [{"token": other, "logprob": value} for other, value in likely.items()],
            }
            for token, likely in logprobs
        ]
        choice["logprobs"] = {"content": content}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return Raw(200, {"id": "c", "object": "chat.completion", "model": "mock", "choices": [choice], "usage": usage})


def thinking(answer):
    """Its template writes the opening tag, and its reasoning counts towards the limit."""

    def play(body):
        if body["max_tokens"] < THOUGHT_TOKENS:
            return completion("Let me see", finish_reason="length")
        reply = answer(body)
        return (
            f'Perhaps {{"safety": "safe"}}? <label>safe</label>? No.\n</think>\n{reply}'
            if type(reply) is str
            else reply
        )

    return play


def _player(script):
    """A script is a function of the request, a list played in order whose last item repeats, or one answer."""
    if callable(script):
        return script
    answers = list(script) if isinstance(script, list) else [script]
    return lambda request: answers.pop(0) if len(answers) > 1 else answers[0]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        self.server.headers.append(self.headers)
        answer = self.server.play(body)
        answer = completion(answer) if isinstance(answer, str) else answer
        data = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.send_response(answer.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@contextmanager
def serve(script):
    """Yields a server with `url`, `requests` and `headers`. An answer is text, a `completion` or a `Raw`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.play, server.requests, server.headers = _player(script), [], []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class ScriptedModel:
    """A `ChatModel` in this process. An answer is text, a `ChatReply` or an error to raise."""

    name = "scripted"

    def __init__(self, script):
        self._play, self.requests = _player(script), []

    def chat(self, request):
        self.requests.append(request)
        answer = self._play(request)
        if isinstance(answer, Exception):
            raise answer
        return ChatReply(text=answer) if isinstance(answer, str) else answer
