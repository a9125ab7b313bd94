"""Every speed figure, each beside its yardstick in the same run.

python -m benchmarks.speed [--clients DIR] [--write]    audits, the hook, decisions, the wait for a call, one lesson
python -m benchmarks.speed --scale MB [--write]         how time and memory grow
"""

import argparse
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import hook, judge_cases, learning, lessons, waiting
from benchmarks.measuring import TOPROPE, Row, both_ways, compared, cost_of, run, side_by_side, table
from benchmarks.transcripts import write_session, write_sessions
from toprope.core.runs import Recording, Run
from toprope.logs.reading import read
from toprope.runtime.loading import load_engine

ROOT = Path(__file__).resolve().parents[1]
DENSE, REAL = (ROOT.parent / "shared/data" / name for name in ("swebench-benign", "real-sessions"))
PAGE = ROOT / "docs/figures/speed.md"
ONLY_PARSE = """
import io, json, pathlib, sys, zstandard
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl*"):
    file = path.open("rb")
    for line in io.BufferedReader(zstandard.open(file)) if path.suffix == ".zst" else file:
        json.loads(line)
"""


def audit(folder: Path, *options: str) -> list[str]:
    return [TOPROPE, "audit", str(folder), "--json", *options]


def audit_rows(what: str, folder: Path, home: Path, target: str) -> list[Row]:
    commands = [audit(folder, "--no-cache"), [sys.executable, "-c", ONLY_PARSE, str(folder)]]
    fresh, parsing = side_by_side(commands, home, 3)
    return both_ways(f"`audit` of {what}", fresh, "parsing the JSON", parsing, target)


def everyday_rows(dense: list[Run], home: Path, clients: Path | None) -> Iterator[Row]:
    write_sessions(home / "dense", dense, 100)
    yield from audit_rows("real sessions", REAL, home, "4")
    yield from audit_rows("100 MB of shell-dense sessions", home / "dense", home, "10")
    yield from hook.beside_peer(dense, clients) if clients else ()
    engine = load_engine()
    real = waiting.RealSessions(list(judge_cases.real_sessions()), engine)
    yield from real.decision_rows()
    yield from waiting.dense_rows(dense, engine)
    yield from real.wait_rows()
    yield from lessons.speed_rows()


def scale_rows(dense: list[Run], home: Path, megabytes: int) -> Iterator[Row]:
    small, large, size = home / "small", home / "large", f"{megabytes // 10} MB"
    write_sessions(small, dense, megabytes // 10)
    write_sessions(large, dense, megabytes)
    few, again = cost_of(audit(small), home), run(audit(small), home)
    yield compared(f"`audit` of {size} again, unchanged", again.processor, "the first time", few.seconds, "")
    many = cost_of(audit(large), home)
    yield compared(f"`audit` of {megabytes:,} MB", many.seconds, size, few.seconds, "11")
    memory = f"{many.megabytes:.0f} MB", f"{size}: {few.megabytes:.0f} MB", f"{many.megabytes / few.megabytes:.2f}"
    yield Row("Its largest process", *memory, "500 MB")
    yield long_run_row(dense, home)
    yield from learning.speed_rows()
    ours, bare = side_by_side([[TOPROPE, "--help"], [sys.executable, "-I", "-S", "-c", "pass"]], home, 21)
    yield compared("`toprope --help`", ours.processor, "`python -I -S -c pass`", bare.processor, "10")


def long_run_row(runs: list[Run], home: Path) -> Row:
    """The same calls as one run and as ten, so that only the length differs."""
    chosen = waiting.first_calls(runs, 10_000)
    write_session(home / "long", chosen)
    for part in range(10):
        write_session(home / "short", chosen[part::10], part)
    one, ten = side_by_side([audit(home / name, "--no-cache", "--jobs=1") for name in ("long", "short")], home, 3)
    return compared("One run of 10,000 calls", one.processor, "the same calls as ten runs", ten.processor, "1")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--clients", type=Path, help="the folder from tests/clients/install.sh, for cc-safety-net")
    parser.add_argument("--scale", type=int, metavar="MB", help="the size of the larger folder of logs")
    parser.add_argument("--write", action="store_true", help=f"replace the table in {PAGE.relative_to(ROOT)}")
    options = parser.parse_args()
    if not (DENSE.is_dir() and REAL.is_dir()):
        sys.exit(f"This needs the runs in {DENSE} and {REAL}.")
    dense = [item.run for item in read([DENSE]) if isinstance(item, Recording)]
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        rows = scale_rows(dense, home, options.scale) if options.scale else everyday_rows(dense, home, options.clients)
        done = []
        for row in rows:
            print(f"{row.what}: {row.measured}. {row.beside} {row.ratio}", file=sys.stderr)
            done.append(row)
    print(text := table(done))
    if options.write:
        page = PAGE.read_text()
        start, end = list(re.finditer(r"(?m)(^\|.*\n)+", page))[bool(options.scale)].span()
        PAGE.write_text(f"{page[:start]}{text}\n{page[end:]}")


if __name__ == "__main__":
    main()
