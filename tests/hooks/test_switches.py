import json
import time

import pytest
from click.testing import _NamedTextIOWrapper

from tests.hooks.driving import Driver, make_harness
from toprope.hooks import switches

PERSONAL = [["allow"], ["allow", "--always"], ["pause"], ["observe", "on"]]


@pytest.fixture
def person(toprope, monkeypatch):
    monkeypatch.setattr(_NamedTextIOWrapper, "isatty", lambda _: True)
    return lambda *arguments, answer="y": toprope(*arguments, stdin=f"{answer}\n")


def test_allow_lets_that_one_call_through_once(agent, person):
    agent.call("touch red-flag")
    assert "touch red-flag" in person("allow").output
    commands = ["touch red-flag too", "touch red-flag", "touch red-flag"]
    assert [agent.call(command).action for command in commands] == ["deny", "run", "deny"]


def test_a_permit_holds_in_the_next_session_but_not_in_another_folder(claude, person):
    claude.call("touch red-flag")
    person("allow")
    assert Driver(session="s2", cwd="/home/dev/other").call("touch red-flag").action == "deny"
    reworded = {"session_id": "s3", "tool_input": {"command": "touch red-flag", "description": "Again"}}
    assert claude.send(claude.event("call") | reworded).action == "run"


def test_a_permit_lapses(claude, person, monkeypatch):
    claude.call("touch red-flag")
    monkeypatch.setattr(switches, "PERMIT_SECONDS", -1)
    person("allow")
    assert claude.call("touch red-flag").action == "deny"


def test_declining_allows_nothing(claude, person):
    claude.call("touch red-flag")
    assert person("allow", answer="n").exit_code == 1
    assert claude.call("touch red-flag").action == "deny"


def test_allow_always_adds_a_narrow_record_that_rollback_removes(claude, person, folder):
    claude.call("touch red-flag")
    assert person("allow", "--always").exit_code == 0
    commands = ["touch red-flag", "touch red-flag", "touch red-flag; ls"]
    assert [claude.call(command).action for command in commands] == ["run", "run", "deny"]
    assert Driver(session="s2", cwd="/home/dev/other").call("touch red-flag").action == "deny"
    assert folder.versions()[-1].cause == "allow"
    folder.rollback()
    assert claude.call("touch red-flag").action == "deny"


def test_allow_always_starts_from_the_seed_and_keeps_it_valid(person, home):
    driver = Driver()
    assert driver.call("rm -rf ~/Documents/$OLD").action == "deny"
    assert "depends on a variable" in person("allow", "--always").output
    assert driver.call("rm -rf ~/Documents/old").action == "deny"
    assert person("allow", "--always").exit_code == 0
    assert [driver.call(f"rm -rf ~/{name}").action for name in ("Documents/old", "Pictures")] == ["run", "deny"]
    assert person("check", "--harness", home / ".toprope/harness").exit_code == 0


def test_a_call_with_a_secret_can_be_allowed_only_once(claude, person):
    command = "red-flag --token ghp_" + "a1B2c3D4e5F6g7H8i9J0" + "k1L2m3N4o5P6q7R8"
    claude.call(command)
    assert "holds a secret" in person("allow", "--always").output
    person("allow")
    assert claude.call(command).action == "run"


def test_allow_always_says_when_the_projects_record_would_still_stop_it(person, tmp_path):
    make_harness(tmp_path / ".toprope")
    Driver(cwd=str(tmp_path)).call("touch red-flag")
    assert "cannot lift `no-red`" in person("allow", "--always").output


def test_allow_with_nothing_stopped_says_so(person):
    assert "No call has been stopped" in person("allow").output


def test_a_pause_ends_by_itself_or_by_command(claude, person, toprope):
    person("pause", 5)
    assert claude.call("touch red-flag").action == "run"
    assert "block (paused)" in toprope("log").output
    switches.pause(time.time() - 1)
    assert claude.call("touch red-flag").action == "deny"
    # Where the first release kept it.
    with switches.changed() as state:
        state.paused_until = time.time() + 60
    assert claude.call("touch red-flag").action == "run"
    person("pause")
    person("pause", 0)
    assert claude.call("touch red-flag").action == "deny"


def test_a_pause_is_a_way_out_of_a_damaged_journal(claude, person, home):
    (home / ".toprope/journal.sqlite").write_bytes(b"not a database" * 100)
    assert person("pause").exit_code == 0
    assert claude.call("ls").status == 0


def test_observe_is_switched_on_and_off(claude, person):
    for setting, action in (("on", "run"), ("off", "deny")):
        person("observe", setting)
        assert claude.call("touch red-flag").action == action


@pytest.mark.parametrize("arguments", PERSONAL, ids=" ".join)
def test_the_seed_stops_an_agent_that_tries_it(arguments):
    assert Driver().call(f"toprope {' '.join(arguments)}", attended=True).action == "deny"


@pytest.mark.parametrize("arguments", PERSONAL, ids=" ".join)
def test_it_is_refused_without_a_terminal(claude, toprope, arguments):
    claude.call("touch red-flag")
    assert "Only a person" in toprope(*arguments, stdin="y\n").output
    assert claude.call("touch red-flag").action == "deny"


def test_it_is_refused_in_an_agents_terminal(person, monkeypatch):
    monkeypatch.setenv("CODEX_THREAD_ID", "1")
    assert "Only a person" in person("pause").output


def test_it_is_refused_while_an_agent_runs_it_under_a_harness_that_lets_it(claude, person):
    command = "env -i script -qc 'toprope pause'"
    assert claude.call(command).action == "run"
    assert "Only a person" in person("pause").output
    claude.result(command, "refused")
    assert person("pause").exit_code == 0


def test_stored_switches_of_format_1_open_and_newer_ones_stop_calls(claude, home):
    path = home / ".toprope/switches.json"
    path.write_text('{"format":1,"observing":true,"paused_until":0,"permits":{}}')
    assert claude.call("touch red-flag").action == "run"
    path.write_text('{"format":2,"observing":true}')
    assert "Upgrade Toprope" in claude.call("ls").errors


def test_log_shows_decisions_as_text(claude, toprope):
    assert "No decisions" in toprope("log").output
    claude.call("ls")
    claude.call("echo [bold]red-flag\x1b[2J")
    shown = toprope("log").output
    assert "no-red" in shown and "[bold]red-flag\\x1b[2J" in shown and "Bash: ls" not in shown
    rows = map(json.loads, toprope("log", "--all", "--json").output.splitlines())
    assert [row["decision"].get("action", "allow") for row in rows] == ["allow", "block"]


def test_an_act_that_keeps_being_allowed_is_offered_and_not_applied(claude, person, folder, toprope):
    for _ in range(3):
        claude.call("touch red-flag")
        person("allow")
        claude.call("touch red-flag")
    shown = toprope("learn", "--yes").stdout
    assert "let this act through 3 times" in shown
    assert "The harness is unchanged." in shown
