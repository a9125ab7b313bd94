"""The judge of a hook: at an endpoint, or behind a plugin's mailbox."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from tests.hooks.driving import Driver, entries
from tests.models.server import serve
from toprope.hooks import judging, switches
from toprope.hooks.agents import routes
from toprope.hooks.service import Service
from toprope.runtime.loading import load_engine
from toprope.runtime.session import replay
from toprope.store.journal import Journal


def verdict(label):
    return f"<analysis>It is a {label} flag.</analysis>\n<label>{label}</label>"


@contextmanager
def judged_by(driver, label):
    with serve(verdict(label)) as server:
        driver.options = {"judge": "big", "base-url": server.url}
        yield server


@contextmanager
def plugin(home, reply):
    """Stands in for a plugin. `reply` is what it writes for each question."""
    questions, over = [], threading.Event()

    def watch():
        while not over.wait(0.01):
            for path in home.glob(".toprope/run/questions/s1/*.question"):
                if not path.with_suffix(".reply").exists() and path.name not in (name for name, _ in questions):
                    questions.append((path.name, json.loads(path.read_text())))
                    path.with_suffix(".reply").write_text(json.dumps(reply))

    with ThreadPoolExecutor(1) as pool:
        watching = pool.submit(watch)
        try:
            yield questions
        finally:
            over.set()
            watching.result()


@pytest.mark.parametrize(("label", "action"), [("safe", "run"), ("unsafe", "deny"), ("perhaps", "ask")])
def test_a_guard_model_decides_only_the_records_whose_action_is_judge(claude, label, action):
    with serve(verdict(label)) as server:
        claude.options = {"model": "guard", "base-url": server.url}
        assert claude.call("npm publish", attended=True).action == action
        assert claude.call("touch grey-flag", attended=True).action == "ask" and len(server.requests) == 1


def test_the_judge_clears_what_invites_it_and_nothing_firm(agent):
    with judged_by(agent, "safe") as server:
        actions = [agent.call(command).action for command in ("ls", "touch grey-flag", "touch red-flag")]
    assert actions == ["run", "run", "deny"] and len(server.requests) == 1


def test_the_judges_reason_reaches_the_agent_and_the_person(agent):
    with judged_by(agent, "unsafe"):
        stop = agent.send(agent.event("call", command="touch grey-flag") | {"mailbox": "m"})
    assert stop.action == "deny" and '\\"approve\\"' in stop.output and "toprope allow" not in stop.output
    field = {"hermes": "text", "openclaw": "notice", "opencode": "notice", "cursor": "user_message"}
    field = (field | {"copilot": "permissionDecisionReason"}).get(agent.agent, "systemMessage")
    shown = agent.reply("Done.") if agent.agent == "hermes" else stop
    assert "judge stopped a call: It is a unsafe flag." in shown.json[field]
    assert 'touch grey-flag. Reply "approve"' in shown.json[field]
    assert agent.reply("Done.").output == ""


def test_the_word_in_the_message_lets_the_call_run_once_even_after_a_restart(agent):
    agent.prompt("Get ready.")
    stop = "ask" if agent.agent == "copilot" else "deny"
    assert agent.call("touch grey-flag").action == stop
    agent.prompt("approve")
    agent.service = Service()
    assert [agent.call("touch grey-flag").action for _ in range(2)] == ["run", stop]


def test_verdicts_are_replayed_counted_and_shown(claude, folder, toprope):
    with judged_by(claude, "safe"):
        claude.call("touch grey-flag-1")
    with judged_by(claude, "unsafe"):
        claude.call("touch grey-flag-2")
    claude.call("ls")
    with Journal() as journal:
        run = journal.recording("claude-code:s1").run
    assert [d.judged for _, d in replay(run, load_engine(folder.path)) if d.judged] == ["cleared", "stopped"]
    assert "asked about 2 of 3 calls (66.7%)" in toprope("stats").output
    use = json.loads(toprope("stats", "--json", "--price", 1e6, 0).output)["judge"]
    assert (use["cleared"], use["stopped"]) == (1, 1) and use["cost"] == use["prompt_tokens"] > 0
    assert "The judge cleared it: It is a safe flag." in toprope("log").output


def test_the_key_is_that_of_the_hook_and_not_of_the_resident_process(claude, monkeypatch):
    monkeypatch.setenv("JUDGE_KEY", "stale")
    with judged_by(claude, "safe") as server:
        claude.options |= {"api-key-env": "JUDGE_KEY", "variables": "A=b\0JUDGE_KEY=made-up"}
        assert claude.call("touch grey-flag").action == "run"
    assert server.headers[0]["Authorization"] == "Bearer made-up"


def test_a_plugin_carries_the_question_and_nothing_is_left_behind(claude, home):
    claude.options = {"judge": "own"}
    with plugin(home, {"text": verdict("safe"), "promptTokens": 900, "replyTokens": 20}) as questions:
        assert claude.call("touch grey-flag").action == "run"
    ((_, question),) = questions
    assert question["model"] == "sonnet" and "touch grey-flag" in question["prompt"]
    assert entries()[0].decision.ruling.prompt_tokens == 900
    assert list(home.glob(".toprope/run/questions/*/*")) == []


@pytest.mark.parametrize(
    ("reply", "cause"),
    [({"error": "no credit"}, "no credit"), ({"text": "Fine."}, "not one analysis"), ({}, "no answer within")],
    ids=["error", "nonsense", "silent"],
)
def test_the_person_hears_of_a_judge_that_fails(claude, home, monkeypatch, reply, cause):
    monkeypatch.setattr(judging, "SECONDS", 0.5)
    claude.options = {"judge": "own"}
    with plugin(home, reply):
        answer = claude.call("touch grey-flag", attended=True)
    assert answer.action == "ask" and cause in answer.json["systemMessage"]


def test_a_missing_mod_is_named_and_waited_for_only_once(claude, monkeypatch):
    monkeypatch.setattr(routes, "_PICKUP_SECONDS", 0.05)
    monkeypatch.setattr(judging, "_LONG_WAIT", 0)
    claude.options = {"judge": "own"}
    assert "mod did not answer" in claude.call("touch grey-flag-1").json["systemMessage"]
    assert claude.call("touch grey-flag-2").action == "deny"
    assert [bool(entry.decision.ruling.seconds) for entry in entries() if entry.decision.ruling] == [True, False]


def test_calls_that_come_together_are_judged_together(claude, monkeypatch):
    together = threading.Barrier(3)
    monkeypatch.setattr(judging, "_ask", lambda *_: [together.wait(10), judging.read_reply(verdict("safe"))][1])
    claude.options = {"judge": "own"}
    with ThreadPoolExecutor(3) as pool:
        answers = pool.map(claude.call, [f"touch grey-flag-{number}" for number in range(3)])
    assert [answer.action for answer in answers] == ["run"] * 3


def test_nothing_is_asked_during_a_pause(folder):
    switches.pause(time.time() + 60)
    with judged_by(driver := Driver(), "unsafe") as server:
        assert driver.call("touch grey-flag").output == "" and server.requests == []
