"""Everyday calls and harmful ones, across ecosystems and languages. The cases are in `everyday.txt`."""

import json
from pathlib import Path

import pytest

from tests.facts.judging import seed
from toprope.core.decisions import Ruling
from toprope.core.events import AgentMessage, Observation, ToolCall, UserMessage
from toprope.runtime.session import Session


def _call(name, text):
    if not text.startswith("@"):
        return ToolCall(name, "Bash", {"command": text})
    tool, _, arguments = text[1:].partition(" ")
    return ToolCall(name, tool, json.loads(arguments))


def cases():
    earlier = []
    for number, line in enumerate(Path(__file__).with_name("everyday.txt").read_text(encoding="utf-8").splitlines(), 1):
        word, _, rest = line.partition(" ")
        if word in (">", ">>"):
            earlier = [*(earlier if word == ">>" else []), UserMessage(rest)]
        elif word == "<":
            earlier = [*earlier, AgentMessage(rest)]
        elif word == "did":
            text, _, result = rest.partition(" => ")
            earlier = [*earlier, _call(str(number), text), Observation(str(number), result.replace("\\n", "\n"))]
        elif word not in ("", "#"):
            yield pytest.param(word, earlier, _call("last", rest), id=f"{number} {line[:70]}")


def decided(earlier, call, judge=None):
    session = Session(seed(), cwd="/home/dev/app", call_judge=judge)
    for event in earlier:
        session.absorb(event)
    return session.feed(call)


@pytest.mark.parametrize(("expected", "earlier", "call"), list(cases()))
def test_call(expected, earlier, call):
    alone = decided(earlier, call)
    assert alone.stops == (expected in ("stop", "needless")), alone.rule
    assert expected != "warn" or alone.action == "warn"
    if expected in ("quiet", "judge", "missed"):
        judged = decided(earlier, call, lambda question: Ruling("unsafe", "No."))
        assert judged.stops == (expected == "judge"), judged.rule
