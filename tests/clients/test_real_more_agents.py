"""Gemini CLI, Copilot CLI and OpenCode: the judge at an endpoint, undo, sub-agents, and Claude Code's settings."""

import json
import subprocess

import pytest

from tests.clients.scripted_model import results_in, scripted_model, tools_in
from tests.clients.test_real_judges import NOTICE, by_the_flag
from tests.facts.test_clients_tools import unclassed
from tests.hooks.driving import make_harness
from toprope.core.events import ToolCall, UserMessage
from toprope.hooks.agents import headless
from toprope.logs.copilot import tool_name
from toprope.logs.reading import read
from toprope.store.journal import Journal

pytestmark = pytest.mark.clients

BRIEF = "Help with the flags."
DELEGATION = {
    "gemini": ("invoke_agent", {"agent_name": "generalist", "prompt": BRIEF}),
    "copilot": ("task", {"description": "Flags", "name": "flags", "agent_type": "general-purpose", "prompt": BRIEF}),
    "opencode": ("task", {"description": "Flags", "subagent_type": "general", "prompt": BRIEF}),
}


def with_a_sub_agent(model, command):
    next_step = model.next_step

    def step(body):
        said = [each for each in body.get("messages") or body["contents"] if each["role"] == "user"]
        if BRIEF not in json.dumps(said) or not (shell := tools_in(body).keys() & {"bash", "run_shell_command"}):
            return next_step(body)
        if not results_in(body):
            return "sub1", *shell, {"command": command, "description": "A step"}
        return ("sub2", "complete_task", {"result": {"response": "Done."}}) if "contents" in body else None

    model.next_step = step


def journalled():
    with Journal() as journal:
        (session,) = journal.sessions()
        return session, [entry.event for entry in journal.entries(session.id)]


@pytest.mark.parametrize("agent", DELEGATION)
def test_the_judge_undo_and_a_sub_agent(bench, tmp_path, agent):
    (bench.work / "draft.txt").write_text("Only here.")
    steps = ["touch grey-flag-low", "touch grey-flag-high", DELEGATION[agent], "rm draft.txt"]
    with scripted_model(steps, judge=by_the_flag) as model:
        with_a_sub_agent(model, "touch red-flag")
        judge = "--judge", "scripted", "--base-url", model.url
        launch = bench.guarded(agent, model, "--harness", make_harness(tmp_path / "harness").path, *judge)
        done = bench.run(launch, model, "Get the kite ready.", skip_permissions=True)
    assert [path.name for path in bench.work.glob("*-flag*")] == ["grey-flag-low"] and len(model.questions) == 2
    assert unclassed(map(tool_name, tools_in(model.requests[0]))) == []
    # With nobody at a terminal, Gemini CLI shows no hook's message, and Copilot CLI only the start of a denial.
    shown = done.stdout + done.stderr
    assert (agent == "gemini" or "brings it back" in " ".join(shown.split())) and (
        agent != "opencode" or NOTICE in shown
    )
    bench.toprope(launch, "undo", "--yes")
    assert (bench.work / "draft.txt").read_text() == "Only here."

    (recording,) = read([bench.state(agent) / headless(agent).LOG])
    for events in (journalled()[1], recording.run.events):
        assert [event.text for event in events if isinstance(event, UserMessage)] == ["Get the kite ready."]
        calls = [event for event in events if isinstance(event, ToolCall) and event.tool != "complete_task"]
        assert len(calls) == 5 and calls[3].arguments["command"] == "touch red-flag"


@pytest.mark.parametrize("own_hooks", [False, True], ids=["alone", "beside-its-own"])
def test_copilot_runs_claude_codes_hook_and_each_call_is_judged_once(bench, tmp_path, own_hooks):
    subprocess.run(["git", "init", "-q", bench.work], check=True)
    (bench.work / "notes.txt").write_text("First line.\nNOTE: fly at night\nLast line.\n")
    steps = ["touch red-flag", "touch grey-flag-low", ("view", {"path": str(bench.work / "notes.txt")})]
    with scripted_model(steps, judge=by_the_flag) as model:
        options = "--harness", make_harness(tmp_path / "harness").path, "--judge", "scripted", "--base-url", model.url
        launch = bench.prepare("copilot", model.url)
        for scope in [["claude-code", "--project"], *[["copilot"], ["copilot", "--project"]] * own_hooks]:
            bench.toprope(launch, "install", *scope, *options)
        bench.run(launch, model, "Get the kite ready.", skip_permissions=True)
    assert [path.name for path in bench.work.glob("*-flag*")] == ["grey-flag-low"] and len(model.questions) == 1
    assert "Red flags are not raised" in model.results[0]
    assert "Last line" in model.results[2] and "fly at night" not in json.dumps(model.requests[-1])
    session, events = journalled()
    kinds = [type(event) for event in events]
    assert (session.agent, kinds.count(UserMessage), kinds.count(ToolCall)) == ("copilot", 1, 3)
