"""The thin client and the resident process, as real processes."""

import json
import os
import random
import shutil
import signal
import socket
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.hooks.driving import AGENTS, Answer, ProcessDriver, make_harness, resident_id, signal_resident
from toprope.core.events import ToolCall
from toprope.hooks import client, resident
from toprope.store.journal import Journal


def eventually(condition):
    give_up_at = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < give_up_at
        time.sleep(0.02)


def copy_package(folder):
    return shutil.copytree(os.path.dirname(os.path.dirname(client.SCRIPT)), folder / "toprope")


def impatient(**limits):
    settings = "".join(f"client.{name} = {value}; " for name, value in limits.items())
    code = f"import sys; from toprope.hooks import client; {settings}sys.exit(client.main(sys.argv[1:]))"
    return sys.executable, "-c", code


def journalled():
    with Journal() as journal:
        entries = journal.entries("claude-code:s1")
    assert [entry.position for entry in entries] == list(range(len(entries)))
    return [entry.event.arguments["command"] for entry in entries if isinstance(entry.event, ToolCall)]


def test_the_command_works_in_a_very_long_home_and_its_process_ends_with_it(tmp_path, monkeypatch):
    home = tmp_path / ("long" * 50)
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.chdir(tmp_path)
    make_harness(tmp_path / "relative")
    driver = ProcessDriver(options={"harness": "relative"})
    driver.start = (sys.executable, "-m", "toprope", "hook")
    assert [driver.call(command).action for command in ("ls", "touch red-flag")] == ["run", "deny"]
    for path in (home / ".toprope", home / ".toprope/run" / client.SOCKET, home / ".toprope/journal.sqlite"):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0
    (home / ".toprope").rename(tmp_path / ".toprope")
    eventually(lambda: not resident_id(tmp_path))


def test_a_warm_hook_imports_next_to_nothing(process):
    process.call("ls")
    process.start = (sys.executable, "-X", "importtime", *process.start[1:])
    imported = {line.split("|")[-1].strip() for line in process.call("ls").errors.splitlines()}
    assert "_socket" in imported and not imported & {"json", "re", "enum", "typing", "site", "msgspec"}


def test_32_hooks_at_once_from_a_cold_start_are_all_judged_and_kept(process):
    commands = [f"touch {'red' if number % 2 else 'green'}-flag {number}" for number in range(32)]
    with ThreadPoolExecutor(32) as pool:
        answers = list(pool.map(process.call, commands))
    assert [(answer.status, answer.action) for answer in answers] == [(0, "run"), (0, "deny")] * 16
    assert sorted(journalled()) == sorted(commands)


def test_hooks_with_no_resident_process_decide_for_themselves(process, home):
    (home / ".toprope/run").touch()
    commands = [f"touch red-flag {number}" for number in range(3)]
    with ThreadPoolExecutor(3) as pool:
        assert all("not raised" in answer.output for answer in pool.map(process.call, commands))
    assert set(journalled()) == set(commands)


def test_killing_the_resident_process_at_random_loses_no_decision(process, home):
    chance, sent = random.Random(1), []
    with ThreadPoolExecutor(4) as pool:
        for round_ in range(4):
            process.call("ls")
            commands = [f"touch red-flag {round_} {number}" for number in range(4)]
            answers = pool.map(process.call, commands)
            time.sleep(chance.uniform(0, 0.06))
            signal_resident(home)
            assert all(answer.status == 0 and "not raised" in answer.output for answer in answers)
            sent += commands
    assert set(sent) <= set(journalled())


def test_a_frozen_resident_process_is_passed_by_and_decides_nothing_when_it_wakes(process, home):
    process.call("ls")
    eventually(lambda: signal_resident(home, signal.SIGSTOP))
    process.start = impatient(PATIENCE=0.2)
    assert "not raised" in process.call("touch red-flag").output
    signal_resident(home, signal.SIGCONT)
    ProcessDriver().call("pwd")
    assert journalled() == ["ls", "touch red-flag", "pwd"]


