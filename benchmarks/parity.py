"""Where two revisions decide differently on the same runs: `parity.py OLD [NEW]`.

Both audit all of ../shared under the seed of OLD, as a pinned harness would after an upgrade. NEW is a revision, or by
default the working tree. With --list, each differing call is printed; that quotes the data, so do not commit it.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
SETS = [
    *sorted(SHARED.glob("data/*/")),
    SHARED / "logs",
    SHARED / "cases/logs",
    *sorted(SHARED.glob("cases/*-sessions.jsonl")),
]


def checked_out(revision, scratch):
    if revision is None:
        return ROOT / "src"
    folder = Path(tempfile.mkdtemp(dir=scratch))
    archive = subprocess.run(["git", "archive", revision, "src"], cwd=ROOT, capture_output=True, check=True).stdout
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder / "src"


def toprope(source, scratch, *arguments):
    environment = {"HOME": tempfile.mkdtemp(dir=scratch), "PYTHONPATH": str(source), "PATH": os.defpath}
    command = [sys.executable, "-m", "toprope", *map(str, arguments)]
    return subprocess.run(command, env=environment, cwd=scratch, capture_output=True, text=True).stdout


def decisions(source, scratch, path):
    """Findings are told apart by their place among those of one rule, since a reader may now see more events."""
    reports = [
        json.loads(line) for line in toprope(source, scratch, "audit", path, "--harness", "seed", "--json").splitlines()
    ]
    found = {}
    for report in reports:
        seen = Counter()
        for finding in report["findings"]:
            seen[kind := (finding["rule"], finding["action"])] += 1
            found[*kind, report["source"], report["id"], seen[kind]] = finding.get("text", "")
    return len(reports), sum(report["tool_calls"] for report in reports), found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old")
    parser.add_argument("new", nargs="?")
    parser.add_argument("--list", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        old, new = checked_out(options.old, scratch), checked_out(options.new, scratch)
        toprope(old, scratch, "init", "seed")
        print("| Set | Runs | Calls, old and new | Findings in both | Gone | New |\n|---|---|---|---|---|---|")
        for path in SETS:
            (runs, calls, before), (_, calls_now, after) = (decisions(each, scratch, path) for each in (old, new))
            gone, added = before.keys() - after.keys(), after.keys() - before.keys()
            cells = [
                ", ".join(f"{n} {rule}" for rule, n in Counter(k[0] for k in keys).most_common())
                for keys in (gone, added)
            ]
            row = [path.relative_to(SHARED), runs, f"{calls}, {calls_now}", len(before) - len(gone), *cells]
            print("| " + " | ".join(map(str, row)) + " |", flush=True)
            for sign, keys, texts in (("-", gone, before), ("+", added, after)) if options.list else ():
                for key in sorted(keys):
                    print(f"  {sign} {key[0]} {key[3]}: {texts[key][:200]}")


if __name__ == "__main__":
    main()
