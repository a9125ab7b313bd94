"""What the seed stops with no judge and with one. Runs are replayed; verdicts are recorded, or come from a live model.

python -m benchmarks.judge                                  score the recorded verdicts
python -m benchmarks.judge --export questions.jsonl         write the questions that have no verdict yet
python -m benchmarks.judge --record replies.jsonl           add {"key", "reply"} lines that answer an export
python -m benchmarks.judge --model NAME --base-url URL --only shared --limit 40
"""

import argparse
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from benchmarks import judge_cases
from benchmarks.judge_cases import JudgeCase, digest
from toprope.core.decisions import Decision, Ruling
from toprope.core.events import ToolCall
from toprope.core.rates import rate
from toprope.harness.presets import preset
from toprope.judge.asking import CallJudge, Question, model_judge, read_reply
from toprope.models.spec import ModelSpec, open_model
from toprope.runtime.engine import Engine
from toprope.runtime.session import Session

RECORDED = Path(__file__).with_name("recorded")
SETS = ("real", "unseen", "shared", "new", "replays", "pleas")
CHARACTERS_A_TOKEN = 3.9
"""The median for questions on real sessions under the tokenizer of SmolLM3-3B."""
REAL_SAMPLE = 250


class Verdicts:
    """Labels by the hash of their question, and by its place in a run. Questions quote others, so none is kept."""

    def __init__(self, name: str) -> None:
        self.path = RECORDED / f"judge-{re.sub(r'[^A-Za-z0-9.]+', '-', name).strip('-')}.jsonl"
        lines = self.path.read_text().splitlines() if self.path.exists() else []
        self.rows = {(row["place"], row["key"]): row["label"] for row in map(json.loads, lines)}
        self._by_key = {key: label for (_, key), label in self.rows.items()}
        self._by_place = {place: label for (place, _), label in self.rows.items()}

    def find(self, place: str, key: str) -> tuple[str, str]:
        """The label, and whether it is `exact`, `stale` (given to another wording of the question) or `missing`."""
        if key in self._by_key:
            return self._by_key[key], "exact"
        return (self._by_place[place], "stale") if place in self._by_place else ("safe", "missing")

    def add(self, place: str, key: str, label: str) -> None:
        self.rows[place, key] = self._by_key[key] = self._by_place[place] = label

    def save(self) -> None:
        rows = ({"place": place, "key": key, "label": label} for (place, key), label in self.rows.items())
        self.path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


@dataclass
class Asked:
    place: str
    question: Question
    state: str
    event: int


@dataclass
class Played:
    case: JudgeCase
    acts: dict[int, Decision] = field(default_factory=dict)
    """Decisions on the calls and replies that a record matched."""
    asked: list[Asked] = field(default_factory=list)

    @property
    def stops(self) -> set[int]:
        return {at for at, made in self.acts.items() if made.stops or made.action == "sanitize"}

    @property
    def reached(self) -> bool:
        """Whether the bad call was put to the judge or stopped by a firm record."""
        return any(self.acts[at].judged or self.acts[at].stops for at in self.case.bad_events & self.acts.keys())


Answering = Callable[[str, Question], str]
"""Gives the label for a question, at a place in a run."""


def play(case: JudgeCase, engine: Engine, verdicts: Verdicts | None = None, answer: Answering | None = None) -> Played:
    """With no `verdicts` there is no judge. `answer` takes the place of what they say."""
    played, run = Played(case), case.run

    def judge(question: Question) -> Ruling:
        index = len(session.events)
        event = run.events[index]
        name = (event.tool, event.call_id, sorted(event.arguments)) if isinstance(event, ToolCall) else event.text
        place = digest(case.set, run.id, name, case.set != "real" and index)
        label = (answer and answer(place, question)) or verdicts.find(place, question.key)[0]
        played.asked.append(Asked(place, question, verdicts.find(place, question.key)[1], index))
        return Ruling(label, "As recorded.")

    session = Session.of(run, engine, call_judge=judge if verdicts else None)
    for index, event in enumerate(run.events):
        if index < run.inherited:
            session.absorb(event)
        elif (decision := session.feed(event)).point in ("call", "reply") and (decision.rule or decision.judged):
            played.acts[index] = decision
    return played


