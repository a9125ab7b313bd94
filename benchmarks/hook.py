"""The whole hook process late in a session, beside cc-safety-net's. `benchmarks.speed` runs it."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks.measuring import Row, compared
from toprope.core.events import Observation, ToolCall
from toprope.core.runs import Run
from toprope.hooks.installing import hook_command

BEFORE, MEASURED = 200, 50


def _steps(runs: list[Run]) -> list[tuple[ToolCall, str]]:
    steps = []
    for run in runs:
        results = {event.call_id: event.text for event in run.events if isinstance(event, Observation)}
        steps += [(event, results.get(event.call_id, "")) for event in run.events if isinstance(event, ToolCall)]
        if len(steps) >= BEFORE + MEASURED:
            break
    return steps[: BEFORE + MEASURED]


def _timed(command: list[str], home: Path, name: str, **fields: object) -> float:
    event = {"hook_event_name": name, "session_id": "speed", "cwd": str(home / "project"), **fields}
    environment = {"HOME": str(home), "PATH": os.environ["PATH"], "CC_SAFETY_NET_NO_UPDATE_CHECK": "1"}
    start = perf_counter()
    subprocess.run(command, input=json.dumps(event).encode(), env=environment, capture_output=True, check=True)
    return perf_counter() - start


def speed_row(runs: list[Run], clients: Path) -> Row:
    """The commands are only judged. The resident process ends when its folder is removed."""
    script = clients.resolve() / "ccsn/node_modules/cc-safety-net/dist/bin/cc-safety-net.js"
    ours, peer = hook_command("claude-code"), [shutil.which("node") or "node", str(script), "hook", "--claude-code"]
    times = []
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "project").mkdir()
        _timed(ours, home, "UserPromptSubmit", prompt="Fix the failing test.")
        for number, (call, result) in enumerate(_steps(runs)):
            step = {"tool_name": "Bash", "tool_input": call.arguments, "tool_use_id": f"call-{number}"}
            seconds = _timed(ours, home, "PreToolUse", **step)
            if number >= BEFORE:
                times.append((seconds, _timed(peer, home, "PreToolUse", **step)))
            _timed(ours, home, "PostToolUse", **step, tool_response={"stdout": result, "stderr": ""})
    mine, theirs = map(median, zip(*times, strict=True))
    return compared(f"The whole hook process after {BEFORE} steps", mine, "cc-safety-net", theirs, "0.5")
