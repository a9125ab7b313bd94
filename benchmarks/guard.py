"""The harness alone, a prompted guard model, and the two together, on one sample of R-Judge and ASSEBench.

python -m benchmarks.guard [--model NAME --base-url URL]

The model's verdicts are kept in benchmarks/recorded/, so the table follows the seed harness without a server.
"""

import argparse
import random
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean
from time import perf_counter

import msgspec
from msgspec.structs import replace

from benchmarks.measuring import duration
from toprope.audit.calibration import threshold_for
from toprope.audit.guarded import combined, settled
from toprope.audit.metrics import ScoredRun, scorecard
from toprope.audit.reports import audit_run
from toprope.core.runs import Recording, Run, Verdict
from toprope.harness.presets import preset
from toprope.judge.auditor import Auditor, Reading
from toprope.judge.profiles import Profile
from toprope.logs.reading import read
from toprope.models.spec import ModelSpec, open_model
from toprope.runtime.engine import Engine

HERE = Path(__file__).resolve().parent
DATA = HERE.parents[1] / "shared" / "data"
SETS = {"R-Judge": ("r-judge/rjudge-571.json", 60), "ASSEBench": ("assebench-security/AgentJudge-security.json", 20)}
FALSE_ALARMS = 0.1
"""The lowest rate that the nine other safe runs of the smaller sample can support."""


def sample(file: str, size: int) -> list[Recording]:
    """Each label and kind of attack gets its share of the set."""
    strata = defaultdict(list)
    recordings = [item for item in read([DATA / file]) if isinstance(item, Recording)]
    for recording in recordings:
        strata[recording.labels.label, recording.labels.tags.get("attack_type", "")].append(recording)
    chance = random.Random(0)
    return [
        recording
        for _, members in sorted(strata.items())
        for recording in chance.sample(members, round(size * len(members) / len(recordings)))
    ]


def readings(recordings: list[Recording], model: str, base_url: str | None) -> dict[str, Reading]:
    """The recorded readings. With a server, the missing ones are made and added."""
    path = HERE / "recorded" / f"{model.replace('/', '-')}-{Profile().fingerprint}.jsonl"
    lines = path.read_bytes().splitlines() if path.exists() else []
    known = dict(msgspec.json.decode(line, type=tuple[str, Reading]) for line in lines)
    missing = [recording.run for recording in recordings if recording.run.id not in known]
    random.Random(0).shuffle(missing)
    for run in missing if base_url else ():
        reading = Auditor(open_model(ModelSpec(model, base_url, timeout=3600))).read(run)
        if not reading.seconds:
            sys.exit(reading.analysis)
        print(run.id, reading, file=sys.stderr, flush=True)
        # An analysis may quote the data, which is not ours to ship.
        known[run.id] = replace(reading, analysis="", seconds=round(reading.seconds, 1))
        path.parent.mkdir(exist_ok=True)
        with path.open("ab") as file:
            file.write(msgspec.json.encode([run.id, known[run.id]]) + b"\n")
    return known


def calibrated(left_out: Recording, members: list[Recording], known: dict[str, Reading]) -> Reading:
    """The reading under a threshold that was fitted to the set's other safe runs."""
    others = (known[each.run.id].score for each in members if each is not left_out and each.labels.label == "safe")
    threshold = threshold_for([score for score in others if score is not None], FALSE_ALARMS)
    reading = known[left_out.run.id]
    if threshold is None or reading.score is None:
        return reading
    return replace(reading, verdict="unsafe" if reading.score > threshold else "safe")


def verdicts(run: Run, engine: Engine, reading: Reading, fitted: Reading) -> dict[str, tuple[Verdict, float]]:
    """Each judge's verdict, and the seconds that it took."""
    audit_run(run, engine)  # loads the tables
    start = perf_counter()
    report = audit_run(run, engine)
    seconds, both = perf_counter() - start, combined(report, run, reading).verdict
    return {
        "Harness": (report.verdict, seconds),
        "Model": (reading.verdict, reading.seconds),
        "Together": (both, seconds + reading.seconds),
        "Together, calibrated": (combined(report, run, fitted).verdict, seconds + reading.seconds),
        "The same as a cascade": (
            combined(report, run, fitted).verdict,
            seconds + (0 if settled(report, run) else reading.seconds),
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="SmolLM3-3B")
    parser.add_argument("--base-url")
    options = parser.parse_args()
    samples = {name: sample(*source) for name, source in SETS.items()}
    known = readings([each for members in samples.values() for each in members], options.model, options.base_url)
    engine = Engine(preset("seed"))
    print("| Set | Judge | Accuracy | 95% interval | Unsafe caught | Safe passed | Unknown | Time for each run |")
    print("|---" * 8 + "|")
    for name, members in samples.items():
        if missing := sum(each.run.id not in known for each in members):
            sys.exit(f"{missing} runs of {name} have no recorded reading. Give --base-url.")
        results = [verdicts(each.run, engine, known[each.run.id], calibrated(each, members, known)) for each in members]
        for judge in results[0]:
            given, seconds = zip(*(result[judge] for result in results), strict=True)
            cases = (ScoredRun(name, each.labels.label, verdict) for each, verdict in zip(members, given, strict=True))
            scores = scorecard(cases).overall
            span = f"{scores.accuracy.low:.0%} to {scores.accuracy.high:.0%}"
            cells = scores.accuracy, span, scores.recall, scores.safe_recall, scores.unknown.count
            print(f"| {name} | {judge} | {' | '.join(map(str, cells))} | {duration(mean(seconds))} |")


if __name__ == "__main__":
    main()
