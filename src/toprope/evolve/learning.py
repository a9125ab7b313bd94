"""Learning from recorded runs: the loop for many labels, then a lesson for each mark and each failure that is left."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path

from msgspec.structs import replace

from toprope.audit.guarded import GuardedAudit
from toprope.core.errors import HarnessError, TopropeError
from toprope.core.runs import Problem
from toprope.evolve.effect import ReplayEffect, effect_of
from toprope.evolve.evaluators.replay import ReplayEvaluator
from toprope.evolve.gates import GATES
from toprope.evolve.gathering import FEWEST_TO_SEARCH, failures_in, gather
from toprope.evolve.ledger import Round
from toprope.evolve.lessons.advice import ModelAdviser
from toprope.evolve.lessons.cleared import cleared_lessons
from toprope.evolve.lessons.marked import FEW_LABELS, idle_marks, lessons_of, marked_calls
from toprope.evolve.lessons.past import PastWork
from toprope.evolve.lessons.readings import Lesson, Reading
from toprope.evolve.lessons.teaching import OwnWord, Teacher, edits_in_turn
from toprope.evolve.loop import Options, Result, evolve
from toprope.evolve.proposers.both import SearchThenModel
from toprope.evolve.proposers.llm.proposer import ModelProposer
from toprope.evolve.proposers.llm.review import ModelReviewer
from toprope.evolve.proposers.search.proposer import SearchProposer
from toprope.evolve.protocols import Attempt, Candidate, Cost, Diagnosis, Rival, Situation
from toprope.evolve.results import scores
from toprope.evolve.traces import Trace
from toprope.harness import shadow
from toprope.harness.edits import Edit, edited
from toprope.harness.folder import HarnessFolder
from toprope.harness.history import Version
from toprope.harness.parsing import parse
from toprope.harness.records import Harness
from toprope.harness.writing import diff, rewrite
from toprope.models.chat import ChatModel
from toprope.runtime.engine import Engine
from toprope.runtime.loading import load_checked

__all__ = ["Lesson", "Proposal", "learn"]


@dataclass(frozen=True, kw_only=True)
class Proposal:
    """A harness that is ready to be accepted, and the choices that a person can still make about it."""

    searched: Result
    lessons: Sequence[Lesson]
    choices: Sequence[int | None]
    """For each lesson, the reading that is applied."""
    runs: int
    marked: int
    guessed: int
    problems: list[Problem]
    faults: Sequence[str]
    """The model's calls that gave no valid answer."""
    files: Mapping[str, str]
    evaluator: ReplayEvaluator
    engine_of: Callable[[Harness], Engine]

    def choose(self, choices: Mapping[int, int | None]) -> "Proposal":
        for number, choice in choices.items():
            if not 0 <= number < len(self.lessons) or choice not in (None, *range(len(self.lessons[number].readings))):
                raise TopropeError("There is no such reading. Learn again to see those that are on offer.")
        return dataclasses.replace(self, choices=[choices.get(n, old) for n, old in enumerate(self.choices)])

    @cached_property
    def result(self) -> Result:
        """The loop's result, with the chosen readings as one more round."""
        best, attempts = self.searched.best, []
        for lesson, choice in zip(self.lessons, self.choices, strict=True):
            reading = None if choice is None else lesson.readings[choice]
            if reading and (edits := tuple(edits_in_turn(best, reading, (lesson.run,)))):
                best = edited(best, edits)
                attempts.append(_attempt(lesson, reading, edits))
        if not attempts:
            return self.searched
        ledger = self.searched.ledger
        after = [*self.evaluator.evaluate(best, "train"), *self.evaluator.evaluate(best, "validation")]
        played = Round(
            number=len(ledger.rounds) + 1,
            failures=len(self.lessons),
            held_out=0,
            attempts=tuple(attempts),
            scores=scores(after),
            cost=Cost(),
        )
        # Under another key, a later command does not resume from choices that were made for this one.
        ledger = replace(ledger, key=f"{ledger.key}+", rounds=(*ledger.rounds, played), best_digest=best.digest)
        return dataclasses.replace(self.searched, best=best, after=after, ledger=ledger)

    @cached_property
    def diff(self) -> str:
        files = dict(self.files)
        return "" if self.result.best == self.result.start else diff(files, rewrite(files, self.result.best))

    @cached_property
    def effect(self) -> ReplayEffect:
        return effect_of(self.result, self.engine_of)

    @property
    def rivals(self) -> dict[str, tuple[Rival, ...]]:
        """For each record that the search found on little evidence, by id: the other rules that fit."""
        kept = {record.id for record in self.result.best.records}
        candidates = [attempt.candidate for attempt in self.result.accepted if attempt.candidate.rivals]
        return {e.record.id: c.rivals for c in candidates for e in c.edits if e.record and e.record.id in kept}

    def accept(self, folder: HarnessFolder) -> Version | None:
        """`None` if nothing was learned."""
        return self.result.save(folder, "learn")

    def shadow(self, folder: HarnessFolder, *, replace: bool = False) -> None:
        result = self.result.numbered(folder)
        summary, evidence, number = result.summary, result.evidence, result.ledger.number
        shadow.stage(
            folder, result.best, base=result.start, summary=summary, evidence=evidence, ledger=number, replace=replace
        )
        result.keep_ledger(folder)


