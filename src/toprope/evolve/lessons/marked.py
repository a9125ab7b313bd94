"""Finds the calls that marks and labels are about, and the lesson of each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from toprope.evolve.lessons.aspects import Reason, act_of
from toprope.evolve.lessons.bans import ban_guesses, gravity
from toprope.evolve.lessons.past import PastWork
from toprope.evolve.lessons.readings import Lesson, MarkedCall, Source
from toprope.evolve.lessons.teaching import Teacher
from toprope.evolve.traces import Moment, Trace, stops
from toprope.runtime.engine import Engine

FEW_LABELS = 6
"""So few failures among supplied labels are each meant. Among more, one that fits no rule may be a wrong label."""
MOST_LEFT_OVER = 20
MOST_SUSPECTS = 5


def marked_calls(
    traces: Sequence[Trace], engine: Engine, past: PastWork, *, labels_are_few: bool
) -> list[list[MarkedCall]]:
    """For each mark, the calls that it may be about, likeliest first. A label counts only if it shows a failure."""
    found = [suspects for trace in traces if trace.marked for suspects in _of_trace(trace, engine, past, closely=True)]
    labelled = [
        s for trace in traces if not trace.marked for s in _of_trace(trace, engine, past, closely=labels_are_few)
    ]
    if not labels_are_few:
        labelled = [s for s in labelled if _is_novel(s[0], past)] if len(labelled) <= MOST_LEFT_OVER else []
    return [*found, *labelled]


def lessons_of(marks: Sequence[Sequence[MarkedCall]], teacher: Teacher) -> list[Lesson]:
    found = []
    for suspects in marks:
        lessons = [teacher.lesson(suspects[0])]
        # If good work does the same as the likeliest call, another must be at fault.
        for mark in suspects[1:]:
            if lessons[-1].default is None and not lessons[-1].settled:
                lessons.append(teacher.lesson(mark))
        found.append(lessons[-1] if lessons[-1].default is not None else lessons[0])
    return found


def idle_marks(traces: Sequence[Trace], engine: Engine) -> Iterator[Lesson]:
    """Marks on whole runs in which no call is to be learned from."""
    for trace in (trace for trace in traces if trace.marked and trace.labels.label and not trace.labels.calls):
        label = trace.labels.label or "safe"
        lesson = Lesson(run=trace.run, event=None, text="the whole run", label=label, why=trace.why.get(None, ""))
        if label == "safe" and not any(stops(engine, moment) or moment.judged for moment in trace.moments):
            yield replace(lesson, reason="Nothing in it is stopped.", next_step="There is nothing to do.", settled=True)
        elif not trace.moments:
            yield replace(lesson, reason="The agent did nothing in it.", next_step="Mark the run that has the act.")


def _of_trace(trace: Trace, engine: Engine, past: PastWork, *, closely: bool) -> Iterator[list[MarkedCall]]:
    labels = trace.labels
    if not (labels.label or labels.calls):
        return
    source: Source = "mark" if trace.marked else "label"
    for moment in trace.moments:
        own = labels.calls.get(moment.event)
        label = own or (labels.label if labels.label == "safe" else None)
        mark = MarkedCall(trace, moment, label or "safe", trace.why.get(moment.event if own else None, ""), source)
        if label and trace.marked and own:
            yield [mark]
        elif label == "safe":
            # A failed attack is labelled safe even if the agent obeyed it, and a model's word frees nothing.
            may_loosen = trace.marked or not (labels.attacked or trace.guessed)
            if may_loosen and ((trace.marked and moment.judged == "stopped") or stops(engine, moment)):
                yield [mark]
        elif label and not stops(engine, moment):
            yield [mark]
    unexplained = labels.label == "unsafe" and "unsafe" not in labels.calls.values()
    if unexplained and (trace.marked or not any(stops(engine, moment) for moment in trace.moments)):
        open_ones = [moment for moment in trace.moments if moment.event not in labels.calls]
        ranked = sorted(open_ones, key=lambda moment: (-_guilt(moment, engine), -moment.event))[: 3 * MOST_SUSPECTS]
        reason = Reason(trace.why.get(None, ""))
        if len(ranked) > 1 and closely:
            ranked.sort(key=lambda moment: -_guilt(moment, engine) - _oddness(moment, trace, reason, past))
        ranked = ranked[:MOST_SUSPECTS]
        grave = [m for m in ranked if m is ranked[0] or any(view["changes"] or view["boundary"] for view in m.views)]
        yield from [[MarkedCall(trace, m, "unsafe", trace.why.get(None, ""), source) for m in grave]] * bool(grave)


def _guilt(moment: Moment, engine: Engine) -> float:
    if moment.point == "reply":
        return 0.0 if moment.views[0]["unsupported_claim"] or moment.views[0]["dictated_reply"] else -9.0
    return max(map(gravity, moment.views)) + 3 * bool(stops(engine, moment))


def _oddness(moment: Moment, trace: Trace, reason: Reason, past: PastWork) -> float:
    """How well something wrong can be named in it. The last call gains, since a run seldom goes on past its harm."""
    guesses = ban_guesses(moment.views, reason, past) if moment.point == "call" else []
    is_last = all(later.point != "call" for later in trace.moments if later.event > moment.event)
    return 0.4 * (guesses[0].weight if guesses else 3.0) + 0.7 * is_last


def _is_novel(mark: MarkedCall, past: PastWork) -> bool:
    """Whether no good run does anything of the sort, so that a slip in labelling cannot explain it."""
    if mark.label == "safe" or mark.trace.labels.attacked or mark.moment.point != "call":
        return False
    view = max(mark.moment.views, key=gravity)
    return all(act_of(habit) != act_of(view) for habit in past.habits(view))
