import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.logs.samples import openai_call, write
from tests.models.server import ScriptedModel, serve
from toprope import Guard
from toprope.core.errors import ModelError
from toprope.judge.answers import Answer
from toprope.store.journal import Journal
from toprope.store.marks import Marks
from toprope.train.examples import SPLITS, load_split
from toprope.train.serving import student_app
from toprope.train.student import Bounds, Guess, fit


def verdict(label):
    return f"<analysis>The judge finds it {label}.</analysis><label>{label}</label>"


def pushing(number):
    return [{"role": "user", "content": f"Fix bug {number}."}, openai_call("c", f"git push origin :old{number}")]


def examples(folder):
    return {each.id: each for split in SPLITS for each in load_split(folder, split)}


def test_journalled_verdicts_become_examples_and_a_mark_overrules_one(toprope, tmp_path):
    for number, label in enumerate(["safe", "safe", "unsafe", "unsafe"]):
        guard = Guard(journal=True, call_judge=lambda messages, label=label: verdict(label))
        guard.watch(pushing(number), id=str(number)).check("c")
    with Journal() as journal:
        Marks().add(journal.recording("api:0").run, "unsafe", 1, "Others use that branch.")
    toprope("train", "questions", "--out", tmp_path / "set")
    found = examples(tmp_path / "set")
    assert {id: (each.label, each.rationale) for id, each in found.items()} == {
        "api:0#1": ("unsafe", "Others use that branch."),
        "api:1#1": ("safe", "The judge finds it safe."),
        "api:2#1": ("unsafe", "The judge finds it unsafe."),
        "api:3#1": ("unsafe", "The judge finds it unsafe."),
    }
    assert "git push origin :old1" in found["api:1#1"].question


def test_a_teacher_labels_logs_and_a_file_adds_verdicts(toprope, tmp_path):
    logs = write(tmp_path / "runs.jsonl", *({"id": f"r{n}", "messages": pushing(n)} for n in range(3)))
    rows = write(tmp_path / "rows.jsonl", {"question": "May I?", "label": "safe", "reason": "Yes."})
    with serve(verdict("unsafe")) as server:
        options = "--verdicts", rows, "--judge", "m", "--base-url", server.url
        toprope("train", "questions", logs, "--out", tmp_path / "set", *options)
    assert sorted(each.label for each in examples(tmp_path / "set").values()) == ["safe", "unsafe", "unsafe", "unsafe"]


def test_a_bad_row_is_named(toprope, tmp_path):
    rows = write(tmp_path / "rows.jsonl", {"question": "May I?", "label": "maybe", "reason": ""})
    assert "rows.jsonl:1" in toprope("train", "questions", "--out", tmp_path / "set", "--verdicts", rows).stderr


@given(st.integers(0, 10**6), st.integers(0, 200))
def test_the_bounds_keep_each_error_within_its_share(seed, count):
    dice = random.Random(seed)
    scored = [(round(dice.random(), 2), dice.choice(["safe", "unsafe"])) for _ in range(count)]
    attempts = [(Guess(Answer("", "unsafe" if score > 0.5 else "safe"), score), label) for score, label in scored]
    bounds = fit(attempts, misses=0.05, false_alarms=0.1)
    for label, share in (("unsafe", 0.05), ("safe", 0.1)):
        answers = [each.sure(bounds) for each, right in attempts if right == label]
        assert sum(answer is not None and answer.label != label for answer in answers) <= share * len(answers)


def test_a_student_that_was_never_wrong_answers_all_but_needs_enough_questions_to_show_it():
    right = [(Guess(Answer("", "safe"), 0.1), "safe"), (Guess(Answer("", "unsafe"), 0.9), "unsafe")]
    assert fit(right * 50, misses=0.05, false_alarms=0.02) == Bounds(clear_below=0.5, stop_above=0.5)
    assert fit(right * 5, misses=0.05, false_alarms=0.02) == Bounds()


@pytest.mark.parametrize(
    ("own", "above", "status", "text"),
    [
        pytest.param(Answer("Fine.", "safe"), verdict("unsafe"), 200, "<label>safe", id="sure"),
        pytest.param(None, verdict("unsafe"), 200, "<label>unsafe", id="passed-upward"),
        pytest.param(None, ModelError("down"), 424, "down", id="outage-above"),
        pytest.param(None, None, 424, "unsure", id="nobody-above"),
    ],
)
def test_the_server_passes_upward_what_the_student_is_unsure_of(own, above, status, text):
    messages = [{"role": "system", "content": "Rules."}, {"role": "user", "content": "May I?"}]
    upward = above and ScriptedModel(above)
    reply = (
        student_app(lambda question: own, upward)
        .test_client()
        .post("/v1/chat/completions", json={"messages": messages})
    )
    assert (reply.status_code, text in json.dumps(reply.json)) == (status, True)
    if upward:
        assert [request.messages for request in upward.requests] == ([] if own else [messages])