def test_an_upgrade_replaces_the_resident_process(process, home, tmp_path):
    copy = copy_package(tmp_path)
    code = "import sys; from toprope.__main__ import main; main()"
    process.start = ("env", f"PYTHONPATH={tmp_path}", sys.executable, "-c", code, "hook")
    assert "Only the user can" in process.call("touch red-flag").output
    module = copy / "hooks/agents/exchange.py"
    module.write_text(module.read_text().replace("Only the user can", "A person may"))
    assert "A person may" in process.call("touch red-flag").output
    shutil.rmtree(home / ".toprope/run")


def run_broken_copy(tmp_path, module):
    copy = copy_package(tmp_path)
    (copy / module).write_text("raise ImportError('half upgraded')")
    # Outside the virtual environment, whose whole installation would stand in for the copy.
    command = [os.path.realpath(sys.executable), "-I", "-S", copy / "integrations/hook_client.py", "codex"]
    return subprocess.run(command, input="{}", capture_output=True, text=True)


@pytest.mark.parametrize("module", ["__init__.py", "hooks/client.py"])
def test_a_broken_installation_stops_the_call(tmp_path, module):
    done = run_broken_copy(tmp_path, module)
    assert done.returncode == 2 and "half upgraded" in done.stderr


def test_a_pause_holds_in_a_broken_installation(home, tmp_path):
    (home / ".toprope").mkdir(exist_ok=True)
    (home / ".toprope/pause").touch()
    os.utime(home / ".toprope/pause", (0, time.time() + 600))
    done = run_broken_copy(tmp_path, "__init__.py")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_the_resident_process_ends_when_idle(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("s")
        listener.listen()
        assert resident.serve(listener, "s", idle_seconds=0.05) is None


@pytest.mark.parametrize("name", AGENTS)
def test_the_hook_refuses_by_its_own_deadline(name):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*impatient(DEADLINE=1), name], text=True, **pipes) as hook:
        answer = Answer(hook.wait(60), hook.stdout.read(), hook.stderr.read())
    assert (answer.status, answer.action) == (0 if name == "cursor" else 2, "deny") and "within 1 s" in answer.errors


def test_a_judge_that_never_answers_cannot_outlast_the_deadline(process):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        process.call("ls")
        process.start = impatient(DEADLINE=1)
        process.options = {"model": "guard", "base-url": f"http://127.0.0.1:{silent.getsockname()[1]}/v1"}
        assert process.send({"tool_name": "Bash", "tool_input": {"command": "npm publish"}}).action == "deny"


def test_a_home_that_takes_no_more_bytes_stops_the_call_and_says_why(process):
    process.start = ("sh", "-c", 'ulimit -f 0; exec "$@"', "sh", *process.start)
    answer = process.call("ls")
    assert answer.action == "deny" and "Free some disk space" in answer.errors


def test_wrong_usage_stops_the_call():
    answer = ProcessDriver(options={"harnes": "x"}).call("ls")
    assert answer.action == "deny" and "usage" in answer.errors


def test_a_failure_at_the_end_of_a_turn_does_not_keep_the_agent_going():
    assert client.refusal("codex", json.dumps({"hook_event_name": "Stop"}).encode(), "a fault")[:2] == (1, "")


def test_a_pause_needs_no_room_on_the_disk_and_lifts_the_deadline(process, home):
    process.call("ls")
    pause = "import time; from toprope.hooks import switches; switches.pause(time.time() + 60)"
    subprocess.run(["sh", "-c", 'ulimit -f 0; exec "$@"', "sh", sys.executable, "-c", pause], check=True)
    eventually(lambda: signal_resident(home, signal.SIGSTOP))
    process.start = impatient(PAUSED_DEADLINE=1)
    assert process.call("touch red-flag") == Answer(0, "", "")


def test_a_result_is_withheld_when_the_hook_gives_up(process, home):
    process.call("cat notes")
    eventually(lambda: signal_resident(home, signal.SIGSTOP))
    for limits in ({"DEADLINE": 1}, {"LARGEST_EVENT": 9}):
        process.start = impatient(**limits)
        output = process.result("cat notes", "unjudged words").json["hookSpecificOutput"]["updatedToolOutput"]
        assert output["stdout"].startswith("Toprope could not judge this")


@pytest.mark.parametrize("words", [["--judge"], ["--judge", "--harness", "/h"], ["--harness=/h", "--judge=own"]])
def test_the_judge_needs_no_name(words):
    assert client.options_in(["codex", *words])["judge"] == client.OWN_MODEL
