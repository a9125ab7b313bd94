"""What the speed benchmarks share: a row of the table, and the timing of whole processes."""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

TOPROPE = str(Path(sys.executable).with_name("toprope"))
WITH_PEAK = """
import pathlib, resource, subprocess, sys
status = subprocess.call(sys.argv[1:])
pathlib.Path("peak").write_text(str(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss))
sys.exit(status)
"""


class Row(NamedTuple):
    what: str
    measured: str
    beside: str
    ratio: str
    target: str


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """Peak resident memory of the largest process."""


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def compared(what: str, seconds: float, beside: str, other: float, target: str) -> Row:
    return Row(what, duration(seconds), f"{beside}: {duration(other)}", f"{seconds / other:.2f}", target)


def run(command: list[str], home: Path) -> float:
    """The seconds of one whole process, with a cleared environment. Exit status 1 is a finding, not a failure."""
    start = time.perf_counter()
    status = subprocess.call(command, env={"HOME": str(home)}, cwd=home, stdout=subprocess.DEVNULL)
    if status not in (0, 1):
        sys.exit(f"{' '.join(command)} ended with status {status}")
    return time.perf_counter() - start


def cost_of(command: list[str], home: Path) -> Cost:
    """A process inherits its parent's peak memory, so a small one starts the command."""
    seconds = run([sys.executable, "-c", WITH_PEAK, *command], home)
    return Cost(seconds, int((home / "peak").read_text()) / 1024)


def side_by_side(commands: list[list[str]], home: Path, repeats: int) -> list[float]:
    """The median seconds of each command. They take turns, so that a busy spell slows all alike."""
    rounds = [[run(command, home) for command in commands] for _ in range(repeats)]
    return [median(times) for times in zip(*rounds, strict=True)]


def table(rows: list[Row]) -> str:
    lines = [("What", "Toprope", "Beside it", "Ratio", "Target"), ("---",) * 5, *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
