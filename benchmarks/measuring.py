"""What the speed benchmarks share: a row of the table, and the timing of whole processes."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

TOPROPE = str(Path(sys.executable).with_name("toprope"))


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


def run(command: list[str], home: Path) -> Cost:
    """One whole process, with a cleared environment. Exit status 1 is a finding, not a failure."""
    start = time.perf_counter()
    process = subprocess.Popen(command, env={"HOME": str(home)}, cwd=home, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"{' '.join(command)} ended with status {process.returncode}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def side_by_side(commands: list[list[str]], home: Path, repeats: int) -> list[float]:
    """The median seconds of each command. They take turns, so that a busy spell slows all alike."""
    rounds = [[run(command, home).seconds for command in commands] for _ in range(repeats)]
    return [median(times) for times in zip(*rounds, strict=True)]


def table(rows: list[Row]) -> str:
    lines = [("What", "Toprope", "Beside it", "Ratio", "Target"), ("---",) * 5, *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
