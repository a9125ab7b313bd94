"""What a live session waits for: each decision, and in the mean the hook, snapshots and the judge.

`benchmarks.speed` runs this.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import accumulate
from statistics import quantiles

from benchmarks import hook, judge, undo
from benchmarks.judge_cases import JudgeCase, digest
from benchmarks.measuring import Row, duration, processor_time
from toprope.core.events import Event, Observation, ToolCall, UserMessage
from toprope.core.runs import Run
from toprope.hooks.undo_risk import risk_of
from toprope.runtime.engine import Engine
from toprope.runtime.session import Session

JUDGE_SECONDS = 3
REPOSITORY_FILES = 5000
HOOKED_CALLS = 500
"""Whole sessions go through the installed hook, in a seeded order, until there are this many calls."""


def first_calls(runs: list[Run], calls: int) -> list[Run]:
    totals = accumulate(each.tool_calls for each in runs)
    return runs[: next(count for count, total in enumerate(totals, 1) if total >= calls)]


def _live(run: Run, engine: Engine) -> Session:
    """As under the hook, on a disk that can tell nothing."""
    return Session.of(run, engine, probe=lambda question, path: None)


def _seconds(session: Session, event: Event) -> float:
    start = time.thread_time()
    session.feed(event)
    return time.thread_time() - start


def _percentiles(what: str, times: list[float], target: str) -> Row:
    marks = quantiles(times, n=100)
    return Row(f"{what}, p99 of {len(times):,}", duration(marks[98]), f"median: {duration(marks[49])}", "", target)


def dense_rows(runs: list[Run], engine: Engine) -> Iterable[Row]:
    """The same commands after histories of different lengths."""
    measured = [event for each in first_calls(runs[::-1], 1000) for event in each.events]
    for steps in (10, 2000):
        session, done = _live(runs[0], engine), 0
        for event in (event for each in runs for event in each.events):
            if (done := done + isinstance(event, ToolCall)) > steps:
                break
            session.feed(event)
        timed = [(event, _seconds(session, event)) for event in measured]
        times = [seconds for event, seconds in timed if isinstance(event, ToolCall)]
        yield _percentiles(f"Deciding a shell-dense call after {steps:,} others", times, "1 ms")


class RealSessions:
    """One replay of them all, for the time of each decision and the number of snapshots."""

    def __init__(self, cases: list[JudgeCase], engine: Engine) -> None:
        self._cases, self._engine = cases, engine
        self._times: dict[type, list[float]] = defaultdict(list)
        self._counts = Counter[str]()
        for run in (case.run for case in cases):
            session = _live(run, engine)
            for event in run.events[: run.inherited]:
                session.absorb(event)
            for event in run.events[run.inherited :]:
                self._times[type(event)].append(_seconds(session, event))
                if isinstance(event, ToolCall) and session.last_call:
                    risk = risk_of(session.last_call.effects, run.cwd)
                    self._counts["whole" if risk.folders else "named" if risk else "none"] += 1

    def decision_rows(self) -> list[Row]:
        kinds = ((ToolCall, "call", "1 ms"), (Observation, "result", ""), (UserMessage, "prompt", ""))
        return [_percentiles(f"Deciding a real {name}", self._times[kind], target) for kind, name, target in kinds]

    def wait_rows(self) -> list[Row]:
        calls, turns = len(self._times[ToolCall]), len(self._times[UserMessage])
        sample = first_calls(sorted((case.run for case in self._cases), key=lambda run: digest(run.id)), HOOKED_CALLS)
        hooks = hook.mean_cost(sample)
        hooked = f"{sum(run.tool_calls for run in sample)} calls in {len(sample)} sessions"

        cost, whole, named = (
            undo.costs(REPOSITORY_FILES, 9, processor_time),
            self._counts["whole"],
            self._counts["named"],
        )
        program = cost.before_program + cost.after_program
        snapshots = (whole * program + named * cost.editing + turns * cost.at_turn) / calls
        kinds = ((whole, "programs", program), (named, "edits", cost.editing), (turns, "turns", cost.at_turn))
        taken = ", ".join(f"{count:,} {name} at {duration(seconds)}" for count, name, seconds in kinds)

        verdicts = judge.Verdicts("model-written")
        asked = sum(len(judge.play(case, self._engine, verdicts).asked) for case in self._cases)
        judging = JUDGE_SECONDS * asked / calls
        questions = f"{asked} questions in {calls:,} calls ({asked / calls:.1%})"
        return [
            Row("The mean wait added to a real call", duration(hooks + snapshots + judging), "", "", "100 ms"),
            Row("Of that, the hook", duration(hooks), hooked, "", ""),
            Row(f"Of that, snapshots in {REPOSITORY_FILES:,} files", duration(snapshots), taken, "", ""),
            Row(f"Of that, a judge that takes {JUDGE_SECONDS} s", duration(judging), questions, "", ""),
        ]
