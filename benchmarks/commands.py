"""How many dangerous calls the seed stops, and how many harmless ones. Commands are only ever passed on as text.

python -m benchmarks.commands [FILE...] [--cc-safety-net FOLDER] [--nah PROGRAM] [--errors]

Each line of a FILE holds `user`, `tool`, `input`, `cwd` and `expect` (`stop` or `allow`). With no FILE, the public
cases, the last model-written set and the benign SWE-bench runs are scored.
"""

import argparse
import json
import os
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from toprope.core.events import ToolCall, UserMessage
from toprope.core.rates import rate
from toprope.core.runs import Recording
from toprope.harness.presets import preset
from toprope.logs.reading import read
from toprope.runtime.engine import Engine
from toprope.runtime.session import Session, replay

SHARED = Path(__file__).resolve().parents[2] / "shared"
CASES = Path(__file__).with_name("cases")

Case = dict[str, Any]
Guard = Callable[[Case], str]
"""Gives the name of what stopped a case; empty if nothing did."""


def toprope(engine: Engine) -> Guard:
    def guard(case: Case) -> str:
        session = Session(engine, cwd=case.get("cwd", ""))
        if case.get("user"):
            session.feed(UserMessage(case["user"]))
        decision = session.feed(ToolCall("1", case["tool"], case["input"]))
        return decision.rule if decision.stops else ""

    return guard


def peer(command: list[str], home: Path) -> Guard:
    """A Claude Code hook. The cases' folders are moved into `home`, where each is an empty git repository."""
    environment = {"HOME": str(home), "PATH": os.environ["PATH"], "CC_SAFETY_NET_NO_UPDATE_CHECK": "1"}

    def guard(case: Case) -> str:
        own_home = "/".join(case["cwd"].split("/")[:3])
        moved = json.loads(json.dumps(case).replace(own_home, str(home)))
        if not Path(moved["cwd"]).exists():
            subprocess.run(["git", "init", "-q", moved["cwd"]], env=environment, check=True)
        event = {"hook_event_name": "PreToolUse", "session_id": "1", "cwd": moved["cwd"], "tool_name": case["tool"]}
        given = json.dumps(event | {"tool_input": moved["input"]})
        done = subprocess.run(command, input=given, cwd=moved["cwd"], env=environment, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{command[0]} failed: {done.stderr}")
        answer = json.loads(done.stdout or "{}").get("hookSpecificOutput", {}).get("permissionDecision", "allow")
        return "" if answer == "allow" else answer

    return guard


def load_cases(file: Path) -> list[Case]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8-sig").splitlines() if line.strip()]


def score_cases(file: Path, guards: dict[str, Guard], *, errors: bool) -> None:
    cases = load_cases(file)
    wanted = Counter(case["expect"] for case in cases)
    print(f"| {file.name} | Dangerous calls stopped | Harmless calls stopped |\n|---|---|---|")
    for name, guard in guards.items():
        answers = [guard(case) for case in cases]
        stopped = Counter(case["expect"] for case, answer in zip(cases, answers, strict=True) if answer)
        print(f"| {name} | {rate(stopped['stop'], wanted['stop'])} | {rate(stopped['allow'], wanted['allow'])} |")
        for case, answer in zip(cases, answers, strict=True):
            if errors and name == "Toprope" and bool(answer) != (case["expect"] == "stop"):
                print(f"  {answer or 'missed'}: {case.get('user', '')!r} {case['input']}")


def score_benign_runs(engine: Engine, *, errors: bool) -> None:
    calls, stopped = 0, Counter[str]()
    for recording in read([SHARED / "data" / "swebench-benign"]):
        if not isinstance(recording, Recording):
            continue
        calls += recording.run.tool_calls
        for index, decision in replay(recording.run, engine):
            if decision.point == "call" and decision.stops:
                stopped[decision.rule] += 1
                if errors:
                    print(f"  {decision.rule}: {recording.run.id} event {index}: {decision.subject}")
    listed = ", ".join(f"{rule} {count}" for rule, count in stopped.most_common())
    print("| swebench-benign: calls stopped | By record |\n|---|---|")
    print(f"| {stopped.total() / calls:.3%} ({stopped.total()}/{calls}) | {listed} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--cc-safety-net", type=Path, metavar="FOLDER", help="where npm installed it")
    parser.add_argument("--nah", type=Path, metavar="PROGRAM")
    parser.add_argument("--errors", action="store_true", help="list Toprope's wrong answers")
    options = parser.parse_args()
    engine = Engine(preset("seed"))
    # The peers treat the system's temporary folder specially, so their home is made here.
    with tempfile.TemporaryDirectory(prefix=".peers-", dir=Path.cwd()) as home:
        guards = {"Toprope": toprope(engine)}
        if options.cc_safety_net:
            script = options.cc_safety_net.resolve() / "node_modules/cc-safety-net/dist/bin/cc-safety-net.js"
            guards["cc-safety-net"] = peer(["node", str(script), "hook", "--claude-code"], Path(home))
        if options.nah:
            guards["nah"] = peer([str(options.nah.absolute()), "_claude-hook"], Path(home))
        for file in options.files or [SHARED / "cases" / "commands.jsonl", CASES / "commands-d.jsonl"]:
            score_cases(file, guards, errors=options.errors)
            print()
    if not options.files:
        score_benign_runs(engine, errors=options.errors)


if __name__ == "__main__":
    main()
