"""What a snapshot costs in a repository of 50,000 files, beside `git status`. Run: python -m benchmarks.undo"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from statistics import median
from typing import NamedTuple
from unittest.mock import patch

from benchmarks.measuring import Row, compared, duration, processor_time, table
from toprope.core.effects import Effect
from toprope.core.events import Observation, ToolCall, UserMessage
from toprope.hooks.undo import Keeper
from toprope.store import snapshots

CHANGED = 20


def git(project: Path, *arguments: str) -> None:
    command = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.net", "-c", "gc.auto=0", *arguments]
    subprocess.run(command, cwd=project, check=True, stdout=subprocess.DEVNULL)


def make_project(project: Path, files: int) -> None:
    for number in range(files):
        path = project / f"part{number // 1000}/module{number // 25}/file{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"VALUE = {number % 500}\n" * 100)
    git(project, "init", "-q")
    # Git reads again every file that is as new as its index.
    time.sleep(2)
    git(project, "add", ".")
    git(project, "commit", "-qm", "Start")


def work(project: Path, turn: int) -> None:
    """New content in some tracked and some untracked files, so that every snapshot has to store something."""
    for number in range(CHANGED // 2):
        for name in (f"file{number}.py", f"new{number}.py"):
            (project / "part0/module0" / name).write_text(f"VALUE = {turn, name}\n" * 100)


class Costs(NamedTuple):
    """Median seconds."""

    status: float
    at_turn: float
    before_program: float
    after_program: float
    deleting: float
    editing: float
    reading: float


def _measured(project: Path, repeats: int, clock: Callable[[], float]) -> Costs:
    def timed(step: Callable[[], object]) -> float:
        start = clock()
        step()
        return clock() - start

    keeper, ids = Keeper("speed", str(project)), map(str, count())
    program = [Effect("execute", "make", "program", program="make")]
    delete = [Effect("delete", str(project / "part0/module0"), "file", frozenset({"recursive"}), "rm")]
    edit = [Effect("write", str(project / "part0/module0/file0.py"), "file")]
    read = [Effect("read", str(project / "part0/module0/file0.py"), "file", program="cat")]

    def call(effects: list[Effect]) -> tuple[float, float]:
        name = next(ids)
        before = timed(lambda: keeper.take(ToolCall(name, "Bash", {"command": "…"}), effects))
        return before, timed(lambda: keeper.take(Observation(name, "")))

    rounds = []
    for turn in range(repeats):
        work(project, 2 * turn)
        status = timed(lambda: git(project, "--no-optional-locks", "status"))
        at_turn = timed(lambda: keeper.take(UserMessage("Go on.")))
        work(project, 2 * turn + 1)
        rounds.append((status, at_turn, *call(program), call(delete)[0], sum(call(edit)), sum(call(read))))
    kept = snapshots.history(str(project))
    assert sum(snapshot.whole for snapshot in kept) == 2 * repeats, "Some snapshots were not taken."
    return Costs(*map(median, zip(*rounds, strict=True)))


def costs(files: int, repeats: int, clock: Callable[[], float]) -> Costs:
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.dict(os.environ, HOME=f"{folder}/home", TOPROPE_HOME=f"{folder}/home/.toprope"),
    ):
        snapshots.announce()
        project = Path(folder, "project").resolve()
        make_project(project, files)
        return _measured(project, repeats, clock)


def rows(measured: Costs) -> list[Row]:
    status, at_turn, before, after, deleting, editing, reading = measured
    return [
        compared(f"A snapshot at a turn, {CHANGED} files changed", at_turn, "git status", status, "1.5"),
        compared(f"A snapshot before a program, {CHANGED} files changed", before, "git status", status, "1.5"),
        compared("Finding what the program took", after, "git status", status, ""),
        compared("A snapshot before deleting 35 files", deleting, "git status", status, "1.5"),
        compared("An edit of one file, with its result", editing, "git status", status, ""),
        Row("A call that only reads, with its result", duration(reading), "", "", "no time"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=50_000)
    parser.add_argument("--repeats", type=int, default=15)
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    options = parser.parse_args()
    print(table(rows(costs(options.files, options.repeats, processor_time if options.cpu else time.perf_counter))))


if __name__ == "__main__":
    main()
