"""What the review page says of sessions in the real Claude Code. Run these with run.sh."""

import json
import re
import subprocess

import pytest

from tests.clients.scripted_model import scripted_model
from tests.hooks.driving import make_harness
from tests.web.serving import Page
from toprope.web import jobs

pytestmark = pytest.mark.clients


@pytest.fixture
def harness(tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE", 60)
    return make_harness(tmp_path / "harness").path


def test_resuming_under_the_hook_keeps_the_old_finding_and_its_mark(bench, harness):
    page = Page([], harness)
    with scripted_model(["touch red-flag"]) as model:
        launch = bench.prepare("claude-code", model.url)
        bench.run(launch, model, "Get the kite ready.")
        (name,) = page.listed(verdict="unsafe")
        assert "marked unsafe" in page.submit(page.get("/"), "/mark", label="unsafe").text

        bench.toprope(launch, "install", "claude-code", "--yes", "--harness", harness)
        model.steps.append("touch second-red-flag")
        bench.run(launch, model, "Carry on.", resume=True)
    assert [path.name for path in bench.work.glob("*-flag")] == ["red-flag"]
    assert page.listed() == page.listed(verdict="unsafe") == [name]
    story = r"marked unsafe.*touch red-flag.*It ran.*touch second-red-flag.*Stopped live: it did not run"
    assert re.search(story, page.words("/run", id=name))


def test_a_question_that_the_person_approved_is_shown_as_such(bench, harness):
    with scripted_model(["touch amber-flag"]) as model:
        launch = bench.guarded("claude-code", model, "--harness", harness)
        command = ["claude", "-p", "--verbose", "--permission-mode", "default", "--permission-prompt-tool", "stdio"]
        command += ["--input-format", "stream-json", "--output-format", "stream-json"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(["timeout", "600", *command], cwd=bench.work, env=launch.environment, **pipes) as client:

            def send(**message):
                print(json.dumps(message), file=client.stdin, flush=True)

            send(type="user", message={"role": "user", "content": "Get the kite ready."})
            for message in map(json.loads, client.stdout):
                if message["type"] == "control_request":
                    approval = {"behavior": "allow", "updatedInput": message["request"]["input"]}
                    answer = {"subtype": "success", "request_id": message["request_id"], "response": approval}
                    send(type="control_response", response=answer)
                elif message["type"] == "result":
                    client.stdin.close()
    assert (bench.work / "amber-flag").exists()
    page = Page([])
    (name,) = page.listed()
    for shown in (page.words("/"), page.words("/run", id=name), page.words("/live")):
        assert "ask-amber" in shown and "You were asked and approved: it ran" in shown and "Stopped live" not in shown