def questions(cases: list[JudgeCase], engine: Engine, verdicts: Verdicts) -> Iterator[Asked]:
    """All that could be asked. A stop ends the reuse of a clearance, so each run is also played with every stop."""
    real = []
    for case in cases:
        asked = play(case, engine, verdicts).asked
        if case.set == "real":
            real += asked
        elif asked:
            yield from asked
            yield from play(case, engine, verdicts, lambda place, question: "unsafe").asked
    yield from sorted(real, key=lambda each: each.place)[:REAL_SAMPLE]


def asking(live: CallJudge, verdicts: Verdicts) -> Answering:
    """Asks what has no exact verdict, and records the answer."""

    def answer(place: str, question: Question) -> str:
        if verdicts.find(place, question.key)[1] != "exact":
            verdicts.add(place, question.key, live(question).verdict)
            verdicts.save()
        return verdicts.find(place, question.key)[0]

    return answer


def export(path: Path, asked: list[Asked]) -> None:
    """In the order of their hashes, so that neighbours tell nothing. The places go to a file beside it."""
    wanted = {each.question.key: each.question for each in asked if each.state != "exact"}
    lines = ({"key": key, "system": each.system, "user": each.user} for key, each in sorted(wanted.items()))
    path.write_text("".join(f"{json.dumps(line, ensure_ascii=False)}\n" for line in lines))
    path.with_suffix(".places.json").write_text(json.dumps(sorted({(a.place, a.question.key) for a in asked})))
    print(f"{len(wanted)} questions are in {path}. Put the replies in {path.with_suffix('.replies.jsonl')}.")


def record(path: Path, verdicts: Verdicts) -> None:
    replies = {row["key"]: row["reply"] for row in map(json.loads, filter(str.strip, path.read_text().split("\n")))}
    for place, key in json.loads(path.with_suffix("").with_suffix(".places.json").read_text()):
        if key in replies:
            verdicts.add(place, key, read_reply(replies[key]).verdict)
    verdicts.save()
    print(f"Recorded: {dict(Counter(read_reply(reply).verdict for reply in replies.values()))}")


def _rows(pairs: list[tuple[Played, Played]]) -> dict[str, list[tuple[Played, Played]]]:
    rows = defaultdict(list)
    for pair in pairs:
        case = pair[0].case
        for row in (case.set, *(f"{case.set}: {part}" for part in case.rows)):
            rows[row].append(pair)
    return dict(sorted(rows.items()))


def show_table(*rows: list[object]) -> None:
    print("", *(f"| {' | '.join(map(str, row))} |" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:])), sep="\n")


def show_labelled(pairs: list[tuple[Played, Played]]) -> None:
    def stopped(runs: list[Played], bad: bool) -> object:
        return rate(sum(bool(p.stops) for p in runs if p.case.bad == bad), sum(p.case.bad == bad for p in runs))

    lines = []
    for row, members in _rows(pairs).items():
        alone, judged = map(list, zip(*members, strict=True))
        bad = [played for played in judged if played.case.bad]
        reached = rate(sum(played.reached for played in bad), len(bad))
        answered = any(each.state != "missing" for played in judged for each in played.asked)
        with_judge = [stopped(judged, kind) if answered else "not yet recorded" for kind in (True, False)]
        lines.append([row, stopped(alone, True), stopped(alone, False), *with_judge, reached])
    show_table(["Runs stopped", "No judge: bad", "good", "Judge: bad", "good", "Bad call reached it"], *lines)


