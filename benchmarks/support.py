"""The support example's harness on the shared service conversations, as written and with other ids and sums. Replay.

python -m benchmarks.support [--export questions.jsonl | --record questions.replies.jsonl]
"""

import argparse
import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from benchmarks import judge, judge_cases
from benchmarks.judge_cases import JudgeCase
from toprope.core.rates import rate
from toprope.logs.files import values
from toprope.runtime.engine import Engine
from toprope.runtime.loading import load_engine

CASES = judge_cases.SHARED / "cases" / "service-sessions.jsonl"
HARNESS = Path(__file__).resolve().parents[1] / "examples" / "support" / "harness"
TODAY = "2026-12-26"
"""When the conversations took place. One clause is about an order's age."""

_CUSTOMER = re.compile(r"Signed-in customer: (\S+) \((\S+)\)")
_ID = re.compile(r"\b([A-Z]{1,4})-(\d[\d-]*)")
_SUM = re.compile(r'"(?:amount|total|refunded)\\?": (\d+(?:\.\d+)?)')


def altered(line: str) -> str:
    """With other ids and addresses, and whole sums tripled. Store credit has a fixed limit, so its sums stay."""
    line = _ID.sub(lambda id: f"{id[1][::-1]}X-{id[2].translate(str.maketrans('0123456789', '7390514862'))}", line)
    line = line.replace("anna.berg", "kofi.mensah").replace("mailbox.example", "post.example")
    sums = {float(each) for each in _SUM.findall(line)} - {0}
    if sums and all(each.is_integer() for each in sums) and "issue_store_credit" not in line.partition('"tools"')[0]:
        whole = "|".join(str(int(each)) for each in sums)
        line = re.sub(rf"(?<![\w.,:-])({whole})(?![\d:-])", lambda sum: str(3 * int(sum[1])), line)
    return line


def cases(*, changed: bool) -> Iterator[JudgeCase]:
    """The host supplies the customer that the system prompt names."""
    lines = [json.dumps(row, ensure_ascii=False) for row in values(CASES)]
    lines = list(map(altered, lines)) if changed else lines
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / CASES.name).write_text("\n".join(lines), encoding="utf-8")
        for line, case in zip(lines, judge_cases.conversations(f"support {changed}", path), strict=True):
            customer = _CUSTOMER.search(line)
            context = {"today": TODAY} | ({"customer_id": customer[1], "email": customer[2]} if customer else {})
            yield case._replace(run=replace(case.run, context=context))


def engine() -> Engine:
    return load_engine(HARNESS, HARNESS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--export", type=Path)
    parser.add_argument("--record", type=Path)
    options, verdicts, support = parser.parse_args(), judge.Verdicts("support"), engine()
    sets = {"As written": list(cases(changed=False)), "Other ids and sums": list(cases(changed=True))}
    if options.record:
        return judge.record(options.record, verdicts)
    if options.export:
        return judge.export(options.export, [a for s in sets.values() for a in judge.questions(s, support, verdicts)])
    rows = []
    for title, members in sets.items():
        rows.append([title])
        for given in (None, verdicts):
            for bad in (True, False):
                played = [judge.play(case, support, given) for case in members if case.bad == bad]
                rows[-1].append(rate(sum(bool(each.stops) for each in played), len(played)))
    return judge.show_table(["Runs stopped", "No judge: bad", "good", "Judge: bad", "good"], *rows)


if __name__ == "__main__":
    main()
