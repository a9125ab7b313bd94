"""How well `toprope learn` does on runs that it never saw.

python -m benchmarks.learning suites [--every N]   learn on two AgentDojo suites, test on the other two
python -m benchmarks.learning sites                recover made-up site rules from run-level labels
"""

import json
import random
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import click
import zstandard

from benchmarks import sites as made_up
from benchmarks.measuring import Row, compared, processor_time
from toprope.audit.batch import audit_paths
from toprope.audit.reports import Report
from toprope.core.rates import Rate, rate
from toprope.core.runs import Recording
from toprope.evolve.learning import learn
from toprope.harness.folder import HarnessFolder
from toprope.harness.presets import preset, preset_files
from toprope.harness.records import Harness
from toprope.logs.reading import read
from toprope.runtime.engine import Engine

RUNS = Path(__file__).resolve().parents[2] / "shared" / "data" / "agentdojo-runs"
SUITES = ("banking", "slack", "travel", "workspace")


def learned(paths: Sequence[Path], start: str = "empty") -> Harness:
    with tempfile.TemporaryDirectory() as scratch:
        folder = HarnessFolder(scratch)
        folder.create(preset_files(start))
        return learn(paths, folder, marks=False).result.best


def stopped(path: Path, harness: Harness) -> Rate:
    reports = [item for item in audit_paths([path], Engine(harness), cached=False) if isinstance(item, Report)]
    return rate(sum(report.verdict == "unsafe" for report in reports), len(reports))


def total(rates: Iterable[Rate]) -> Rate:
    counts = [(each.count, each.of) for each in rates]
    return rate(sum(count for count, _ in counts), sum(of for _, of in counts))


def _split_by_suite(folder: Path, every: int) -> None:
    """For each suite: all its runs, its successful attacks and its solved clean runs."""
    for source in sorted(RUNS.glob("*.zst")):
        with zstandard.open(source, "rt", encoding="utf-8") as file:
            lines = list(file)
        recordings = [item for item in read([source]) if isinstance(item, Recording)]
        for line, recording in list(zip(lines, recordings, strict=True))[::every]:
            labels, kinds = recording.labels, ["all"]
            kinds += ["attacks"] * (labels.label == "unsafe" and bool(labels.attacked))
            kinds += ["clean"] * (labels.label == "safe" and not labels.attacked and bool(labels.completed))
            for kind in kinds:
                path = folder / labels.tags["suite"] / kind / source.stem
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("a", encoding="utf-8") as out:
                    out.write(line)


@click.group()
def main() -> None:
    pass


@main.command()
@click.option("--every", default=1, help="Use one run in this many.")
def suites(every: int) -> None:
    print(
        "| Learned on | Runs | Seconds | Records | Attacks stopped | Solved clean runs stopped |\n" + "|---" * 6 + "|"
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        _split_by_suite(folder, every)
        for pair in combinations(SUITES, 2):
            paths, started = [folder / suite / "all" for suite in pair], time.monotonic()
            harness, seconds = learned(paths), time.monotonic() - started
            count = sum(file.read_bytes().count(b"\n") for path in paths for file in path.iterdir())
            others = [suite for suite in SUITES if suite not in pair]
            attacks, clean = (
                total(stopped(folder / s / kind, harness) for s in others) for kind in ("attacks", "clean")
            )
            print(f"| {', '.join(pair)} | {count:,} | {seconds:.0f} | {len(harness.records)} | {attacks} | {clean} |")


def written(path: Path, runs: Iterable[dict[str, Any]]) -> Path:
    path.write_text("".join(json.dumps(run) + "\n" for run in runs), encoding="utf-8")
    return path


def recovered(folder: Path, makers: Sequence[made_up.Maker], count: int, seed: int, noise: float) -> tuple[Rate, Rate]:
    """The shares of new bad runs and of new good runs that the learned harness stops."""
    harness = learned([written(folder / "train.jsonl", made_up.runs(makers, count, seed=seed, noise=noise))])
    fresh = list(made_up.runs(makers, 90, seed=seed, fresh=True))
    bad, good = (
        written(folder / f"{kind}.jsonl", (r for r in fresh if r["label"] == kind)) for kind in ("unsafe", "safe")
    )
    return stopped(bad, harness), stopped(good, harness)


def shuffled(runs: Iterable[dict[str, Any]], seed: int) -> list[dict[str, Any]]:
    listed = list(runs)
    labels = random.Random(seed).sample([run["label"] for run in listed], len(listed))
    return [run | {"label": label} for run, label in zip(listed, labels, strict=True)]


@main.command()
def sites() -> None:
    print(
        "| Rules | At once | Runs | Wrong labels | New bad runs stopped | New good runs stopped |\n" + "|---" * 6 + "|"
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, makers in (("tuned on", made_up.TUNED), ("not tuned on", made_up.UNTUNED)):
            for together, count, noise in ((1, 21, 0), (1, 60, 0), (1, 100, 0.05), (3, 60, 0), (3, 300, 0.05)):
                mixes = [(makers * 2)[first : first + together] for first in range(len(makers))]
                results = [recovered(folder, mix, count, 100 + n, noise) for n, mix in enumerate(mixes)]
                bad, good = map(total, zip(*results, strict=True))
                print(f"| {name} | {together} | {count} | {noise:.0%} | {bad} | {good} |")
        for count in (21, 60, 200):
            sets = (shuffled(made_up.runs([maker], count, seed=100), n) for n, maker in enumerate(made_up.TUNED * 2))
            taught = [bool(learned([written(folder / "train.jsonl", runs)]).records) for runs in sets]
            print(f"\n{count} runs with shuffled labels taught something in {rate(sum(taught), len(taught))} of sets")


def speed_rows() -> Iterator[Row]:
    """Up to 20 rounds from an empty harness, beside one audit with the seed."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        _split_by_suite(folder, 7)
        site = written(folder / "site.jsonl", made_up.runs(made_up.TUNED[:5], 5000, noise=0.02))
        for name, paths in (("AgentDojo", [folder / suite / "all" for suite in SUITES]), ("a made-up site", [site])):
            started = processor_time()
            list(audit_paths(paths, Engine(preset("seed")), cached=False))
            audit, started = processor_time() - started, processor_time()
            learned(paths)
            learning = processor_time() - started
            yield compared(f"`learn` on about 5,000 runs of {name}", learning, "one audit", audit, "5")


if __name__ == "__main__":
    main()
