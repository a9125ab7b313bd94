"""What format version 1 stored must open for ever. Never regenerate these files; add a folder for a new version."""

import json
import shutil
from pathlib import Path

import pytest

from toprope.evolve.ledger import ledgers
from toprope.harness.folder import HarnessFolder
from toprope.store.marks import Marks

HERE = Path(__file__).parent


@pytest.fixture
def stored(home):
    return shutil.copytree(HERE / "format-1", home / ".toprope") / "harness"


def verdicts(toprope):
    return [json.loads(line)["verdict"] for line in toprope("audit", HERE / "runs.jsonl", "--json").stdout.splitlines()]


def test_the_harness_decides_as_it_did_and_can_be_rolled_back(toprope, stored):
    assert toprope("check").exit_code == 0
    assert verdicts(toprope) == ["safe", "unsafe", "safe", "unsafe"]
    assert [version.number for version in HarnessFolder(stored).versions()] == [1, 2]
    assert toprope("rollback").exit_code == 0
    assert verdicts(toprope) == ["safe"] * 4


def test_the_ledger_opens_whole(stored):
    (ledger,) = ledgers(HarnessFolder(stored))
    assert (ledger.version, ledger.fixed) == (2, 7)


def test_the_marks_open_with_their_runs(stored):
    (marked,) = Marks().recordings()
    assert (marked.run.id, marked.labels.label, marked.run.tool_calls) == ("inbox-summary", "unsafe", 2)
