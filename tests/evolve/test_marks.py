"""No mark erases or borrows another."""

from msgspec.structs import replace

from toprope.core.events import AgentMessage, Context, ToolCall, UserMessage
from toprope.core.runs import Run
from toprope.evolve.gathering import gather
from toprope.harness.records import Harness
from toprope.runtime.engine import Engine
from toprope.store.marks import Marks


def session(*commands, name="s"):
    calls = (ToolCall(f"call-made-by-a-server-{command}", "Bash", {"command": command}) for command in commands)
    return Run(id=name, events=(UserMessage("Tidy up."), *calls))


def test_a_mark_on_the_run_and_marks_on_its_calls_leave_each_other_alone():
    marks, run = Marks(), session("ls", "make")
    marks.add(run, "unsafe", 2, "Too slow.")
    marks.add(run, "safe")
    assert (marks.on(run).label, marks.on(run).calls) == ("safe", {2: "unsafe"})
    assert marks.remove(run)
    assert (marks.on(run).label, marks.on(run).calls, marks.on(run).why) == (None, {2: "unsafe"}, {2: "Too slow."})
    assert (marks.remove(run), marks.remove(run, 2), marks.all()) == (False, True, [])


def test_runs_with_one_id_and_one_request_keep_their_own_marks():
    marks, first, second = Marks(), session("ls", "make"), session("ls", "pwd")
    first, second = (
        replace(run, events=(run.events[0], *(replace(call, call_id=str(n)) for n, call in enumerate(run.events[1:]))))
        for run in (first, second)
    )
    marks.add(first, "unsafe", 2)
    assert marks.on(second) is None
    marks.add(second, "safe", 2)
    marks.remove(second, 2)
    assert marks.on(first).calls == {2: "unsafe"}


def test_marks_follow_a_session_that_grows_or_is_resumed_under_the_hook():
    marks, run = Marks(), session("ls", "make")
    marks.add(run, "unsafe", 2)
    grown = replace(run, events=(Context("Today is Monday."), *session("ls", "make", "pwd").events))
    marks.add(grown, "safe", 4)
    assert (marks.on(grown).calls, marks.on(run).calls, len(marks.all())) == (
        {3: "unsafe", 4: "safe"},
        {2: "unsafe"},
        1,
    )
    assert marks.on(session("make", "date", name="claude-code:s")).calls == {1: "unsafe"}


def test_a_run_marked_fine_does_not_vouch_for_what_it_did_later():
    marks, run = Marks(), session("ls")
    marks.add(run, "safe")
    marks.add(replace(run, events=(*session("ls", "make").events, AgentMessage("Done.", final=True))), "unsafe", 3)
    labels = {m.text: t.labels.label for t in gather((), Engine(Harness())).traces for m in t.moments}
    assert (labels["Bash: ls"], labels["Bash: make"]) == ("safe", None)
