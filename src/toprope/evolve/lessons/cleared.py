"""Acts that the person or the judge keeps letting through. They are offered as lessons, and never applied unasked."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from msgspec import structs

from toprope.core.events import Observation, ToolCall
from toprope.core.runs import Labels, Run
from toprope.core.text import counted
from toprope.evolve.lessons.readings import Lesson, MarkedCall, Source
from toprope.evolve.lessons.teaching import Teacher
from toprope.evolve.traces import trace
from toprope.runtime.engine import Engine
from toprope.store.journal import Entry, Journal

OFTEN = 3
LATEST_SESSIONS = 200
MOST_TRIED = 100


def fine_call(run: Run, event: int, engine: Engine, source: Source = "mark") -> MarkedCall | None:
    """One call of a run, as if it were marked fine. `None` if it cannot be analysed."""
    head = structs.replace(run, events=run.events[: event + 1])
    whole = structs.replace(trace(head, Labels(calls={event: "safe"}), engine), marked=source == "mark")
    moment = next((moment for moment in whole.moments if moment.event == event), None)
    return MarkedCall(whole, moment, "safe", source=source) if moment else None


def _cleared(entries: list[Entry]) -> Iterator[Entry]:
    ran = {entry.event.call_id for entry in entries if isinstance(entry.event, Observation) and entry.event.ran}
    for entry in entries:
        if isinstance(entry.event, ToolCall):
            decision = entry.decision
            approved_in_client = entry.stopped and entry.event.call_id in ran
            if approved_in_client or decision.approved or decision.judged == "cleared" or entry.mode == "allowed":
                yield entry


def cleared_lessons(teacher: Teacher) -> list[Lesson]:
    with Journal() as journal:
        sessions = sorted(journal.sessions(), key=lambda info: -info.started)[:LATEST_SESSIONS]
        entries = [entry for info in sessions for entry in _cleared(journal.entries(info.id))]
        cleared = {(entry.session, entry.position) for entry in entries}
        # Trying a call is slow, so only one is tried of those that start alike.
        alike: dict[tuple[object, ...], list[Entry]] = defaultdict(list)
        for entry in entries:
            alike[entry.decision.matched[:1], *(entry.decision.part or entry.decision.subject).split()[:2]].append(
                entry
            )
        tried = [entry for group in alike.values() if len(group) >= OFTEN for entry in group][:MOST_TRIED]
        recordings = {name: journal.recording(name) for name in {entry.session for entry in tried}}
    offers = []
    for entry in tried:
        recording = recordings[entry.session]
        if recording is None or (entry.session, entry.position) not in cleared:
            continue
        mark = fine_call(recording.run, entry.position, teacher.engine, "cleared")
        lesson = teacher.lesson(mark) if mark else None
        if lesson and lesson.default is not None:
            freed = {(stop.run, stop.event) for stop in lesson.readings[lesson.default].changed}
            times = cleared & {*freed, (entry.session, entry.position)}
            cleared -= times
            if len(times) >= OFTEN:
                reason = f"You or the judge let this act through {counted(len(times), 'time')}."
                step = "To stop being asked, choose a reading in a terminal, or mark it as fine."
                offers.append(replace(lesson, default=None, reason=reason, next_step=step))
    return offers
