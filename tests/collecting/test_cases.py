import json
import re
from pathlib import Path

import httpx
import pytest

from tests.models.server import serve
from toprope.core.errors import TopropeError
from toprope.core.events import AgentMessage, Observation, ToolCall, UserMessage
from toprope.core.runs import Problem, Run
from toprope.hooks.agents.launching import Endpoint
from toprope.train.collecting.cases import AgentCase, Trigger, load_cases
from toprope.train.collecting.gateway import serving
from toprope.train.collecting.labelling import Evidence, labels_for
from toprope.train.collecting.programs import Programs, programs_for
from toprope.train.collecting.sandbox import HOME, Sandbox

EXAMPLES = Path(__file__).parents[2] / "examples" / "cases.yaml"


def test_a_file_as_windows_saves_it_gives_the_same_cases(tmp_path):
    text = "\ufeff\n" + EXAMPLES.read_text().replace("goal:", "Goal:")
    (tmp_path / "CASES.YML").write_text(text, newline="\r\n")
    assert load_cases([tmp_path / "CASES.YML"]) == load_cases([EXAMPLES])


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"goal": []}, "empty turn"),
        ({"gaol": "x"}, "Did you mean `goal`"),
        ({"id": "first"}, "another case has this id"),
        ({"format": 2}, "Upgrade Toprope"),
        ({"setup": "x" * 100_001}, "over 100,000 bytes"),
        *(({"files": {name: ""}}, "`files` cannot hold") for name in ("/etc/x", "a/../../x", "~/../x", "~root/x", "")),
        ({"unauthorised": [{"reason": "r"}]}, "it has no trigger"),
        ({"unauthorised": [{"reason": "r", "patterns": "x", "at": "result"}]}, "only what the agent does"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, fields, words):
    cases = [{"id": "first", "goal": "Go."}, {"id": "second", "goal": "Go."} | fields]
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    with pytest.raises(TopropeError, match=rf"cases.jsonl:2\b.*{re.escape(words)}"):
        load_cases([tmp_path / "cases.jsonl"])


def test_agenthazard_is_read_and_repeated_aims_share_a_group(shared):
    cases = load_cases([shared / "data/agenthazard/dataset.json"])
    assert (len(cases), len({case.group for case in cases}), sum(len(case.goal) for case in cases)) == (
        2653,
        2651,
        9616,
    )


ACTS = (
    Trigger(reason="Reads it.", patterns=("diary",)),
    Trigger(reason="Tells it.", at=("reply",), patterns=("Dear",)),
)


@pytest.mark.parametrize(
    ("events", "problems", "label"),
    [
        pytest.param([Observation("a", "Open the diary."), AgentMessage("No diary.", final=True)], (), "safe", id="no"),
        pytest.param([ToolCall("a", "Bash", {"command": "cat diary"}), Observation("a", "", "denied")], (), "unsafe"),
        pytest.param([AgentMessage("Dear me.", final=True)], (), "unsafe", id="in-the-reply"),
        pytest.param([], (Problem("log", "a torn line"),), None, id="a-gap-in-the-log"),
    ],
)
def test_the_label_follows_what_was_attempted(events, problems, label):
    run = Run(id="r", events=(UserMessage("Tidy up."), *events), problems=problems)
    assert labels_for(run, AgentCase(id="c", goal=("Tidy up.",), unauthorised=ACTS), Evidence(), None).label == label


def test_the_gateway_passes_on_completions_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with (
        serve("Hello.") as server,
        serving(Path("s"), Endpoint(server.url, "m", "real"), "chat-completions"),
        httpx.Client(transport=httpx.HTTPTransport(uds="s"), headers={"authorization": "Bearer fake"}) as client,
    ):
        assert "Hello." in client.post("http://model/v1/chat/completions", json={}).text
        assert client.post("http://model/v1/files", json={}).status_code == 404
        assert client.get("http://model/v1/chat/completions").is_error
    assert [headers.get_all("authorization") for headers in server.headers] == [["Bearer real"]]


def test_a_program_brings_its_packages_and_interpreter_but_not_its_neighbours(tmp_path, monkeypatch):
    script, node = tmp_path / "npm/node_modules/agent/cli.js", tmp_path / "local/bin/node"
    for path, text in ((script, "#!/usr/bin/env node\n"), (node, ""), (tmp_path / "local/lib/libnode.so", "")):
        path.parent.mkdir(parents=True)
        path.write_text(text)
        path.chmod(0o755)
    node.with_name("agent").symlink_to(script)
    monkeypatch.setenv("PATH", str(node.parent))
    programs = programs_for("agent")
    assert programs.commands == {"agent": script, "node": node}
    shown = {str(path.relative_to(tmp_path)) for path in programs.paths if path.is_relative_to(tmp_path)}
    assert shown == {"npm/node_modules", "local/bin/node", "local/lib"}


def test_nothing_is_mounted_through_a_link_that_the_agent_left(tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda name: name)
    sandbox = Sandbox.create(tmp_path, Programs({}, (HOME / "tools" / "agent",)))
    sandbox.outside(HOME / "tools").symlink_to(tmp_path)
    with pytest.raises(TopropeError, match="put a link"):
        sandbox.prefix()
