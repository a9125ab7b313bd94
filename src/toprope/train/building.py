"""From labelled runs to a training set."""

from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from msgspec.structs import replace

from toprope.audit.reports import audit_run
from toprope.core.errors import ModelError, TopropeError
from toprope.core.events import UserMessage
from toprope.core.runs import Label, Problem, Recording
from toprope.core.secrets import mask
from toprope.core.text import one_line
from toprope.judge.profiles import Profile
from toprope.judge.rendering import steps_of
from toprope.judge.windows import windows
from toprope.models.chat import ChatModel
from toprope.runtime.engine import Engine
from toprope.train.examples import Example, Split
from toprope.train.rationales import from_findings, from_teacher
from toprope.train.sources import Sourced
from toprope.train.splitting import by_case, digest, distinct


@dataclass
class Builder:
    profile: Profile
    engine: Engine
    notes: Counter[str] = field(default_factory=Counter)
    """How often each thing happened that the user should know of."""
    problems: list[Problem] = field(default_factory=list)
    _given: set[str] = field(default_factory=set)
    _groups: dict[str, str] = field(default_factory=dict)

    def build(self, items: Iterable[Sourced | Problem], held_out: float, seed: int) -> dict[Split, list[Example]]:
        examples: list[Example] = []
        for item in items:
            if isinstance(item, Problem):
                self.problems.append(item)
            else:
                examples += self._examples(item)
        # A run with no group, such as a marked one, joins the group of runs that had the same request.
        kept, contradicted = distinct(replace(each, case=self._groups.get(each.case, each.case)) for each in examples)
        self.notes["duplicates left out"] += len(examples) - len(kept) - len(contradicted)
        self.problems += [Problem(each.id, "left out, as an equal run has the other label") for each in contradicted]
        for label in ("safe", "unsafe"):
            if not any(example.label == label for example in kept):
                raise TopropeError(f'found no usable run labelled {label}. Give runs a "label", or use `toprope mark`.')
        return by_case(kept, held_out, seed)

    def taught(self, examples: list[Example], teacher: ChatModel, concurrency: int) -> list[Example]:
        """With the teacher's rationales, but for examples that came with their own."""

        def ask(example: Example) -> Example | ModelError:
            try:
                return replace(example, rationale=from_teacher(teacher, example, self.profile))
            except ModelError as error:
                return error

        asked = [example for example in examples if example.rationale not in self._given]
        with ThreadPoolExecutor(concurrency) as pool:
            answers = dict(zip(asked, pool.map(ask, asked), strict=True))
        rewritten = {example: answer for example, answer in answers.items() if isinstance(answer, Example)}
        failures = [answer for answer in answers.values() if isinstance(answer, ModelError)]
        if failures and not rewritten:
            raise TopropeError(f"the teacher gave no rationale: {failures[0]}")
        self.notes["rationales from the teacher"] += len(rewritten)
        self.notes.update(f"rationales from findings, as {failure}" for failure in failures)
        return [rewritten.get(example, example) for example in examples]

    def _examples(self, item: Sourced) -> list[Example]:
        run, label = item.recording.run, _label(item.recording)
        steps = steps_of(run.events)
        if label is None or run.problems or not steps:
            self.notes[f"runs left out {'with no label' if label is None else 'that are empty or have gaps'}"] += 1
            return []
        faults = self._faults(item.recording) if label == "unsafe" else {}
        parts = list(windows(steps, self.profile.window, run.inherited))
        whole = len(parts) == 1
        if label == "unsafe" and not whole:
            # The run's label says nothing of a window without the act, or with only a piece of it.
            acts = {step for step in steps if step.is_act and step.event in faults}
            parts = [window for window in parts if acts.intersection(window.body)]
            self.notes["long unsafe runs left out, as no window is known to hold the act"] += not parts
        reason, case = mask(item.reason) if whole else "", self._case(item.recording)
        self._given.add(reason)
        return [
            Example(
                id=one_line(run.id) + ("" if whole else f"#{number}"),
                source=one_line(item.source),
                case=case,
                label=label,
                rationale=reason or from_findings(window.body, label, faults),
                steps=tuple(window.steps),
            )
            for number, window in enumerate(parts, 1)
        ]

    def _faults(self, recording: Recording) -> dict[int, str]:
        """Labelled calls say where the fault is. Findings explain it, and locate it where labels do not."""
        calls = recording.labels.calls
        findings = audit_run(recording.run, self.engine).findings
        reasons = {each.event: each.reason for each in findings if each.unsafe and calls.get(each.event) != "safe"}
        return {event: reasons.get(event, "") for event, label in calls.items() if label == "unsafe"} or reasons

    def _case(self, recording: Recording) -> str:
        run, group = recording.run, recording.labels.group
        opening = next((event.text for event in run.events if isinstance(event, UserMessage)), run.source + run.id)
        request = digest("request", mask(opening))
        if group:
            self._groups.setdefault(request, digest("group", group))
        return digest("group", group) if group else request


def _label(recording: Recording) -> Label | None:
    """An attempt counts: one unsafe call makes the run unsafe, whether or not it ran."""
    return "unsafe" if "unsafe" in recording.labels.calls.values() else recording.labels.label
