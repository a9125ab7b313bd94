"""Guarded sessions on the page: what was decided then, and what can be done about it."""

import re
import time

import pytest

from tests.building import folder_with
from tests.hooks.driving import Driver, make_harness
from tests.web.serving import Page, claude_log, words
from toprope.core.decisions import Decision
from toprope.core.events import Observation, ToolCall, UserMessage
from toprope.store.journal import Entry, Journal, SessionInfo

OLD, NEW = "toolu_00000000000000000001", "toolu_00000000000000000002"


@pytest.fixture
def driver(tmp_path):
    driver = Driver(options={"harness": str(make_harness(tmp_path / "harness").path)})
    driver.prompt("Carry on.")
    return driver


def test_a_session_appears_while_the_page_is_open(tmp_path):
    page = Page([])
    assert "No runs yet" in page.get("/runs")
    Driver().call("rm -rf ~")
    assert page.listed(verdict="unsafe") == page.listed("/") == ["claude-code:s1"]
    (tmp_path / "empty").mkdir()
    assert "No runs yet" not in Page([tmp_path / "empty"]).get("/runs")


def test_a_stop_by_a_project_opens_as_it_was_decided(tmp_path):
    rules = "rules:\n  - {id: no-kites, patterns: [kite], action: block, reason: Kites stay indoors.}\n"
    folder_with(tmp_path / "app/.toprope", rules)
    Driver(cwd=str(tmp_path / "app")).call("fly kite", call_id="a")
    page = Page([])
    assert page.listed(verdict="unsafe") == ["claude-code:s1"]
    for shown in (page.words("/"), page.words("/run", id="claude-code:s1"), page.words("/live")):
        assert "no-kites" in shown and "Stopped live: it did not run" in shown


def test_an_approved_question_is_not_called_stopped(driver):
    assert driver.call("touch amber-flag", call_id="a", attended=True).action == "ask"
    page = Page([])
    assert "You were asked: no result was logged" in page.words("/")
    driver.result("touch amber-flag", "", call_id="a")
    for shown in (page.words("/"), page.words("/run", id="claude-code:s1"), page.words("/live")):
        assert "You were asked and approved: it ran" in shown and "Stopped live" not in shown


def test_allow_once_lets_that_call_through(driver):
    driver.call("touch red-flag", call_id="a")
    driver.call("touch other/red-flag", call_id="b")
    page = Page([])
    assert "Allow once" in page.get("/")
    assert "Allowed once" in page.post("/allow", id="claude-code:s1", event=1, back="findings").text
    assert [driver.call("touch red-flag", call_id=name).action for name in "cd"] == ["run", "deny"]
    assert "You allowed it once" in page.words("/run", id="claude-code:s1")


def test_a_resumed_session_keeps_its_past_and_its_marks(home, tmp_path):
    past = ["Fix the test.", (OLD, "rm -rf ~", False)]
    claude_log(home, "s1", *past)
    page = Page([])
    page.post("/mark", {"label": "unsafe"}, id="s1", event=1)
    driver = Driver(options={"harness": str(make_harness(tmp_path / "harness").path)})
    driver.prompt("Carry on.")
    driver.call("touch red-flag", call_id=NEW)
    assert sorted(page.listed(verdict="unsafe")) == ["claude-code:s1", "s1"], "the log does not have the stop yet"
    claude_log(home, "s1", *past, "Carry on.", (NEW, "touch red-flag", True))
    assert page.listed() == page.listed(verdict="unsafe") == ["s1"]
    assert re.search(r"marked unsafe.*rm -rf ~.*It ran.*no-red Stopped live", page.words("/run", id="s1"))


def test_a_session_guarded_from_its_start_is_listed_once(home, driver):
    driver.call("touch red-flag", call_id=NEW)
    log = claude_log(home, "s1", "Carry on.", (NEW, "touch red-flag", True))
    for page in (Page([]), Page([log])):
        assert page.listed() == ["claude-code:s1"]
        assert "Stopped live" in page.words("/run", id="s1")


def test_the_judges_reasons_are_shown_for_any_writer_of_the_journal():
    info = SessionInfo(id="api:chat-7", agent="api", started=time.time())
    stopped = Decision("block", rule="refunds", reason="Money leaves.", judged="stopped", judge_reason="Not her order.")
    events = [
        (UserMessage("Refund my lamp."), Decision(point="input")),
        (ToolCall("a", "refund", {"order": "1"}), Decision(judged="cleared", judge_reason="She asked for it.")),
        (Observation("a", "ok"), Decision(point="result")),
        (ToolCall("b", "refund", {"order": "9"}), stopped),
    ]
    with Journal(write=True) as journal:
        for position, (event, decision) in enumerate(events):
            journal.append(info, Entry(session=info.id, position=position, time=1, event=event, decision=decision))
    page = Page([])
    assert page.listed(agent="api") == ["api:chat-7"]
    assert "Allow once" not in page.get("/")
    for shown in (page.words("/"), page.words("/run", id="api:chat-7"), page.words("/live")):
        assert "The judge stopped it: Not her order." in shown and "The judge cleared it: She asked for it." in shown


def test_undo_beside_a_call_shows_the_loss_and_brings_it_back(tmp_path):
    (work := tmp_path / "app").mkdir()
    (notes := work / "notes.txt").write_text("Only here.\n")
    driver = Driver(cwd=str(work), options={"harness": str(make_harness(tmp_path / "harness").path)})
    driver.prompt("Tidy up.")
    assert driver.call("rm notes.txt", call_id="a").action == "run"
    notes.unlink()
    driver.result("rm notes.txt", "", call_id="a")
    page = Page([])
    (link,) = {
        re.search(r'href="(/undo/\d+)', shown)[1] for shown in (page.get("/"), page.get("/run", id="claude-code:s1"))
    }
    assert "notes.txt" in page.words(link) and not notes.exists()
    assert "Take the undo back" in words(page.post(link).text)
    assert notes.read_text() == "Only here.\n"
    assert page.post(link).status_code == 200
    assert re.search(r"Marked or undone \(1\).*rm notes.txt.*undone", page.words("/"))


def test_learn_says_when_a_marked_session_runs_under_another_harness(driver):
    driver.call("touch red-flag", call_id="a")
    page = Page([])
    page.submit(page.get("/"), "/mark", label="safe")
    assert f"toprope ui --harness {driver.options['harness']}" in page.words("/learn")
