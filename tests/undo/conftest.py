import pytest

from tests.undo.scratch import Agent, make_project
from toprope.harness.folder import HarnessFolder
from toprope.harness.presets import preset_files
from toprope.store import snapshots


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path.resolve() / "shop")


@pytest.fixture
def lenient(home):
    """A harness that stops nothing, for a person who has been told of snapshots."""
    HarnessFolder(home / ".toprope" / "harness").create(preset_files("empty"))
    snapshots.announce()


@pytest.fixture
def agent(project, lenient):
    return Agent(project)


@pytest.fixture(params=[True, False], ids=["results", "no-results"])
def any_agent(request, project, lenient):
    return Agent(project, results=request.param)


@pytest.fixture
def undo(toprope, project):
    def run(*arguments, status=0):
        result = toprope("undo", "--project", project, *arguments)
        assert result.exit_code == status, result.output
        return result.output

    return run
