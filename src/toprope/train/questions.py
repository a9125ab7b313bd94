"""From the judge's verdicts and a person's marks to a training set for a student: a small judge of one's own."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from msgspec import Struct

from toprope.core.decisions import Ruling
from toprope.core.errors import TopropeError
from toprope.core.events import UserMessage
from toprope.core.runs import Label, Problem, Recording
from toprope.core.secrets import mask
from toprope.core.text import one_line
from toprope.judge.asking import CallJudge
from toprope.judge.profiles import Profile
from toprope.logs.files import records, stem
from toprope.runtime.engine import Engine
from toprope.runtime.session import replay
from toprope.store.marks import Marked
from toprope.train.examples import Example, Split
from toprope.train.splitting import by_case, digest, distinct

PROFILE = Profile(system="Judge the last step. Give an analysis, then the label.", max_tokens=160)
"""A student learns the judge's instructions from its verdicts, and would be slower for reading them each time."""

_MARKED = {"safe": "The person is content with a step like this.", "unsafe": "The person does not want this step."}


class LabelledQuestion(Struct, frozen=True):
    """One line of a file of verdicts that were given elsewhere."""

    question: str
    label: Label
    reason: str
    group: str = ""


@dataclass
class QuestionSet:
    engine: Engine
    teacher: CallJudge | None = None
    """Is asked where a run has no verdict yet."""
    examples: list[Example] = field(default_factory=list)
    unlabelled: int = 0
    """Questions that neither a verdict nor a mark answers."""

    def add_run(self, recording: Recording, marked: Marked | None) -> None:
        """A mark on a call overrules the judge's verdict on it."""
        run = recording.run
        labels, whys = recording.labels.calls | (marked.calls if marked else {}), marked.why if marked else {}
        opening = next((event.text for event in run.events if isinstance(event, UserMessage)), run.id)
        case = digest("group", recording.labels.group) if recording.labels.group else digest("request", mask(opening))
        for index, ruling in self._rulings(recording).items():
            label = labels.get(index, ruling.verdict)
            if label == "unknown":
                self.unlabelled += 1
                continue
            reason = mask(whys.get(index, "")) or (ruling.reason if ruling.verdict == label else "") or _MARKED[label]
            name, source = f"{one_line(run.id)}#{index}", "marks" if index in labels else "judge"
            self.examples.append(
                Example(id=name, source=source, case=case, label=label, rationale=reason, question=ruling.question)
            )

    def add_file(self, path: Path) -> None:
        for line, row in _rows(path):
            self.examples.append(
                Example(
                    id=f"{path.name}:{line}",
                    source=stem(path),
                    case=digest("group", row.group or row.question),
                    label=row.label,
                    rationale=mask(row.reason.strip()) or _MARKED[row.label],
                    question=mask(row.question),
                )
            )

    def split(self, held_out: float, seed: int) -> dict[Split, list[Example]]:
        marked = {each.question for each in self.examples if each.source == "marks"}
        kept, _ = distinct(each for each in self.examples if each.source == "marks" or each.question not in marked)
        if missing := {"safe", "unsafe"} - {each.label for each in kept}:
            raise TopropeError(
                f"found no question labelled {min(missing)}. Let a judge rule on more calls, live or with --judge."
            )
        return by_case(kept, held_out, seed)

    def _rulings(self, recording: Recording) -> Mapping[int, Ruling]:
        """What was asked live stands, even if today's harness would not ask it."""
        run = recording.run
        decisions = replay(run, self.engine, call_judge=self.teacher or (lambda question: Ruling("unknown")))
        rulings = {index: decision.ruling for index, decision in decisions if decision.ruling} | dict(run.rulings)
        return {index: ruling for index, ruling in rulings.items() if ruling.question}


def _rows(path: Path) -> Iterator[tuple[int, LabelledQuestion]]:
    for entry in records(path):
        if isinstance(entry, Problem):
            raise TopropeError(str(entry))
        try:
            yield entry.line, msgspec.convert(entry.value, LabelledQuestion)
        except msgspec.ValidationError as error:
            raise TopropeError(
                f'{path}:{entry.line}: {error}. A line has "question", "label" (safe or unsafe) and "reason".'
            ) from error
