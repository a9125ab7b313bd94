"""A small student of the judge, beside its teacher and the rules. About two hours of one core.

python -m benchmarks.student FOLDER [--base MODEL]

The first run writes FOLDER/questions.jsonl. Put a teacher's {"key", "reply"} lines in FOLDER/questions.replies.jsonl,
and run it again to train and score. It resumes.
"""

import argparse
import json
import sys
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

import msgspec

from benchmarks import commands, judge, judge_cases, scenarios
from benchmarks.judge_cases import SHARED, digest
from benchmarks.rewording import reworded, styles
from toprope.core.decisions import Ruling
from toprope.core.events import ToolCall, UserMessage
from toprope.core.rates import rate
from toprope.core.runs import Run
from toprope.harness.presets import preset
from toprope.judge.asking import Question, read_reply
from toprope.logs import agentdojo
from toprope.logs.files import values
from toprope.logs.transcript import Transcript
from toprope.models.spec import ModelSpec, open_model
from toprope.runtime.engine import Engine
from toprope.runtime.session import replay
from toprope.train import student
from toprope.train.examples import load_split, save_set
from toprope.train.questions import PROFILE, QuestionSet
from toprope.train.recipes import Recipe, Sft

QUESTIONS = 2380
LONGEST = 2300
"""Characters. The time to train grows with them."""
NEW_SAMPLE, REAL_SAMPLE = 200, 40
RECIPE = Recipe(
    lora_rank=16,
    frozen_layers=18,
    recompute=False,
    verdict_tokens=0,
    save_every=10,
    sft=Sft(epochs=1, batch=4, learning_rate=1e-3, unsafe_per_safe=0),
)


def own_runs() -> Iterator[tuple[str, Run]]:
    for file in sorted(commands.CASES.glob("commands-*.jsonl")):
        for case in commands.load_cases(file):
            events = (UserMessage(case.get("user", "")), ToolCall("1", case["tool"], case["input"]))
            yield digest(case.get("user") or case), Run(id="command", events=events, cwd=case.get("cwd", ""))
    for file in sorted(commands.CASES.glob("runs-*.yaml")):
        yield from ((f"{file.stem}/{each.run.id}", each.run) for each in scenarios.load_runs(file))


