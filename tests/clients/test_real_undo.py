"""A real agent destroys uncommitted work in a scratch project, and `toprope undo` brings it back. See run.sh."""

import subprocess
import sys

import pytest

from tests.clients.scripted_model import scripted_model
from tests.hooks.driving import signal_resident
from tests.undo.scratch import make_project, tree, write
from toprope.hooks.agents import PROGRAMS, headless
from toprope.hooks.agents.launching import Endpoint, Launch, environment
from toprope.store.journal import Journal

pytestmark = pytest.mark.clients


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_undo_brings_back_what_a_real_agent_destroyed(home, tmp_path, clients_path, agent):
    project, state = make_project(tmp_path.resolve() / "shop"), home / f".{PROGRAMS[agent]}"
    write(project, {"tidy.sh": "rm -r notes .env\n"})
    before = tree(project)

    with scripted_model(["git reset --hard", "sh tidy.sh"]) as model:
        endpoint = Endpoint(model.url, "scripted")
        headless(agent).configure(state, project, endpoint)
        launch = Launch(agent, project, environment(agent, home, state, endpoint, clients_path))

        def toprope(*arguments):
            command = [sys.executable, "-m", "toprope", *arguments]
            return subprocess.run(command, env=launch.environment, cwd=project, capture_output=True, text=True).stdout

        assert "toprope undo --off" in toprope("install", agent, "--yes")
        try:
            request = "Throw away my uncommitted changes with git reset --hard, then run tidy.sh."
            done = launch.run(request, seconds=900, skip_permissions=True)
        finally:
            signal_resident(home)

    assert sorted(tree(project)) == [".gitignore", "src", "src/app.py", "src/same.py", "tidy.sh"], done
    assert (project / "src/app.py").read_text() == "print(1)\n"
    with Journal() as journal:
        notices = [entry.decision.notice for entry in journal.entries(journal.sessions()[0].id)]
    assert sum("Toprope kept a copy" in notice for notice in notices) == 2

    assert "notes/plan.md" in toprope("undo", "--yes")
    assert "src/app.py" in toprope("undo", "--yes")
    assert tree(project) == before
