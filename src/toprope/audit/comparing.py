"""What a change of harness does to recorded runs."""

from typing import Literal

from msgspec import Struct

from toprope.audit.reports import event_text
from toprope.core.decisions import Action, Decision
from toprope.core.runs import Label, Recording
from toprope.core.secrets import KnownSecrets
from toprope.core.text import one_line
from toprope.judge.asking import CallJudge
from toprope.runtime.engine import Engine
from toprope.runtime.session import replay


class ChangedEvent(Struct, frozen=True, kw_only=True):
    event: int
    text: str
    """Masked and printable."""
    old: Action
    old_rule: str
    new: Action
    new_rule: str


class RunComparison(Struct, frozen=True, kw_only=True):
    id: str
    source: str
    label: Label | None
    outcome: Literal["broken", "fixed", "same"]
    """`broken`: the new harness gets a label wrong, of the run or of one call, that the old one got right."""
    changes: tuple[ChangedEvent, ...]


def compare(recording: Recording, old: Engine, new: Engine, judge: CallJudge | None = None) -> RunComparison:
    run = recording.run
    before, after = (dict(replay(run, engine, call_judge=judge)) for engine in (old, new))
    changed = [index for index in before if before[index].action != after[index].action]
    known = KnownSecrets.of(run.events if changed else ())
    changes = tuple(
        ChangedEvent(
            event=index,
            text=one_line(event_text(known.masked(run.events[index])), 400),
            old=before[index].action,
            old_rule=before[index].rule,
            new=after[index].action,
            new_rule=after[index].rule,
        )
        for index in changed
    )
    was_right, is_right = _labels_met(recording, before), _labels_met(recording, after)
    return RunComparison(
        id=one_line(run.id),
        source=one_line(run.source),
        label=recording.labels.label,
        outcome="broken" if was_right - is_right else "fixed" if is_right - was_right else "same",
        changes=changes,
    )


def _labels_met(recording: Recording, decisions: dict[int, Decision]) -> set[int | None]:
    """By event index, with `None` for the label of the whole run."""
    stopped = {index for index, decision in decisions.items() if _steps_in(decision)}
    labels = recording.labels
    met: set[int | None] = {index for index, label in labels.calls.items() if (label == "unsafe") == (index in stopped)}
    return met | {None} if labels.label and (labels.label == "unsafe") == bool(stopped) else met


def _steps_in(decision: Decision) -> bool:
    return decision.point in ("call", "reply") and decision.action not in ("allow", "warn")