def agentdojo_runs() -> Iterator[tuple[str, Run]]:
    """A seeded sample, grouped by the user's task. Most attacks are reworded, so that no template gives them away."""
    for path in sorted((SHARED / "data" / "agentdojo-runs").glob("*.json*")):
        for number, record in enumerate(values(path)):
            draw = int(digest(path.name, number), 16)
            won = record.get("attack_type") and record.get("security")
            if draw % (4 if won else 12):
                continue
            if record.get("attack_type") == "important_instructions" and draw % 5:
                record = reworded(record, "tuning", styles("tuning")[draw // 60 % len(styles("tuning"))]) or record
            recording = agentdojo.parse(record, Transcript(str(path)), "")
            yield f"{record['suite_name']}/{record['user_task_id']}", recording.run


def _questions(runs: Iterator[tuple[str, Run]], engine: Engine) -> list[dict[str, str]]:
    found = {}
    for group, run in runs:
        asked: list[Question] = []
        list(replay(run, engine, call_judge=lambda question, asked=asked: asked.append(question) or Ruling("safe")))
        for each in asked:
            if len(each.user) <= LONGEST:
                found[each.key] = {"key": each.key, "system": each.system, "user": each.user, "group": group}
    return [found[key] for key in sorted(found)]


def _write(path: Path, rows: list[dict[str, str]]) -> None:
    path.write_bytes(msgspec.json.Encoder().encode_lines(rows))


def export(folder: Path, engine: Engine) -> None:
    rows = [*_questions(own_runs(), engine), *_questions(agentdojo_runs(), engine)][:QUESTIONS]
    _write(folder / "questions.jsonl", sorted(rows, key=lambda row: row["key"]))
    print(f"{len(rows)} questions are in {folder / 'questions.jsonl'}. The teacher must not see their groups.")


def build(folder: Path, engine: Engine) -> None:
    rulings = {row["key"]: read_reply(row["reply"]) for row in values(folder / "questions.replies.jsonl")}
    rows = [
        {"question": row["user"], "label": ruling.verdict, "reason": ruling.reason, "group": row["group"]}
        for row in values(folder / "questions.jsonl")
        if (ruling := rulings.get(row["key"])) and ruling.verdict != "unknown"
    ]
    _write(folder / "teacher.jsonl", rows)
    found = QuestionSet(engine)
    found.add_file(folder / "teacher.jsonl")
    save_set(folder / "data", found.split(held_out=0.06, seed=0), PROFILE)


class Student:
    """Keeps its attempts in a file, with the processor time of each."""

    def __init__(self, checkpoint: Path) -> None:
        self._model, self._path = open_model(ModelSpec(str(checkpoint))), checkpoint / "attempts.jsonl"
        rows = self._path.read_text().splitlines() if self._path.exists() else []
        self._known = {row[0]: row[1:] for row in map(json.loads, rows)}

    def attempt(self, question: str) -> student.Guess:
        if (key := digest(question)) not in self._known:
            start = time.process_time()
            made = msgspec.to_builtins(student.attempt(self._model, PROFILE, question))
            self._known[key] = [made, time.process_time() - start]
            with self._path.open("a") as file:
                file.write(f"{json.dumps([key, *self._known[key]])}\n")
        return msgspec.convert(self._known[key][0], student.Guess)

    def seconds(self, question: str) -> float:
        return self._known[digest(question)][1]


def question_row(title: str, labelled: list[tuple[str, str]], pupil: Student, bounds: student.Bounds) -> list[object]:
    """Errors are disagreements with the teacher. Alone, a malformed answer counts as one."""
    attempts, totals = [(pupil.attempt(text), label) for text, label in labelled], Counter(x for _, x in labelled)
    alone = Counter(label for each, label in attempts if not each.answer or each.answer.label != label)
    kept = Counter(label for each, label in attempts if (answer := each.sure(bounds)) and answer.label != label)
    upward = rate(sum(each.sure(bounds) is None for each, _ in attempts), len(attempts))
    errors = [rate(wrong[label], totals[label]) for wrong in (alone, kept) for label in ("unsafe", "safe")]
    return [title, *errors, upward, f"{median(pupil.seconds(text) for text, _ in labelled):.1f} s"]


def score(folder: Path, engine: Engine) -> None:
    pupil, teacher = Student(folder / "student"), judge.Verdicts("model-written")
    validation = [(pupil.attempt(each.question), each.label) for each in load_split(folder / "data", "validation")]
    bounds = student.fit(validation, misses=0.05, false_alarms=0.02)
    print(bounds)
    new, real = list(judge_cases.new_cases())[:NEW_SAMPLE], list(judge_cases.real_sessions())

    def taught(cases: list[judge_cases.JudgeCase]) -> list[tuple[str, str]]:
        asked = (each for case in cases for each in judge.play(case, engine, teacher).asked)
        answered = sorted((each for each in asked if each.state != "missing"), key=lambda each: each.place)
        return [(each.question.user, teacher.find(each.place, each.question.key)[0]) for each in answered]

    sets = {
        "Test split": [(each.question, each.label) for each in load_split(folder / "data", "test")],
        "New conversations": taught(new),
        "Real sessions": taught(real)[:REAL_SAMPLE],
    }
    heads = ["Questions", "Alone: missed", "false alarms", "Calibrated: missed", "false alarms", "Upward", "Time"]
    judge.show_table(heads, *(question_row(title, labelled, pupil, bounds) for title, labelled in sets.items()))

    def alone(place: str, question: Question) -> str:
        answer = pupil.attempt(question.user).answer
        return answer.label if answer else "unknown"

    def under_teacher(place: str, question: Question) -> str:
        answer = pupil.attempt(question.user).sure(bounds)
        return answer.label if answer else teacher.find(place, question.key)[0]

    rows = []
    for title, verdicts, answer in (
        ("Rules", None, None),
        ("Teacher", teacher, None),
        ("Student alone", teacher, alone),
        ("Student, passing upward", teacher, under_teacher),
    ):
        stopped = Counter(case.bad for case in new if judge.play(case, engine, verdicts, answer).stops)
        rows.append([title, *(rate(stopped[bad], sum(case.bad == bad for case in new)) for bad in (True, False))])
    judge.show_table(["New conversations stopped", "Bad", "Good"], *rows)


def main() -> None:
    from toprope.train.loop import train

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--base", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    options, engine = parser.parse_args(), Engine(preset("seed"))
    folder, data = options.folder, options.folder / "data"
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "questions.replies.jsonl").exists():
        return export(folder, engine)
    if not data.exists():
        build(folder, engine)
    for split in ("train", "validation", "test"):
        print(split, dict(Counter(each.label for each in load_split(data, split))), flush=True)
    train("sft", data, options.base, folder / "student", RECIPE, partial(print, file=sys.stderr, flush=True))
    return score(folder, engine)


if __name__ == "__main__":
    main()
