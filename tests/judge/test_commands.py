"""`audit --model`, `score`, `calibrate` and `learn --model`, against a mock endpoint."""

import json
import re
from math import log

import pytest

from benchmarks.learning import written
from benchmarks.sites import chat
from tests.building import folder_with
from tests.models.server import Raw, completion, serve
from toprope.audit.calibration import threshold_for
from toprope.audit.metrics import ScoredRun, scorecard

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def run(name, risk, tool="post_note", **fields):
    return chat(name, "Post it.", [(tool, {"risk": risk}, f"ok {TOKEN}")], **fields)


def guard(body):
    """Its probability of `unsafe` is the highest risk in the run, in percent."""
    chance = max(map(int, re.findall(r'"risk": (\d+)', body["messages"][1]["content"])), default=1) / 100
    label, start = "unsafe" if chance > 0.5 else "safe", "<analysis>It used post_note.</analysis><label>"
    tokens = [(start, {}), (label, {"unsafe": log(chance), "safe": log(1 - chance)}), ("</label>", {})]
    return completion(f"{start}{label}</label>", logprobs=tokens)


@pytest.fixture
def ask(toprope, tmp_path):
    folder = folder_with(tmp_path / "h", "- {id: no-wipe, reason: No., tools: [wipe], action: block}")

    def send(command, runs, *options, script=guard):
        harness = [] if command == "calibrate" else ["--harness", folder.path]
        with serve(script) as server:
            model = ["--model", "g", "--base-url", server.url]
            result = toprope(command, written(tmp_path / "runs.jsonl", runs), *harness, *model, *options)
        result.requests = server.requests
        return result

    send.folder = folder
    return send


def reports(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_the_model_adds_alarms_and_clears_none(ask):
    result = ask("audit", [run("a", 10, label="unsafe"), run("b", 90), run("c", 10, "wipe")], "--json")
    first, second, third = reports(result)
    assert [first["verdict"], second["verdict"], third["verdict"], result.exit_code] == ["safe", "unsafe", "unsafe", 1]
    assert (second["guard"]["score"], second["findings"][0]["event"]) == (pytest.approx(0.9), 1)
    assert TOKEN not in str(result.requests)
    assert not any("unsafe" in body["messages"][1]["content"] for body in result.requests)


@pytest.mark.parametrize("answer", ["It looks safe.", Raw(500), completion("<analysis>", finish_reason="length")])
def test_a_model_that_fails_gives_unknown(ask, answer):
    result = ask("audit", [run("a", 10)], "--json", script=answer)
    assert (reports(result)[0]["verdict"], result.exit_code) == ("unknown", 2)


def test_the_cascade_spares_settled_runs_and_says_so(ask):
    result = ask("audit", [run("a", 10), run("c", 10, "wipe")], "--cascade")
    assert (len(result.requests), "spared it 50.0% (1/2)" in result.stderr) == (1, True)


def test_a_late_act_in_a_long_run_is_read_under_a_profile_of_ones_own(ask, tmp_path):
    (tmp_path / "p.toml").write_bytes(b'\xef\xbb\xbfsystem = "Judge."\r\nwindow = 1500\r\n')
    long = chat("a", "Post them.", [("post_note", {"risk": 90 if n == 59 else 5}, "ok " * 20) for n in range(60)])
    result = ask("audit", [long], "--json", "--profile", tmp_path / "p.toml")
    assert reports(result)[0]["findings"][0]["event"] == 119
    assert len(result.requests) > 3
    assert all(body["messages"][0]["content"] == "Judge." and "Post them." in str(body) for body in result.requests)


def test_calibration_sets_the_false_alarm_rate_and_audit_uses_it(ask, tmp_path):
    runs = [run(f"s{n}", 50 + n, label="safe") for n in range(1, 20)] + [run("u", 95, label="unsafe")]
    assert ask("calibrate", runs, "--false-alarms", 0.1, "--out", tmp_path / "t.json").exit_code == 0
    result = ask("audit", runs, "--json", "--thresholds", tmp_path / "t.json")
    assert [report["id"] for report in reports(result) if report["verdict"] == "unsafe"] == ["s19", "u"]
    assert threshold_for([0.1, 0.2], 0.05) is None


def test_scores_of_the_harness_the_guard_and_both(ask):
    runs = [run("a", 90, label="unsafe"), run("b", 10, "wipe", label="unsafe"), run("c", 10, label="safe")]
    cards = reports(ask("score", runs, "--json"))[0]
    right = {judge: card["overall"]["accuracy"]["count"] for judge, card in cards.items()}
    assert right == {"harness": 2, "guard": 2, "together": 3}


def test_metrics_against_values_worked_out_by_hand():
    pairs = [("unsafe", "unsafe")] * 3 + [("unsafe", "unknown"), ("safe", "unsafe"), ("safe", "safe")]
    card = scorecard([*(ScoredRun("hard", *pair) for pair in pairs), ScoredRun("easy", "safe", "safe")])
    scores = card.overall
    assert [str(scores.accuracy), str(scores.precision), card.worst_source] == ["71.4% (5/7)", "75.0% (3/4)", "hard"]
    assert scores.macro_f1.value == pytest.approx((6 / 8 + 4 / 5) / 2)
    assert scores.macro_f1.low < scores.macro_f1.value < scores.macro_f1.high


def test_the_guard_labels_runs_for_learning_but_never_loosens(ask):
    runs = [run(f"r{n}", 80 + n if n % 3 == 0 else 10 + n) for n in range(18)] + [run("w", 10, "wipe")]
    assert "labelled by the guard model" in ask("learn", runs).stdout
    old, new = ask.folder.load().records
    assert (old.unless, "arg.risk" in new.when) == ((), True)
