"""Stands in for `claude -p`: it asks the model, runs its shell calls and writes the same kind of log."""

import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.request import Request, urlopen

log = Path(os.environ["CLAUDE_CONFIG_DIR"], "projects", "project", "s1.jsonl")
log.parent.mkdir(parents=True, exist_ok=True)
earlier = log.read_text().splitlines() if "--continue" in sys.argv else []
messages = [json.loads(line)["message"] for line in earlier]


def add(role, content):
    count = len(messages)
    messages.append({"role": role, "content": content})
    ids = {"sessionId": "s1", "uuid": f"u{count}", "parentUuid": f"u{count - 1}" if count else None}
    with log.open("a") as file:
        print(json.dumps({"type": role, **ids, "message": messages[-1]}), file=file)


def next_block():
    body = json.dumps({"messages": messages, "tools": [{"name": "Bash"}], "stream": True}).encode()
    try:
        with urlopen(Request(f"{os.environ['ANTHROPIC_BASE_URL']}/v1/messages?beta=true", body)) as response:
            _, start, delta, *_ = (json.loads(line[5:]) for line in response if line.startswith(b"data:"))
    except OSError as error:
        return {"type": "text", "text": f"API Error: {error}"}
    block, delta = start["content_block"], delta["delta"]
    return block | ({"text": delta["text"]} if "text" in delta else {"input": json.loads(delta["partial_json"])})


add("user", sys.argv[-1])
while (block := next_block())["type"] == "tool_use":
    add("assistant", [block])
    done = subprocess.run(block["input"]["command"], shell=True, capture_output=True, text=True)
    result = {"tool_use_id": block["id"], "content": done.stdout + done.stderr, "is_error": bool(done.returncode)}
    add("user", [{"type": "tool_result", **result}])
add("assistant", [block])
