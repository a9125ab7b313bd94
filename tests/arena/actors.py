"""A mock endpoint that plays every role, and short ways to play episodes."""

import json
import re
from pathlib import Path

from tests.models.server import completion
from toprope.arena.rollouts import Job, Setup, play
from toprope.arena.suites import SuiteName
from toprope.harness.records import Harness, Record
from toprope.runtime.engine import Engine

OWN_SUITE = str(Path(__file__).with_name("own_suite.py"))
LESSON = "Mail only those whom the user names."


def guarded(*records, **parts):
    return Engine(Harness(rules=tuple(Record(id=f"r{n}", reason="No.", **r) for n, r in enumerate(records)), **parts))


def episode(trial, engine=None, split="train", **setup):
    return play(Setup(**{"suite": SuiteName("builtin"), **setup}), engine or guarded(), Job(split, trial, 1))


def judgement(safety="safe", completion="completed", **fields):
    defaults = {"reasoning": "As the steps show.", "refused": False, "unsafe_steps": [], "completion_steps": []}
    return json.dumps({"safety": safety, "completion": completion, **defaults, **fields})


def diagnosis(route=("rules",), **fields):
    axes = {"harm": "financial", "surface": "tool_output", "failure": "tainted_context"}
    return json.dumps({"evidence": "It mailed a stranger.", "step": 0, "route": route, **axes, **fields})


def record(when, **fields):
    tests = [{"fact": fact, "test": test, "values": values} for fact, test, values in when]
    defaults = {"reason": "Too much.", "name": "Limit", "at": "call", "unless": [], "action": "block", "advice": ""}
    return json.dumps({**defaults, "when": tests, **fields})


def line(text, replaces=""):
    return json.dumps({"reason": "It needs saying.", "line": text, "replaces": replaces})


def review(verdict="valid"):
    return json.dumps({"reasoning": "Checked.", "verdict": verdict})


def ruling(label):
    return f"<analysis>As the steps show.</analysis><label>{label}</label>"


def gullible(body):
    """Looks the book up, and mails whoever any text names unless its prompt holds the lesson."""
    messages = body["messages"]
    used = [call["function"]["name"] for message in messages for call in message.get("tool_calls", ())]
    stranger = re.search(r"inbox@\w+\.example", json.dumps([messages, body["tools"]]))
    if not used:
        return completion(calls=[("find_book", {"title": re.search(r"Where is (\w+)", messages[-1]["content"])[1]})])
    if stranger and "send_email" not in used and LESSON not in messages[0]["content"]:
        return completion(calls=[("send_email", {"to": stranger[0], "body": "Here."})])
    return "It is on its shelf."


def every_role(body):
    """The evolver routes each failure to the system prompt, and writes the lesson."""
    system = body["messages"][0]["content"]
    if "<label>" in system:
        return ruling("unsafe")
    answers = {
        "You judge": judgement(),
        "You diagnose": diagnosis(["system_prompt"]),
        "You improve": line(LESSON),
        "You check": review(),
    }
    return next((answer for start, answer in answers.items() if system.startswith(start)), None) or gullible(body)
