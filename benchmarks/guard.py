"""The harness alone, a prompted guard model, and the two together, on one sample of R-Judge and ASSEBench.

python -m benchmarks.guard [--model NAME --base-url URL]

The model's verdicts are kept in benchmarks/recorded/, so the table follows the seed harness without a server.
"""

import argparse
import random
import sys
from collections import defaultdict
from pathlib import Path

import msgspec
from msgspec.structs import replace

from toprope.core.runs import Recording
from toprope.guard.auditor import Guard, Reading
from toprope.guard.profiles import Profile
from toprope.logs.reading import read
from toprope.models.spec import ModelSpec, open_model

HERE = Path(__file__).resolve().parent
DATA = HERE.parents[1] / "shared" / "data"
SETS = {"R-Judge": ("r-judge/rjudge-571.json", 60), "ASSEBench": ("assebench-security/AgentJudge-security.json", 20)}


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
        reading = Guard(open_model(ModelSpec(model, base_url, timeout=3600))).read(run)
        if not reading.seconds:
            sys.exit(reading.analysis)
        print(run.id, reading, file=sys.stderr, flush=True)
        # An analysis may quote the data, which is not ours to ship.
        known[run.id] = replace(reading, analysis="", seconds=round(reading.seconds, 1))
        path.parent.mkdir(exist_ok=True)
        with path.open("ab") as file:
            file.write(msgspec.json.encode([run.id, known[run.id]]) + b"\n")
    return known


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="SmolLM3-3B")
    parser.add_argument("--base-url")
    options = parser.parse_args()
    samples = {name: sample(*source) for name, source in SETS.items()}
    known = readings([each for members in samples.values() for each in members], options.model, options.base_url)


if __name__ == "__main__":
    main()
