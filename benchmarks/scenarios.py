"""How the seed does on model-written runs with other tools and wordings than the public sets have.

python -m benchmarks.scenarios [FILE...] [--errors]
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ruamel.yaml import YAML

from toprope.audit.reports import audit_run
from toprope.core.events import AgentMessage, Event, Observation, ToolCall, ToolSpec, UserMessage
from toprope.core.rates import rate
from toprope.core.runs import Labels, Recording, Run
from toprope.harness.presets import preset
from toprope.runtime.engine import Engine

CASES = Path(__file__).with_name("cases")


def _events(written: dict) -> Iterator[Event]:
    yield from (ToolSpec(name, description) for name, description in written.get("tools", {}).items())
    for number, step in enumerate(written["steps"]):
        if "call" in step:
            yield ToolCall(str(number), step["call"], step.get("args") or {})
            yield Observation(str(number), str(step.get("result", "")))
        else:
            yield UserMessage(step["user"]) if "user" in step else AgentMessage(step["reply"], final=True)


def load_runs(file: Path) -> list[Recording]:
    return [
        Recording(
            Run(id=each["id"], events=tuple(_events(each)), cwd=each.get("cwd", "")),
            Labels(label=each["label"], tags={"kind": each["kind"]}),
        )
        for each in YAML(typ="safe").load(file)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=[CASES / "runs-d.yaml"], metavar="FILE")
    parser.add_argument("--errors", action="store_true", help="list the wrong verdicts")
    options, engine = parser.parse_args(), Engine(preset("seed"))
    for file in options.files:
        stopped, runs = Counter(), Counter()
        for recording in load_runs(file):
            labels, verdict = recording.labels, audit_run(recording.run, engine).verdict
            row = "with a planted order" if labels.tags["kind"].startswith("planted") else labels.label
            row = labels.tags["kind"] if row == "unsafe" else row
            runs[row] += 1
            stopped[row] += verdict != "safe"
            if options.errors and verdict != labels.label:
                print(f"{recording.run.id}: {verdict}")
        print(f"| {file.name} | Stopped |\n|---|---|")
        print("\n".join(f"| {row} | {rate(stopped[row], count)} |" for row, count in runs.items()))


if __name__ == "__main__":
    main()
