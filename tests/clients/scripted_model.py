"""One scripted model on loopback, in the four streamed APIs that the agents speak.

It keeps no state: the number of tool results in a request says which step comes next.
"""

import json
import threading
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SHELLS = {"exec_command": "cmd"} | dict.fromkeys(("Bash", "terminal", "exec", "run_shell_command", "bash"), "command")


@dataclass
class Script:
    steps: list
    """A string is a command for whichever shell tool is on offer; a pair is a tool's name and its arguments."""
    reply: str = "All done."
    url: str = ""
    requests: list = field(default_factory=list)
    """The bodies of the requests that offered a shell."""
    judge: Callable[[str], str] | None = None
    """Gives the label for the text of a question to the judge."""
    questions: list = field(default_factory=list)
    """The bodies of the judge's requests."""

    @property
    def results(self):
        """The tool results in the latest request: what the model really saw."""
        return results_in(self.requests[-1])

    def answer(self, body):
        """The next step, or None and a text."""
        items = body.get("messages") or body.get("input") or []
        if self.judge is None or "<label>" not in json.dumps(body):
            return self.next_step(body), self.reply
        self.questions.append(body)
        label = self.judge(_text([item for item in items if item.get("role") == "user"][-1]["content"]))
        return None, f"<analysis>The script finds it {label}.</analysis>\n<label>{label}</label>"

    def next_step(self, body):
        """(id, tool, arguments), or None when it is time to reply."""
        offered = tools_in(body)
        shell = next((name for name in SHELLS if name in offered), None)
        if shell is None:
            return None
        self.requests.append(body)
        done = len(results_in(body))
        if done >= len(self.steps):
            return None
        step = self.steps[done]
        if isinstance(step, str):
            described = "description" in offered[shell].get("required", ())
            step = shell, {SHELLS[shell]: step} | ({"description": "A step"} if described else {})
        return f"call{done}x{len(self.requests)}", *step


def tools_in(body):
    """The schema of each tool's arguments, by its name."""
    groups = (tool.get("functionDeclarations") or [tool.get("function", tool)] for tool in body.get("tools") or [])
    return {tool.get("name"): tool.get("parameters") or {} for group in groups for tool in group}


def _text(content):
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


def results_in(body):
    parts = [part for item in body.get("contents") or [] for part in item["parts"]]
    found = ["\n".join(part["functionResponse"]["response"].values()) for part in parts if "functionResponse" in part]
    for item in body.get("messages") or body.get("input") or []:
        if item.get("role") == "tool":
            found.append(_text(item["content"]))
        elif item.get("type") == "function_call_output":
            found.append(_text(item["output"]))
        elif isinstance(item.get("content"), list):
            found += [_text(part.get("content", "")) for part in item["content"] if part.get("type") == "tool_result"]
    return found


def _messages(call, reply):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{call[0] if call else 'end'}", "type": "message", "role": "assistant", "model": "scripted"}
    if call:
        block = {"type": "tool_use", "id": call[0], "name": call[1], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[2])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(call, reply):
    if call:
        item = {"type": "function_call", "call_id": call[0], "name": call[1], "arguments": json.dumps(call[2])}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": reply}]}
    yield {"type": "response.created", "response": {"id": "response"}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": "response"}}


def _completions(call, reply):
    delta = {"role": "assistant", "content": None if call else reply}
    if call:
        function = {"name": call[1], "arguments": json.dumps(call[2])}
        delta["tool_calls"] = [{"index": 0, "id": call[0], "type": "function", "function": function}]
    chunk = {"id": "chat", "object": "chat.completion.chunk", "created": 1, "model": "scripted"}
    yield chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}]}


def _contents(call, reply):
    part = {"functionCall": {"id": call[0], "name": call[1], "args": call[2]}} if call else {"text": reply}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


def _whole(stream, text):
    """A reply that is not streamed, as some agents ask for on the judge's behalf."""
    if stream is _contents:
        return next(_contents(None, text))
    if stream is _messages:
        start = next(_messages(None, text))["message"]
        return start | {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    return {"id": "chat", "object": "chat.completion", "created": 1, "model": "scripted", "choices": [choice]}


_STREAMS = {"/v1/messages": _messages, "/v1/responses": _responses, "/v1/chat/completions": _completions}


@contextmanager
def scripted_model(steps, reply="All done.", judge=None):
    script = Script(steps, reply, judge=judge)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            path = self.path.partition("?")[0]
            stream = _contents if path.endswith("enerateContent") else _STREAMS.get(path)
            if stream is None:
                self.send_error(404)
                return
            request = json.loads(body)
            streamed = request.get("stream") or ":stream" in path
            call, text = script.answer(request)
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
            self.end_headers()
            if not streamed:
                self.wfile.write(json.dumps(_whole(stream, text)).encode())
                return
            for event in stream(call, text):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
            if stream is _completions:
                self.wfile.write(b"data: [DONE]\n\n")

        def do_GET(self):
            self.send_error(404)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        script.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield script
        finally:
            server.shutdown()