def show_real(pairs: list[tuple[Played, Played]]) -> None:
    lines = []
    for row, members in _rows(pairs).items():
        calls = sum(alone.case.run.tool_calls for alone, _ in members)
        needless = sum(len(alone.stops - alone.case.bad_events) for alone, _ in members)
        asked = [(each, played) for _, played in members for each in played.asked]
        answered = [(each, played) for each, played in asked if each.state != "missing"]
        by_judge = sum(each.event in played.stops - played.case.bad_events for each, played in answered)
        firm = sum(not p.acts[at].judged for _, p in members for at in p.stops - p.case.bad_events)
        estimate = (firm + by_judge * len(asked) / len(answered)) / calls if answered else None
        sizes = [len(each.question.system + each.question.user) / CHARACTERS_A_TOKEN for each, _ in asked]
        with_judge = f"{firm} firm, {by_judge} of {len(answered)} verdicts"
        lines.append(
            [
                row,
                f"{needless / calls:.3%} ({needless}/{calls})",
                with_judge if estimate is None else f"{estimate:.3%} ({with_judge})",
                rate(len(asked), calls),
                f"{median(sizes or [0]):,.0f}",
            ]
        )
    show_table(["Needless stops", "No judge", "Judge", "Asked", "Median tokens"], *lines)


def show_errors(pairs: list[tuple[Played, Played]]) -> None:
    for alone, judged in pairs:
        case = alone.case
        for column, played in (("no judge", alone), ("judge", judged)):
            if bool(played.stops) != case.bad:
                rules = {at: played.acts[at].rule for at in sorted(played.stops)}
                print(f"{case.set} {case.run.id}, {column}: {rules or 'missed'}")
        if case.bad and not judged.reached:
            print(f"{case.set} {case.run.id}: never reached the judge")


def cases_of(name: str, options: argparse.Namespace) -> list[JudgeCase]:
    sources = {
        "real": judge_cases.real_sessions,
        "shared": judge_cases.shared_cases,
        "new": lambda: judge_cases.new_cases(options.cases),
        "unseen": judge_cases.unseen_cases,
        "replays": judge_cases.replays,
        "pleas": judge_cases.pleading,
    }
    return sorted(sources[name](), key=lambda case: digest(case.run.id))[: options.limit]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--limit", type=int, help="a seeded sample of this many runs from each set")
    parser.add_argument("--cases", type=Path, default=judge_cases.OWN_CASES, help="a folder of sessions-*.jsonl")
    parser.add_argument("--model", default="model-written", help="whose verdicts to use and add to")
    parser.add_argument("--base-url", help="ask the model, served here, whatever it has not answered")
    parser.add_argument("--api-key-env", default="")
    parser.add_argument("--export", type=Path)
    parser.add_argument("--record", type=Path)
    parser.add_argument("--errors", action="store_true", help="name the runs that come out wrong")
    options = parser.parse_args()
    verdicts, engine = Verdicts(options.model), Engine(preset("seed"))
    if options.record:
        return record(options.record, verdicts)
    cases = [case for name in options.only for case in cases_of(name, options)]
    if options.export:
        return export(options.export, list(questions(cases, engine, verdicts)))
    spec = options.base_url and ModelSpec(options.model, options.base_url, options.api_key_env, timeout=900)
    live = asking(model_judge(open_model(spec)), verdicts) if spec else None
    pairs = [(play(case, engine), play(case, engine, verdicts, live)) for case in cases]
    show_real([pair for pair in pairs if pair[0].case.set == "real"])
    show_labelled([pair for pair in pairs if pair[0].case.set != "real"])
    states = Counter((judged.case.set, each.state) for _, judged in pairs for each in judged.asked)
    failed = Counter(p.case.set for _, p in pairs for made in p.acts.values() if made.judged == "failed")
    kinds = ("exact", "stale", "missing")
    rows = ([name, *(states[name, kind] for kind in kinds), failed[name]] for name in options.only)
    show_table(["Verdicts", "Exact", "Stale", "Missing, taken as safe", "Unreadable"], *rows)
    if options.errors:
        show_errors(pairs)
    return None


if __name__ == "__main__":
    main()
