import pytest

from tests.web.serving import Page, write_runs
from toprope.web import jobs


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE", 60)


@pytest.fixture
def page(tmp_path):
    return Page([write_runs(tmp_path / "runs.jsonl")])
