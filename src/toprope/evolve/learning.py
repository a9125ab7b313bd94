"""Learning from recorded runs, from paths to a harness that is ready to be accepted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from toprope.audit.guarded import GuardedAudit
from toprope.core.errors import TopropeError
from toprope.core.runs import Problem
from toprope.evolve.effect import ReplayEffect, effect_of
from toprope.evolve.evaluators.replay import ReplayEvaluator
from toprope.evolve.gathering import gather
from toprope.evolve.ledger import Round
from toprope.evolve.loop import Options, Result, evolve
from toprope.evolve.proposers.search.proposer import SearchProposer
from toprope.evolve.protocols import Rival
from toprope.harness import shadow
from toprope.harness.folder import HarnessFolder
from toprope.harness.history import Version
from toprope.harness.writing import diff, rewrite
from toprope.runtime.engine import Engine
from toprope.runtime.loading import load_checked


@dataclass(frozen=True)
class Lesson:
    result: Result
    diff: str
    effect: ReplayEffect
    runs: int
    marked: int
    guessed: int
    problems: list[Problem]

    @property
    def rivals(self) -> dict[str, tuple[Rival, ...]]:
        """For each thinly supported record, by id: the other rules that fit its evidence."""
        kept = {record.id for record in self.result.best.records}
        candidates = [attempt.candidate for attempt in self.result.accepted if attempt.candidate.rivals]
        return {e.record.id: c.rivals for c in candidates for e in c.edits if e.record and e.record.id in kept}

    def accept(self, folder: HarnessFolder) -> Version | None:
        """`None` if nothing was learned."""
        return self.result.save(folder, "learn")

    def shadow(self, folder: HarnessFolder) -> None:
        result = self.result
        summary, evidence, number = result.summary, result.evidence, result.ledger.number
        shadow.stage(folder, result.best, base=result.start, summary=summary, evidence=evidence, ledger=number)


def learn(
    paths: Sequence[Path],
    folder: HarnessFolder,
    options: Options | None = None,
    *,
    record: bool = False,
    marks: bool = True,
    jobs: int | None = None,
    guard: GuardedAudit | None = None,
    on_round: Callable[[Round], None] | None = None,
) -> Lesson:
    """The folder's harness is left as it is. With `record`, a ledger is kept there and a killed run resumes.

    A `guard` labels the runs that have no label.
    """
    options, start, files = options or Options(), load_checked(folder), folder.read()
    engine = Engine(start, protected=[str(folder.path.resolve())])
    traces, problems = gather(paths, engine, marks=marks, jobs=jobs, guard=guard)
    if not traces or (paths and problems and all(trace.marked for trace in traces)):
        cause = f" {problems[0]}" if problems else " Name a file or folder of logs."
        raise TopropeError(f"no runs found in {', '.join(map(str, paths)) or 'the usual places'}.{cause}")
    evaluator = ReplayEvaluator(traces, start, options.seed)
    ledger_folder = folder if record else None
    result = evolve(start, evaluator, SearchProposer(), options=options, folder=ledger_folder, on_round=on_round)
    changes = diff(files, rewrite(files, result.best))
    marked, guessed = sum(trace.marked for trace in traces), sum(trace.guessed for trace in traces)
    return Lesson(result, changes, effect_of(result), len(traces), marked, guessed, problems)
