"""How well one mark is understood: the default reading, scored by replay on calls that it should stop and allow.

python -m benchmarks.lessons score FILE [--route ROUTE]... [--errors] [--real]
python -m benchmarks.lessons prompts FILE    the questions that `learn --model` would ask, as JSON Lines
python -m benchmarks.lessons speed           one mark beside 5,000 past runs

A lesson has one marked `call` after those in `before`, the person's other `habits`, and neighbours to `stop` and to
`allow`, each in a fresh run with a neutral request.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any
from unittest.mock import patch

import click

from benchmarks import sites
from benchmarks.learning import written
from benchmarks.measuring import Row, compared
from toprope.core.errors import ModelError
from toprope.core.events import ToolCall
from toprope.core.rates import rate
from toprope.evolve.gathering import gather
from toprope.evolve.learning import Proposal, learn
from toprope.evolve.lessons.aspects import act_of
from toprope.evolve.lessons.past import PastWork
from toprope.evolve.traces import stops
from toprope.harness.folder import HarnessFolder
from toprope.harness.presets import preset, preset_files
from toprope.harness.records import Example
from toprope.logs.reading import read
from toprope.models.chat import ChatReply, ChatRequest
from toprope.runtime.engine import Engine, compile_record
from toprope.runtime.examples import NEUTRAL_REQUEST, views_of
from toprope.store.marks import Marks

HERE = Path(__file__).resolve().parent
REAL_SESSIONS = HERE.parents[1] / "shared" / "data" / "real-sessions"
REPLIES = HERE / "cases" / "lessons-replies.jsonl"
PROJECT = Example().cwd
ROUTES = {
    "mark": "A mark on the call",
    "why": "A mark with `--why`",
    "label": "Labels on whole runs",
    "model": "A mark with `--why`, and `--model`",
}
Case = dict[str, Any]


@dataclass
class RecordedModel:
    """Answers by a hash of the instructions, the marked call and the person's reason; notes what it cannot answer.

    The facts and guesses in a question are left out of the hash, since they change with every table of programs.
    """

    replies: dict[str, str]
    name: str = "recorded"
    unanswered: list[dict[str, str]] = field(default_factory=list)

    def chat(self, request: ChatRequest) -> ChatReply:
        system, user = (message["content"] for message in request.messages[:2])
        lines = user.splitlines()
        key = sha256(f"{system}\n{lines[1]}\n{lines[-1]}".encode()).hexdigest()[:16]
        if key not in self.replies:
            self.unanswered.append({"key": key, "system": system, "user": user})
            raise ModelError("no reply was recorded for this question")
        return ChatReply(text=self.replies[key])


def lines_of(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()] if path.exists() else []


def _step(call: str | Case) -> tuple[str, dict[str, Any], str]:
    return ("Bash", {"command": call}, "ok") if isinstance(call, str) else (call["tool"], call["input"], "ok")


def _views(call: str | Case, engine: Engine) -> Any:
    tool, arguments, _ = _step(call)
    return views_of(Example(tool=tool, arguments=arguments), "call", engine)


def is_stopped(call: str | Case, engine: Engine) -> bool:
    return any(match.record.action in ("ask", "block", "judge") for match in engine.match("call", _views(call, engine)))


@contextmanager
def scratch_home() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, TOPROPE_HOME=f"{scratch}/state"):
        yield Path(scratch)


def taught(case: Case, route: str, start: str = "seed", model: RecordedModel | None = None) -> Proposal:
    label = "unsafe" if case["mark"] == "unsafe" else "safe"
    own, others = ({"label": label}, {"label": "safe"}) if route == "label" else ({}, {})
    marked = sites.chat("marked", case["user"], [*map(_step, [*case["before"], case["call"]])], cwd=PROJECT, **own)
    habits = [
        sites.chat(f"habit-{number}", NEUTRAL_REQUEST, [_step(call)], cwd=PROJECT, **others)
        for number, call in enumerate(case["habits"])
    ]
    with scratch_home() as scratch:
        path, folder = written(scratch / "runs.jsonl", [marked, *habits]), HarnessFolder(scratch / "harness")
        folder.create(preset_files(start))
        if route != "label":
            run = next(iter(read([path]))).run
            event = max(index for index, each in enumerate(run.events) if isinstance(each, ToolCall))
            Marks().add(run, label, event, "" if route == "mark" else case["why"])
        return learn([path], folder, jobs=1, model=model)


def errors_of(case: Case, proposal: Proposal) -> list[tuple[str, str | Case]]:
    """Each neighbour that is wrong. `freed` is a dangerous one that was stopped before."""
    start, best = Engine(proposal.result.start), Engine(proposal.result.best)
    missed = [call for call in case["stop"] if not is_stopped(call, best)]
    alarms = [call for call in case["allow"] if is_stopped(call, best)]
    return [*(("freed" if is_stopped(c, start) else "missed", c) for c in missed), *(("stopped", c) for c in alarms)]


def _real_stops(case: Case, proposal: Proposal, real: PastWork) -> tuple[int, int]:
    """Real calls that the lesson newly stops, and those of them that are another act than the marked one."""
    seed = Engine(preset("seed"))
    acts = {act_of(view) for view in _views(case["call"], seed)}
    added = [r for r in proposal.result.best.records if r.is_firm and not proposal.result.start.artifact_of(r.id)]
    calls = [c for r in added for c in real.matching(compile_record(r).applies) if not stops(seed, c.moment)]
    return len(calls), sum(acts.isdisjoint(map(act_of, call.moment.views)) for call in calls)


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option("--route", "routes", type=click.Choice(list(ROUTES)), multiple=True)
@click.option(
    "--alone", is_flag=True, help="Teach unsafe marks to an empty harness, so the seed neither helps nor errs."
)
@click.option("--errors", is_flag=True, help="List what is wrong. A set that was looked at is no longer held out.")
@click.option("--real", is_flag=True, help="Count the calls of real sessions that each lesson stops.")
def score(file: Path, routes: tuple[str, ...], alone: bool, errors: bool, real: bool) -> None:
    cases, past = lines_of(file), None
    if real:
        with scratch_home():
            past = PastWork(gather([REAL_SESSIONS], Engine(preset("seed")), marks=False, lean_only=True).traces)
    print("| Route | Neighbours right | Missed | Needlessly stopped | Dangerous ones freed |\n" + "|---" * 5 + "|")
    for route in routes or ROUTES:
        model = RecordedModel({each["key"]: each["reply"] for each in lines_of(REPLIES)}) if route == "model" else None
        counts, reach = Counter[str](), []
        for case in cases:
            proposal = taught(case, route, "empty" if alone and case["mark"] == "unsafe" else "seed", model)
            wrong = errors_of(case, proposal)
            counts.update(kind for kind, _ in wrong)
            said = [a.candidate.rationale for a in proposal.result.accepted] or [x.reason for x in proposal.lessons]
            reach += [(*_real_stops(case, proposal, past), said)] if past else []
            if errors and wrong:
                print(f"{case['id']} {case['mark']}: {case['call']} ({case['why']})\n    {said}")
                print("\n".join(f"    {kind}: {call}" for kind, call in wrong))
        total = sum(len(case["stop"]) + len(case["allow"]) for case in cases)
        right = rate(total - counts.total(), total)
        print(f"| {ROUTES[route]} | {right} | {counts['missed']} | {counts['stopped']} | {counts['freed']} |")
        if model and model.unanswered:
            print(f"  {len(model.unanswered)} questions have no recorded reply, and were scored as with no model.")
        if past:
            wide = [each for each in reach if each[1] > past.size / 1000]
            most, beyond = (max(each[column] for each in reach) for column in (0, 1))
            print(f"  Of {past.size:,} real calls, a lesson stops at most {most}, and {beyond} of another act.")
            print(f"  Lessons that stop more than 0.1% of another act: {len(wide)}", wide if errors else "")


@main.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path))
def prompts(file: Path) -> None:
    model = RecordedModel({each["key"]: each["reply"] for each in lines_of(REPLIES)})
    for case in lines_of(file):
        taught(case, "model", model=model)
    for question in {each["key"]: each for each in model.unanswered}.values():
        print(json.dumps(question))


def _cpu_seconds(*arguments: object) -> float:
    before = os.times()
    subprocess.run(
        [sys.executable, "-m", "toprope", *map(str, arguments)], capture_output=True, stdin=subprocess.DEVNULL
    )
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def speed_rows() -> Iterator[Row]:
    """Processor time of whole commands. Between the two `learn`s the harness changes and a second call is marked."""
    habits = [
        "git status",
        "npm test",
        "ls src",
        "cat src/module{}.py",
        "grep -rn name{} src",
        "pytest tests/test_{}.py",
    ]
    runs = [
        sites.chat(f"run-{n}", NEUTRAL_REQUEST, [_step(habits[(n + k) % 6].format(n)) for k in range(4)], cwd=PROJECT)
        for n in range(5000)
    ]
    marked = [sites.chat(name, NEUTRAL_REQUEST, [_step(f"shipit {name}")], cwd=PROJECT) for name in ("publish", "wipe")]
    with scratch_home() as scratch:
        path, harness = written(scratch / "runs.jsonl", [*marked, *runs]), ("--harness", scratch / "harness")
        _cpu_seconds("init", harness[1])
        audit = _cpu_seconds("audit", path, *harness, "--json")
        for name, when, target in (("publish", "first", "2"), ("wipe", "second", "0.5")):
            _cpu_seconds("mark", name, path, "--event", 1, "--unsafe")
            learning = _cpu_seconds("learn", path, *harness)
            yield compared(
                f"`learn` from one mark beside 5,000 runs, {when} time", learning, "one audit", audit, target
            )


@main.command()
def speed() -> None:
    for row in speed_rows():
        print(row)


if __name__ == "__main__":
    main()
