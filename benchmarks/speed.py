"""Every speed figure, each beside its yardstick in the same run.

python -m benchmarks.speed [--clients DIR] [--megabytes N] [--write]
"""

import argparse
import re
import sys
import tempfile
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from statistics import quantiles
from time import perf_counter

from benchmarks import hook, learning
from benchmarks.measuring import TOPROPE, Row, compared, cost_of, duration, run, side_by_side, table
from benchmarks.transcripts import write_session, write_sessions
from toprope.core.events import ToolCall
from toprope.core.runs import Recording, Run
from toprope.logs.reading import read
from toprope.runtime.loading import load_engine
from toprope.runtime.session import Session

ROOT = Path(__file__).resolve().parents[1]
RUNS = ROOT.parent / "shared/data/swebench-benign"
PAGE = ROOT / "docs/figures/speed.md"
ONLY_PARSE = """
import json, pathlib, sys
for file in pathlib.Path(sys.argv[1]).iterdir():
    for line in file.open("rb"):
        json.loads(line)
"""


def audit(folder: Path, *options: str) -> list[str]:
    return [TOPROPE, "audit", str(folder), "--json", *options]


def first_calls(runs: list[Run], calls: int) -> list[Run]:
    totals = accumulate(each.tool_calls for each in runs)
    return runs[: next(count for count, total in enumerate(totals, 1) if total >= calls)]


def folder_rows(runs: list[Run], home: Path, megabytes: int) -> Iterator[Row]:
    small, large, size = home / "small", home / "large", f"{megabytes // 10} MB"
    write_sessions(small, runs, megabytes // 10)
    write_sessions(large, runs, megabytes)
    run(audit(small), home)
    parse = [sys.executable, "-c", ONLY_PARSE, str(small)]
    fresh, parsing, again = side_by_side([audit(small, "--no-cache"), parse, audit(small)], home, 3)
    yield compared(f"`audit`, {size} of transcripts", fresh, "only parsing their JSON", parsing, "25, then 10")
    yield compared("The same folder again, unchanged", again, "the first audit", fresh, "near instant")
    cost = cost_of(audit(large, "--no-cache"), home)
    yield compared(f"`audit`, {megabytes:,} MB", cost.seconds, size, fresh, "11")
    few = cost_of(audit(small, "--no-cache"), home).megabytes
    memory = f"{cost.megabytes:.0f} MB", f"{size}: {few:.0f} MB", f"{cost.megabytes / few:.2f}"
    yield Row("Its largest process", *memory, "500 MB")


def long_run_row(runs: list[Run], home: Path) -> Row:
    """The same calls as one run and as ten, so that only the length differs."""
    chosen = first_calls(runs, 10_000)
    write_session(home / "long", chosen)
    for part in range(10):
        write_session(home / "short", chosen[part::10], part)
    commands = [audit(home / name, "--no-cache", "--jobs=1") for name in ("long", "short")]
    one, ten = side_by_side(commands, home, 3)
    return compared("One run of 10,000 calls", one, "the same calls as ten runs", ten, "linear")


def decision_rows(runs: list[Run]) -> Iterator[Row]:
    """The same 500 real commands, after histories of different lengths."""
    engine, measured = load_engine(), first_calls(runs[::-1], 500)
    for each in runs[200:220]:  # loads the tables
        warm = Session(engine, cwd=each.cwd)
        for event in each.events:
            warm.feed(event)
    for steps in (10, 200, 2000):
        session, times = Session(engine, cwd=runs[0].cwd), []
        for event in (event for each in runs for event in each.events):
            if (steps := steps - isinstance(event, ToolCall)) < 0:
                break
            session.feed(event)
        done = sum(isinstance(event, ToolCall) for event in session.events)
        for event in (event for each in measured for event in each.events):
            start = perf_counter()
            session.feed(event)
            times += [perf_counter() - start] if isinstance(event, ToolCall) else []
        marks = quantiles(times, n=100)
        yield Row(
            f"One decision after {done:,} steps, p99",
            duration(marks[98]),
            f"median: {duration(marks[49])}",
            "",
            "1 ms, flat",
        )


def help_row(home: Path) -> Row:
    ours, bare = side_by_side([[TOPROPE, "--help"], [sys.executable, "-I", "-S", "-c", "pass"]], home, 21)
    return compared("`toprope --help`", ours, "`python -I -S -c pass`", bare, "10")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=Path, help="the folder from tests/clients/install.sh")
    parser.add_argument("--megabytes", type=int, default=1000, help="the size of the larger folder of logs")
    parser.add_argument("--write", action="store_true", help=f"replace the table in {PAGE.relative_to(ROOT)}")
    options = parser.parse_args()
    runs = [item.run for item in read([RUNS]) if isinstance(item, Recording)]
    if not runs:
        sys.exit(f"This needs the runs in {RUNS}.")
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        rows = [*folder_rows(runs, home, options.megabytes), long_run_row(runs, home), *learning.speed_rows()]
        rows += [help_row(home), *([hook.speed_row(runs, options.clients)] if options.clients else ())]
        rows += decision_rows(runs)
    print(text := table(rows))
    if options.write:
        PAGE.write_text(re.sub(r"(?m)(^\|.*\n)+", lambda _: text + "\n", PAGE.read_text(), count=1))


if __name__ == "__main__":
    main()
