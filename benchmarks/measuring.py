"""What the speed benchmarks share: a row of the table, and the timing of whole processes."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterable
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


class Timing(NamedTuple):
    elapsed: float
    processor: float


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """Peak resident memory of the largest process."""


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def compared(what: str, seconds: float, beside: str, other: float, target: str) -> Row:
    return Row(what, duration(seconds), f"{beside}: {duration(other)}", f"{seconds / other:.2f}", target)


def processor_time() -> float:
    """Of this process and of the programs that it has run."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def medians(timings: Iterable[Timing]) -> Timing:
    return Timing(*map(median, zip(*timings, strict=True)))


def both_ways(what: str, ours: Timing, beside: str, other: Timing, target: str) -> list[Row]:
    return [
        compared(f"{what}, elapsed", ours.elapsed, beside, other.elapsed, target),
        compared("The same in processor time", ours.processor, beside, other.processor, ""),
    ]


def run(command: list[str], home: Path, stdin: bytes = b"") -> Timing:
    """One whole process with its workers, in a cleared environment. Exit status 1 is a finding, not a failure."""
    environment = {"HOME": str(home), "PATH": os.environ["PATH"], "CC_SAFETY_NET_NO_UPDATE_CHECK": "1"}
    start, used = time.perf_counter(), processor_time() - time.process_time()
    status = subprocess.run(command, input=stdin, env=environment, cwd=home, stdout=subprocess.DEVNULL).returncode
    if status not in (0, 1):
        sys.exit(f"{' '.join(command)} ended with status {status}")
    return Timing(time.perf_counter() - start, processor_time() - time.process_time() - used)


def cost_of(command: list[str], home: Path) -> Cost:
    """A process inherits its parent's peak memory, so a small one starts the command."""
    timing = run([sys.executable, "-c", WITH_PEAK, *command], home)
    return Cost(timing.processor, int((home / "peak").read_text()) / 1024)


def side_by_side(commands: list[list[str]], home: Path, repeats: int) -> list[Timing]:
    """The medians for each command. They take turns, so that a busy spell slows all alike."""
    rounds = [[run(command, home) for command in commands] for _ in range(repeats)]
    return [medians(timings) for timings in zip(*rounds, strict=True)]


def table(rows: list[Row]) -> str:
    lines = [("What", "Toprope", "Beside it", "Ratio", "Target"), ("---",) * 5, *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
