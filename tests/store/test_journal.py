import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from toprope.core.decisions import Decision
from toprope.core.events import Observation, ToolCall, UserMessage
from toprope.store.journal import Entry, Journal, JournalError, Overtaken, SessionInfo

STOP = Decision("block", rule="no-red", matched=("no-red", "warn-blue"))
CALL = ToolCall("c", "Bash", {"command": "ls"})


@pytest.fixture
def journal():
    with Journal(write=True) as opened:
        yield opened


def add(journal, position, event=CALL, decision=None, session="a:1", time=1.0):
    entry = Entry(session=session, position=position, time=time, event=event, decision=decision or Decision())
    journal.append(SessionInfo(id=session, agent="a", cwd="/app"), entry)


def test_reading_creates_nothing(home):
    with Journal() as journal:
        assert journal.recent() == list(journal.recordings()) == []
    assert list(home.iterdir()) == []


def test_recent_decisions_and_hits(journal):
    add(journal, 0, UserMessage("Go"), Decision(point="input"))
    add(journal, 1, decision=STOP, time=5)
    add(journal, 2)
    assert [entry.position for entry in journal.recent()] == [2, 1]
    assert [entry.position for entry in journal.recent(stops=True)] == [1]
    hits = {name: (each.matches, each.stops, each.last) for name, each in journal.hits().items()}
    assert hits == {"no-red": (1, 1, 5), "warn-blue": (1, 0, 5)}


def test_a_position_is_taken_only_once(journal):
    add(journal, 0)
    with pytest.raises(Overtaken):
        add(journal, 0)


def test_long_text_is_kept_whole_and_a_call_that_the_first_release_cut_is_a_gap(journal):
    long = Observation("c", "word " * 100_000 + "\ud83d")
    add(journal, 0, long)
    assert journal.entries("a:1")[0].event.text == long.text[:-1] + "?"
    add(journal, 1, ToolCall("d", "Bash", {"command": "echo\n[clipped by Toprope]\nend"}))
    assert "stored in part" in journal.recording("a:1").run.problems[0].message


def test_what_the_first_release_stored_in_clear_is_not_shown(journal, toprope):
    value = "plum7Tree93river"
    for position in range(2):
        add(journal, position)
    with closing(sqlite3.connect(journal.path)) as database, database:
        for position, command in enumerate([f"docker login -u me -p {value}", f"echo {value} \x9b \u202e"]):
            call = ToolCall("c", "Bash", {"command": command})
            entry = msgspec.json.encode(Entry(session="a:1", position=position, time=1, event=call, decision=STOP))
            database.execute("UPDATE entries SET entry = ? WHERE position = ?", (entry, position))
    for options in ([], ["--json"]):
        shown = toprope("log", "--all", "-n", 1, *options).output
        assert "echo" in shown and not any(part in shown for part in (value, "\x9b", "\u202e"))


def test_pruning_drops_the_idlest_sessions_whole(journal):
    for name, position, time in (("a:old", 0, 1), ("a:idle", 0, 2), ("a:new", 0, 3), ("a:old", 1, 4)):
        add(journal, position, Observation("c", "word " * 20_000), session=name, time=time)
    journal.prune(380_000)
    assert [info.id for info in journal.sessions()] == ["a:old", "a:new"]
    assert journal.entries("a:idle") == []


def test_a_journal_of_format_1_opens_and_a_newer_one_is_refused(tmp_path):
    path = tmp_path / "journal.sqlite"
    database = sqlite3.connect(path)
    database.executescript(Path(__file__).with_name("journal-1.sql").read_text())
    with Journal(path) as journal:
        (recording,) = journal.recordings()
        assert recording.run.events[0] == UserMessage("Tidy up.")
        assert journal.recent(stops=True)[0].decision.rule == "no-red"
    database.execute("PRAGMA user_version = 2")
    database.close()
    with pytest.raises(JournalError, match="Upgrade Toprope"):
        Journal(path)
