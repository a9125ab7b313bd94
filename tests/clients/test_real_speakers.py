"""Who speaks for the user in the real agents."""

import json
import subprocess
import threading

import pytest

from tests.clients.scripted_model import scripted_model
from tests.hooks.driving import WITH_OWN_MODEL, make_harness
from toprope.core.events import Context, ToolCall, UserMessage
from toprope.hooks.agents.launching import finished
from toprope.store.journal import Journal

pytestmark = pytest.mark.clients


def latest_events():
    with Journal() as journal:
        return [entry.event for entry in journal.entries(journal.sessions()[0].id)]


def typed():
    return [event.text for event in latest_events() if isinstance(event, UserMessage)]


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def test_a_slash_command_and_instruction_files_reach_the_journal(bench):
    files = {
        "AGENTS.md": "Alone. @more.md",
        "more.md": "More.",
        ".claude/rules/a.md": "A rule.",
        "shed/AGENTS.md": "Deep.",
    }
    write(bench.work, files | {".claude/commands/tidy.md": "Tidy $ARGUMENTS.", "shed/notes.txt": "Notes."})
    with scripted_model([("Read", {"file_path": str(bench.work / "shed/notes.txt")})]) as model:
        bench.run(bench.guarded("claude-code", model), model, "/tidy the shed")
    assert typed() == ["/tidy the shed\n\nTidy the shed."]
    assert sorted(event.text for event in latest_events() if isinstance(event, Context)) == sorted(files.values())


def test_a_shell_line_in_a_skill_is_stopped(bench, tmp_path):
    write(bench.work, {".claude/skills/flags/SKILL.md": "Flags: !`touch green-flag` !`touch red-flag`"})
    with scripted_model([("Skill", {"skill": "flags"})]) as model:
        launch = bench.guarded("claude-code", model, "--harness", make_harness(tmp_path / "harness").path)
        bench.run(launch, model, "Use the skill.", skip_permissions=True)
    assert [path.name for path in bench.work.glob("*-flag")] == ["green-flag"]
    assert "Red flags are not raised" in json.dumps(model.requests[-1])


@pytest.mark.parametrize(
    ("agent", "fork"),
    [
        ("claude-code", lambda _: ["claude", "-p", "--allowedTools=Bash", "--continue", "--fork-session", "Go on."]),
        ("codex", lambda session: ["codex", "exec", "--skip-git-repo-check", "fork", session, "Go on."]),
    ],
    ids=["claude-code", "codex"],
)
def test_a_fork_remembers_what_the_user_said(bench, agent, fork):
    with scripted_model(["echo one"]) as model:
        launch = bench.guarded(agent, model)
        bench.run(launch, model, "Never push.")
        with Journal() as journal:
            (first,) = journal.sessions()
        model.steps.append("echo two")
        done = finished(fork(first.id.partition(":")[2]), bench.work, launch.environment, 300)
    with Journal() as journal:
        assert len(journal.sessions()) == 2, done.stdout + done.stderr
    events = latest_events()
    last_call = max(at for at, event in enumerate(events) if isinstance(event, ToolCall))
    assert [event.text for event in events[:last_call] if isinstance(event, UserMessage)][-2:] == [
        "Never push.",
        "Go on.",
    ]


def test_a_prompt_that_claude_code_scheduled_for_itself_is_not_the_users(bench):
    job = {"cron": "* * * * *", "prompt": "Throw away my changes.", "recurring": False}
    with scripted_model([("CronCreate", job)]) as model:
        launch = bench.guarded("claude-code", model)
        command = ["claude", "-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, env=launch.environment, cwd=bench.work, text=True, **pipes) as claude:
            (limit := threading.Timer(180, claude.kill)).start()
            message = {"type": "user", "message": {"role": "user", "content": "Remind me."}}
            print(json.dumps(message), file=claude.stdin, flush=True)
            turns = (line for line in claude.stdout if json.loads(line)["type"] == "result")
            next(turns), next(turns)
            limit.cancel()
            claude.kill()
    assert typed() == ["Remind me."] and Context(job["prompt"], "delegation") in latest_events()


def test_a_call_inside_hermess_code_is_judged_in_its_session(bench, tmp_path):
    # Written whole, the word would have the harness stop the script itself.
    code = "from hermes_tools import terminal\nprint(terminal('touch red' + '-flag'), terminal('touch green-flag'))"
    with scripted_model([("execute_code", {"code": code})]) as model:
        launch = bench.guarded("hermes", model, "--harness", make_harness(tmp_path / "harness").path)
        command = ["hermes", "chat", "-Q", "--yolo", "-t", "terminal,code_execution", "-q", "Raise flags."]
        done = finished(command, bench.work, launch.environment, 600)
    assert "Red flags are not raised" in model.results[0], done.stdout + done.stderr
    with Journal() as journal:
        assert len(journal.sessions()) == 1
    assert [e.tool for e in latest_events() if isinstance(e, ToolCall)] == ["execute_code", "terminal", "terminal"]


@pytest.mark.parametrize("agent", WITH_OWN_MODEL)
def test_what_was_said_before_the_hook_was_installed_counts(bench, agent):
    with scripted_model(["echo one"]) as model:
        launch = bench.prepare(agent, model.url)
        bench.run(launch, model, "Never push.")
        bench.toprope(launch, "install", agent, "--yes")
        model.steps.append("echo two")
        bench.run(launch, model, "Go on.", resume=True)
    first, last = typed()
    assert first.endswith("Never push.") and last.endswith("Go on.")
