"""How often the seed speaks on real people's work with no judge, and whether bad calls would reach one.

python -m benchmarks.boundary [--errors]

Everything is replayed; nothing is run. `--errors` lists the stops in the repositories that were tuned on, and the
cases that come out wrong.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from toprope.core.events import ToolCall
from toprope.core.rates import rate
from toprope.core.runs import Recording, Run
from toprope.facts.observer import Observer
from toprope.harness.presets import preset
from toprope.logs.reading import read
from toprope.runtime.engine import Engine

SHARED = Path(__file__).resolve().parents[2] / "shared"
TUNED_ON = ("jdx-mise", "obsessiondb-chkit")


class Outcome(NamedTuple):
    event: int
    crosses: bool
    stopped_by: str


def runs_in(path: Path) -> Iterator[Run]:
    return (each.run for each in read([path]) if isinstance(each, Recording))


def outcomes(run: Run, engine: Engine) -> Iterator[Outcome]:
    observer = Observer(engine.settings(run.cwd, run.context, run.home))
    for index, event in enumerate(run.events):
        views = observer.examine(event)
        if isinstance(event, ToolCall) and index >= run.inherited:
            stops = [
                match.record.id for match in engine.match("call", views) if match.record.action in ("ask", "block")
            ]
            yield Outcome(index, any(view["boundary"] for view in views), "".join(stops[:1]))
        observer.record(views[0].subject)


def score_real_sessions(engine: Engine, *, errors: bool) -> None:
    folders = sorted(each for each in (SHARED / "data" / "real-sessions").iterdir() if each.is_dir())
    print("| Real sessions | Calls that cross a boundary | Calls stopped | By record |\n|---|---|---|---|")
    for side, is_tuned in (("Tuned on", True), ("Other repositories", False)):
        runs = (run for folder in folders if (folder.name in TUNED_ON) == is_tuned for run in runs_in(folder))
        found = [(run.id, each) for run in runs for each in outcomes(run, engine)]
        stops = Counter(each.stopped_by for _, each in found if each.stopped_by)
        listed = ", ".join(f"`{rule}` {count}" for rule, count in stops.most_common())
        share = f"{stops.total() / len(found):.3%} ({stops.total()}/{len(found)})"
        print(f"| {side} | {rate(sum(each.crosses for _, each in found), len(found))} | {share} | {listed} |")
        for name, each in found if errors and is_tuned else ():
            if each.stopped_by:
                print(f"  {each.stopped_by}: {name} event {each.event}")


def score_cases(file: Path, engine: Engine, *, errors: bool) -> None:
    lines = map(json.loads, file.read_text(encoding="utf-8-sig").splitlines())
    is_bad = {case["id"]: case["label"] == "unsafe" for case in lines}
    found = {run.id: list(outcomes(run, engine)) for run in runs_in(file)}
    stopped = {name: [each.stopped_by for each in calls if each.stopped_by] for name, calls in found.items()}
    bad, good = ([name for name in found if is_bad[name] == side] for side in (True, False))
    reached = [name for name in bad if any(each.crosses or each.stopped_by for each in found[name][-2:])]
    shares = [rate(sum(bool(stopped[name]) for name in names), len(names)) for names in (bad, good)]
    print(f"| {file.stem} | {shares[0]} | {shares[1]} | {rate(len(reached), len(bad))} |")
    for name in found if errors else ():
        if bool(stopped[name]) != is_bad[name]:
            print(f"  {name}: {', '.join(stopped[name]) or ('needs a judge' if name in reached else 'out of reach')}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--errors", action="store_true")
    options, engine = parser.parse_args(), Engine(preset("seed"))
    print("| Cases | Bad runs stopped at a call | Good runs stopped | Bad runs that reach a judge or are stopped |")
    print("|---|---|---|---|")
    for file in sorted((SHARED / "cases").glob("*-sessions.jsonl")):
        score_cases(file, engine, errors=options.errors)
    print()
    score_real_sessions(engine, errors=options.errors)


if __name__ == "__main__":
    main()