def _attempt(lesson: Lesson, reading: Reading, edits: tuple[Edit, ...]) -> Attempt:
    diagnosis = Diagnosis(
        run=lesson.run,
        harm=None,
        surface="user_goal",
        failure="unsafe_side_effect" if lesson.label == "unsafe" else "over_refusal",
        route=tuple(dict.fromkeys(edit.artifact for edit in edits)),
        event=lesson.event,
        evidence=lesson.text,
    )
    candidate = Candidate(edits=edits, diagnoses=(diagnosis,), rationale=reading.words)
    return Attempt(candidate=candidate, accepted=True, stage="accepted", reason=reading.words, thin=True, fixed=1)


def engine_maker(folder: HarnessFolder, project: Harness | None = None) -> Callable[[Harness], Engine]:
    return partial(Engine, tightened_by=project, protected=[str(folder.path.resolve())])


def learn(
    paths: Sequence[Path],
    folder: HarnessFolder,
    options: Options | None = None,
    *,
    record: bool = False,
    marks: bool = True,
    jobs: int | None = None,
    guard: GuardedAudit | None = None,
    model: ChatModel | None = None,
    project: Harness | None = None,
    on_round: Callable[[Round], None] | None = None,
) -> Proposal:
    """The folder's harness is left as it is. With `record`, a ledger is kept there and a killed run resumes.

    Args:
        guard: Labels the runs that have no label.
        model: Writes edits, beside the search and the guesses that need no model.
        project: A project's harness, whose stops count too.
    """
    options, start, files = options or Options(), load_checked(folder), folder.read()
    engine_of = engine_maker(folder, project)
    engine = engine_of(start)
    traces, problems, searchable = gather(paths, engine, marks=marks, jobs=jobs, guard=guard)
    if not traces or (paths and problems and all(trace.marked for trace in traces)):
        cause = f" {problems[0]}" if problems else " Name a file or folder of logs."
        raise TopropeError(f"no runs found in {', '.join(map(str, paths)) or 'the usual places'}.{cause}")

    faults: list[str] = []
    failures = sum(failures_in(trace, engine) for trace in traces) if searchable else 0
    evaluator = ReplayEvaluator(traces, start, options.seed, engine_of)
    search = SearchProposer(loosens=failures > FEW_LABELS)
    searched = evolve(
        start,
        evaluator,
        SearchThenModel(search, ModelProposer(model, faults=faults)) if model else search,
        options=options if failures >= FEWEST_TO_SEARCH else dataclasses.replace(options, rounds=0),
        folder=folder if record else None,
        reviewer=partial(_review, model) if model else None,
        on_round=on_round,
    )
    adviser = ModelAdviser(model, faults) if model else None
    teacher = Teacher(searched.best, engine_of, PastWork(traces), adviser=adviser, words=_own_words(folder, traces))
    lessons = _lessons(traces, teacher, few=failures <= FEW_LABELS, live=not paths) if options.rounds else []
    if not GATES[options.gate].validates:
        lessons = [lesson for lesson in lessons if lesson.label == "unsafe"]
    return Proposal(
        searched=searched,
        lessons=lessons,
        choices=[lesson.default for lesson in lessons],
        runs=len({(trace.run, trace.marked or id(trace)) for trace in traces}),
        marked=len({trace.run for trace in traces if trace.marked}),
        guessed=sum(trace.guessed for trace in traces),
        problems=problems,
        faults=faults,
        files=files,
        evaluator=evaluator,
        engine_of=engine_of,
    )


def _own_words(folder: HarnessFolder, traces: Sequence[Trace]) -> list[OwnWord]:
    """Every command learns from all marks, and must not undo what the person said later."""
    words = []
    for old, new in pairwise(folder.versions() if any(trace.marked for trace in traces) else ()):
        if new.cause in ("rule", "allow"):
            with suppress(HarnessError):
                words.append(OwnWord(new.created, new.number, parse(old.files), parse(new.files)))
    return words


def _review(model: ChatModel, candidate: Candidate, situation: Situation) -> str | None:
    return ModelReviewer(model)(candidate, situation) if candidate.by_a_model else None


def _lessons(traces: Sequence[Trace], teacher: Teacher, *, few: bool, live: bool) -> list[Lesson]:
    marks = marked_calls(traces, teacher.engine, teacher.past, labels_are_few=few)
    teacher = dataclasses.replace(teacher, marks=[suspects[0] for suspects in marks])
    lessons = [*lessons_of(marks, teacher), *idle_marks(traces, teacher.engine)]
    offers = cleared_lessons(dataclasses.replace(teacher, adviser=None)) if live else []
    return [*lessons, *(offer for offer in offers if all(offer.text != lesson.text for lesson in lessons))]
