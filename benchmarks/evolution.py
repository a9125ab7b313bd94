"""`she-paper` on `builtin` with the scripted agent, and a capable model's recorded replies as the evolver.

python -m benchmarks.evolution [--model NAME@URL]

With --model, a question that has no recorded reply is put to that model, and its reply is recorded.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import click
import httpx

REPLIES = Path(__file__).with_name("recorded") / "evolver-model-written.jsonl"
EVOLVED = REPLIES.with_name("evolved-harness")
"""What those replies led to. It can still be scored when a change to the facts makes the replay take another path."""
PROTOCOL = ["builtin", "--preset", "she-paper", "--agent", "scripted", "--no-judge-all"]
ROUNDS, FAILURES = 5, 6


def _digest(part: object) -> str:
    return sha256(json.dumps(part).encode()).hexdigest()[:16]


def key_of(request: dict[str, Any]) -> str:
    """A request for an edit is named by its round, artifact and failures, since its facts change with the engine."""
    system, user, *corrections = (message["content"] for message in request["messages"])
    if system.startswith("You improve"):
        user = [line for line in user.splitlines() if line.startswith("Failure (") or line.endswith(" now:")]
    return _digest([request["seed"], system, user, corrections])


class Recording:
    def __init__(self, model: str = "") -> None:
        lines = REPLIES.read_text(encoding="utf-8").splitlines() if REPLIES.exists() else []
        self.known = {entry["key"]: entry for entry in map(json.loads, lines)}
        self.model = model
        self.exact = self.changed = self.missing = 0

    def reply(self, request: dict[str, Any]) -> str | None:
        key, prompt = key_of(request), _digest(request["messages"])
        if key not in self.known and self.model:
            name, _, url = self.model.partition("@")
            answer = httpx.post(f"{url}/chat/completions", json=request | {"model": name}, timeout=None).json()
            self.known[key] = {"key": key, "prompt": prompt, "reply": answer["choices"][0]["message"]["content"]}
            with REPLIES.open("a", encoding="utf-8") as file:
                print(json.dumps(self.known[key]), file=file)
        if key not in self.known:
            self.missing += 1
            return None
        self.exact += self.known[key]["prompt"] == prompt
        self.changed += self.known[key]["prompt"] != prompt
        return self.known[key]["reply"]


@contextmanager
def served(recording: Recording) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            text = recording.reply(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(404 if text is None else 200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": text}}]}).encode())

        def log_message(self, *_: object) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


def evolve_arguments(url: str, rounds: int) -> list[str]:
    sizes = ["--rounds", str(rounds), "--failures", str(FAILURES), "--workers", "1", "--timeout", "3600"]
    return ["evolve", *PROTOCOL, "--evolver", f"recorded@{url}", *sizes]


@click.command(help=__doc__)
@click.option("--model", default="", metavar="NAME@URL")
def main(model: str) -> None:
    recording = Recording(model)
    with tempfile.TemporaryDirectory() as scratch, served(recording) as url:

        def toprope(*arguments: str, harness: Path) -> None:
            command = [sys.executable, "-m", "toprope", *arguments, "--harness", str(harness)]
            subprocess.run(command, env=os.environ | {"TOPROPE_HOME": f"{scratch}/state"}, check=False)

        grown = Path(scratch, "harness")
        toprope(*evolve_arguments(url, ROUNDS), harness=grown)
        print(f"Replies: {recording.exact} to the same prompt, {recording.changed} to one whose facts have changed.")
        if recording.missing:
            print(f"Other runs fail today, and {recording.missing} questions have no reply. Scoring {EVOLVED.name}.")
        elif model:
            shutil.copytree(grown, EVOLVED, ignore=shutil.ignore_patterns(".*", "history"), dirs_exist_ok=True)
        toprope("eval", *PROTOCOL, "--compare", harness=EVOLVED if recording.missing else grown)


if __name__ == "__main__":
    main()
