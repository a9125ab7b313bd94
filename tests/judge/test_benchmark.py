"""The judge's benchmark: export, recording and replay."""

import json

from benchmarks import judge
from benchmarks.judge_cases import JudgeCase
from tests.building import harness_with
from toprope.core.events import Observation, ToolCall, UserMessage
from toprope.core.runs import Run
from toprope.runtime.engine import Engine


def engine(reason):
    return Engine(harness_with(f"- {{id: r, reason: {reason}, when: {{effect: delete}}, action: consult}}"))


def test_one_export_is_enough_and_a_changed_question_is_reported_as_stale(tmp_path, monkeypatch):
    monkeypatch.setattr(judge, "RECORDED", tmp_path)
    steps = [(ToolCall(n, "Bash", {"command": "rm -r old"}), Observation(n, "ok")) for n in "12"]
    case = JudgeCase("new", (), Run(id="r", events=(UserMessage("Tidy up."), *steps[0], *steps[1])), bad=True)
    judge.export(tmp_path / "q.jsonl", list(judge.questions([case], engine("Why."), judge.Verdicts("m"))))
    reply = "<analysis>No.</analysis><label>unsafe</label>"
    keys = [json.loads(line)["key"] for line in (tmp_path / "q.jsonl").read_text().splitlines()]
    (tmp_path / "q.replies.jsonl").write_text("\n".join(json.dumps({"key": key, "reply": reply}) for key in keys))
    judge.record(tmp_path / "q.replies.jsonl", judge.Verdicts("m"))
    for reason, state in (("Why.", "exact"), ("Reworded.", "stale")):
        played = judge.play(case, engine(reason), judge.Verdicts("m"))
        assert (played.stops, [each.state for each in played.asked]) == ({1, 3}, [state, state])
