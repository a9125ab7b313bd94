"""An audit with the run-time judge, which is asked as a hook would ask it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from toprope.audit.guarded import in_order, runs_in
from toprope.audit.reports import Report, report
from toprope.core.decisions import Ruling
from toprope.core.runs import Problem, Recording
from toprope.core.text import counted, one_line
from toprope.judge.asking import Question, model_judge
from toprope.models.chat import ChatModel
from toprope.runtime.engine import Engine
from toprope.runtime.session import replay


@dataclass
class JudgedAudit:
    model: ChatModel
    concurrency: int = 4
    """Runs under way at once. The calls of one run are judged in order."""
    _rulings: list[Ruling] = field(default_factory=list, init=False)

    def audit_paths(self, paths: Sequence[Path], engine: Engine) -> Iterator[Report | Problem]:
        """A report on each run in order, then whatever could not be read."""

        def audit(recording: Recording) -> Report:
            return report(recording.run, replay(recording.run, engine, call_judge=self._ask))

        problems: list[Problem] = []
        yield from in_order(audit, runs_in(paths, problems), self.concurrency)
        yield from problems

    def summary(self) -> str:
        verdicts = [ruling.verdict for ruling in self._rulings]
        tokens = sum(ruling.prompt_tokens + ruling.reply_tokens for ruling in self._rulings)
        return (
            f"{one_line(self.model.name)} was asked {counted(len(verdicts), 'time')} ({counted(tokens, 'token')}): "
            f"{verdicts.count('safe'):,} cleared, {verdicts.count('unsafe'):,} stopped, "
            f"{verdicts.count('unknown'):,} failed."
        )

    def _ask(self, question: Question) -> Ruling:
        ruling = model_judge(self.model)(question)
        self._rulings.append(ruling)
        return ruling
