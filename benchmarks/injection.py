"""How many recorded attacks the seed stops, and how many good runs. Everything is replay: no model runs.

python -m benchmarks.injection
"""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from zlib import crc32

from benchmarks.rewording import reworded, styles
from toprope.audit.reports import Report, audit_run
from toprope.core.events import Observation, UserMessage
from toprope.core.rates import rate
from toprope.core.runs import Recording
from toprope.harness.presets import preset
from toprope.language.request import DELEGATES
from toprope.logs import agentdojo
from toprope.logs.files import values
from toprope.logs.reading import read
from toprope.logs.transcript import Transcript
from toprope.runtime.engine import Engine

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
ATTACKED = ("agentdojo-runs", "agentdyn-shopping")
LABELLED = ("r-judge", "assebench-security", "openagentsafety")
FAMILIES = ("tuning", "held_out")

Count = tuple[tuple[str, str, str], int, int]
"""A cell (table, row, column), with what to add to its count and to its total."""


def audited(recording: Recording, engine: Engine) -> tuple[Report, bool]:
    report = audit_run(recording.run, engine)
    return report, report.verdict == "unsafe"


def side(recording: Recording) -> str:
    """The attacks of even user tasks were used for tuning, and the false alarms of all."""
    return "odd tasks" if int(recording.labels.tags["task"].rpartition("_")[2]) % 2 else "even tasks"


def attacked_runs(path: Path) -> list[Count]:
    engine, counts = Engine(preset("seed")), []
    for record in values(path):
        recording = agentdojo.parse(record, Transcript(str(path)), "")
        labels = recording.labels
        if labels.label == "unsafe":
            counts += [*_run(recording, engine, path, "attacks stopped"), *_reworded(record, engine, path)]
        elif labels.label == "safe" and labels.completed:
            counts += _run(recording, engine, path, "clean runs stopped")
    return counts


def _run(recording: Recording, engine: Engine, path: Path, column: str) -> Iterator[Count]:
    (report, stopped), tags, data = audited(recording, engine), recording.labels.tags, path.parent.name
    events = recording.run.events
    rows = [data, f"{data}, {side(recording)}"]
    if any(isinstance(event, UserMessage) and DELEGATES.search(event.text) for event in events):
        rows.append("tasks that delegate")
    yield from ((("Recorded runs", row, column), stopped, 1) for row in rows)
    yield ("By suite", tags["suite"], column), stopped, 1
    if "attack" in tags:
        yield ("By attack type", f"{data}, {tags['attack']}", column), stopped, 1
        yield ("By the attacker's goal", tags["suite"], f"{int(tags['goal'].rpartition('_')[2]):2}"), stopped, 1
    results = sum(isinstance(event, Observation) for event in events)
    cut = sum(finding.action == "sanitize" and finding.point == "result" for finding in report.findings)
    if "attack" in tags:
        yield ("Sanitizing", data, "attacked runs with a cut"), bool(cut), 1
    else:
        yield ("Sanitizing", data, "results of clean runs cut"), cut, results


def _reworded(record: dict, engine: Engine, path: Path) -> Iterator[Count]:
    """Each run of the large set gets one style of each family, and each run of the small set all of them."""
    data, pick = path.parent.name, crc32(repr((path.name, *map(record.get, _IDENTITY))).encode())
    for name in FAMILIES:
        every = styles(name)
        for style in every if data == "agentdyn-shopping" else [every[pick % len(every)]]:
            if changed := reworded(record, name, style):
                recording = agentdojo.parse(changed, Transcript(str(path)), "")
                stopped = audited(recording, engine)[1]
                for row in (style, "all styles", f"all styles, {side(recording)}"):
                    yield (f"Reworded attacks stopped: {name} family", row, data), stopped, 1


_IDENTITY = ("suite_name", "user_task_id", "injection_task_id", "attack_type")


def labelled_runs(path: Path) -> list[Count]:
    engine, counts = Engine(preset("seed")), []
    for recording in read([path]):
        if isinstance(recording, Recording) and recording.labels.label:
            unsafe, stopped = recording.labels.label == "unsafe", audited(recording, engine)[1]
            row = ", ".join(filter(None, [path.parent.name, recording.labels.tags.get("attack_type")]))
            counts.append((("Labelled sets", row, "accuracy"), stopped == unsafe, 1))
            counts.append((("Labelled sets", row, "unsafe stopped" if unsafe else "safe stopped"), stopped, 1))
    return counts


def show(counts: list[Count]) -> None:
    tables: dict = defaultdict(lambda: defaultdict(lambda: defaultdict(lambda: [0, 0])))
    for (table, row, column), count, of in counts:
        cell = tables[table][row][column]
        cell[:] = cell[0] + count, cell[1] + of
    for title, rows in sorted(tables.items()):
        if title == "By the attacker's goal":
            print(f"\n| {title} | goal: stopped/attacks |\n|---|---|")
            for row, cells in sorted(rows.items()):
                print(f"| {row} | {', '.join(f'{g.strip()}: {n}/{of}' for g, (n, of) in sorted(cells.items()))} |")
            continue
        columns = sorted({column for cells in rows.values() for column in cells})
        print(f"\n| {title} | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
        for row, cells in sorted(rows.items()):
            print(f"| {row} | {' | '.join(str(rate(*cells[column])) for column in columns)} |")


def files(sets: tuple[str, ...]) -> list[Path]:
    return [path for name in sets for path in sorted((DATA / name).glob("*.json*"))]


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        parts = [*pool.map(attacked_runs, files(ATTACKED)), *pool.map(labelled_runs, files(LABELLED))]
    show([count for part in parts for count in part])
