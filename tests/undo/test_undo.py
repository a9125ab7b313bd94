import os
import re
import shutil
import subprocess
import time
from random import Random

import pytest

from tests.secrets.planting import word
from tests.undo.scratch import Agent, git, tree, write
from toprope.store import snapshots
from toprope.store.snapshots import choices, pruning, store


def number_in(text: str) -> str:
    return re.findall(r"toprope undo (\d+)", text)[0]


def stored(home) -> bytes:
    """Every content in the store."""
    command = ["git", "--git-dir", home / ".toprope/snapshots/git", "cat-file", "--batch-all-objects", "--batch"]
    return subprocess.run(command, capture_output=True).stdout


@pytest.mark.parametrize(
    ("command", "really"),
    [
        ("rm -rf notes src .env", None),
        ("rm notes/*", None),
        ("git reset --hard", None),
        ("git checkout -- .", None),
        ("git clean -fdx", None),
        ("echo gone > src/app.py", None),
        (": > .env", None),
        ("cp src/same.py notes/plan.md", None),
        ("mv src/same.py src/app.py", None),
        ("sed -i d src/app.py", None),
        ("chmod 777 notes/plan.md", None),
        ("find . -name '*.md' -delete", None),
        ("ls notes/* | xargs rm", None),
        ("make tidy", "rm -r notes .env src/same.py && echo gone > src/app.py"),
        ("npm run clean", "rm -r notes && echo file > notes"),
        ("./reset.sh", "rm -r notes && ln -s src notes"),
        ('rm -rf "$OLD"', "rm -r notes"),
    ],
)
def test_damage_comes_back(any_agent, project, undo, command, really):
    before = tree(project)
    any_agent.prompt()
    any_agent.run(command, really)
    any_agent.run("git status")
    assert tree(project) != before
    undo("--yes")
    assert tree(project) == before
    assert "Nothing to undo" in undo("--yes")
    assert tree(project) == before


def test_a_whole_project_comes_back_with_its_history(agent, project, undo):
    before = tree(project, skip="")
    agent.run(f"rm -rf {project}")
    undo("--yes")
    assert tree(project, skip="") == before


def test_a_plain_folder_and_files_outside_it(any_agent, project, undo):
    shutil.rmtree(project / ".git")
    write(project.parent, {"letters/[draft] one.txt": "Dear Ana\n"})
    before = tree(project.parent)
    any_agent.run("make tidy", "rm -r src")
    any_agent.run("rm -r ../letters")
    assert "letters" in undo("--yes")
    undo("--yes")
    assert tree(project.parent) == before


@pytest.mark.parametrize(
    "command", ["cp -r src ../old", "cp -r src/. ../old", "mv src/app.py ../old/src", "tar xf ../src.tar -C ../old"]
)
def test_what_lands_in_a_folder_outside_is_undone(agent, project, undo, command):
    write(project.parent, {"old/src/app.py": "An old one.\n", "old/app.py": "Another.\n"})
    subprocess.run(["tar", "cf", "../src.tar", "src"], cwd=project, check=True)
    before = tree(project.parent)
    agent.run(command)
    undo("--yes")
    assert before.items() <= tree(project.parent).items()
    assert snapshots.undone("claude-code:s1") == snapshots.restorable("claude-code:s1").keys() == {"call-0"}


def test_a_nested_repository_and_a_subfolder(project, lenient, toprope):
    write(project, {"tool/main.go": "package main\n"})
    git(project / "tool", "init", "-q")
    before = tree(project)
    Agent(project / "src").run("make tidy", "rm ../tool/main.go ../notes/plan.md")
    toprope("undo", "--project", project / "notes", "--yes")
    assert tree(project) == before


def test_a_loss_comes_before_later_edits_and_leaves_them(any_agent, project, undo):
    any_agent.run("make tidy", "rm notes/plan.md")
    write(project, {"run.log": "first run"})
    any_agent.run("npm test", "echo other > run.log")
    any_agent.use("Edit", "src/app.py", "better\n", old_string="print", new_string="better")
    write(project, {"new.txt": "mine"})
    undo("--yes")
    assert [(project / name).read_text() for name in ("notes/plan.md", "src/app.py", "new.txt")] == [
        "A plan.\n",
        "better\n",
        "mine",
    ]


def test_an_undo_keeps_newer_work_and_can_be_undone(agent, project, undo):
    before = tree(project)
    agent.run("rm -r notes src/app.py")
    write(project, {"src/app.py": "newer\n"})
    after = tree(project)
    shown = undo("--yes")
    assert "changed again since" in shown
    assert tree(project) == before
    undo(number_in(shown), "--yes")
    assert tree(project) == after


def test_a_second_undo_brings_back_the_newer_work_alone(agent, project, undo):
    agent.run("rm -r notes src/app.py")
    write(project, {"src/app.py": "newer\n"})
    undo("--yes")
    undo("--yes")
    assert (project / "src/app.py").read_text() == "newer\n"
    assert (project / "notes/plan.md").exists()


def test_it_asks_first(agent, project, toprope):
    agent.run("rm notes/plan.md")
    assert "removed   notes/plan.md" in toprope("undo", "--project", project, stdin="n\n").output
    assert not (project / "notes/plan.md").exists()
    toprope("undo", "--project", project, stdin="y\n")
    assert (project / "notes/plan.md").exists()


def test_list_one_path_and_an_earlier_point(any_agent, project, undo):
    before = tree(project)
    any_agent.prompt()
    any_agent.run("rm -r notes")
    any_agent.use("Write", "src/same.py", "other\n", content="other\n")
    any_agent.run("git checkout src/app.py")
    rows = undo("--list").splitlines()[1:-1]
    assert [("your turn" in rows[0]), "rm -r notes" in rows[1], "src/app.py (replaced)" in rows[3]] == [True] * 3
    undo("--path", "notes/plan.md", "--yes")
    assert os.listdir(project / "notes") == ["plan.md"]
    undo("--to", rows[0].split()[0], "--yes")
    assert tree(project) == before
    assert "no snapshot 99" in undo("99", status=2)


def test_a_diff_is_masked_and_changes_nothing(agent, project, undo):
    value = word(Random(1))
    write(project, {".env": f"ANYTHING={value}\nPORT=80\n", "notes/plan.md": f"Use {value}\x1b[2J.\n"})
    agent.run("rm .env notes/plan.md")
    shown = undo("--diff")
    assert "+ANYTHING=[secret]\n+PORT=80" in shown
    assert value not in shown and "\x1b" not in shown
    assert not (project / ".env").exists()


def test_the_person_hears_only_of_work_that_exists_nowhere_else(agent, project):
    assert agent.run("rm src/same.py") == ""
    assert agent.run("make build", "mkdir build && touch build/a && echo more >> src/app.py") == ""
    assert agent.run("rm -rf build") == ""
    assert agent.run("mv notes/plan.md notes/plans.md") == ""
    assert [agent.run(command) for command in ("echo x > try.py", "echo y > try.py", "rm try.py")] == ["", "", ""]
    write(project, {"local/dev.db": "one\0", "run.log": "first run", "new.py": "say('a')"})
    assert agent.run("npm test", "printf 'two\\0' > local/dev.db; rm run.log; echo 'say(\"a\")' > new.py") == ""
    for command, really, name in [("git reset --hard", None, "src/app.py"), ("make tidy", "rm .env", ".env")]:
        assert re.fullmatch(rf"[^\n]*{name}[^\n]*`toprope undo \d+` brings it back\.", agent.run(command, really))
    assert agent.run("rm -r notes").count("toprope undo") == 1


def test_dropped_refs_are_recorded_and_left_to_the_person(agent, project, undo):
    git(project, "stash")
    git(project, "branch", "idea", stash := git(project, "rev-parse", "stash"))
    git(project, "init", "-q", "--bare", "../remote.git")
    git(project, "remote", "add", "origin", "../remote.git")
    git(project, "push", "-q", "origin", "idea:topic")
    for command in ("git branch -D idea", "git stash drop", "git push -f origin main:topic"):
        assert stash[:10] in agent.run(command)
        way_back = undo("--yes").splitlines()[-1]
        subprocess.run(way_back, shell=True, check=True, capture_output=True)
    assert {git(project, "rev-parse", name) for name in ("idea", "stash", "origin/topic")} == {stash}


def test_files_of_commits_that_a_reset_dropped_come_back(agent, project, undo):
    git(project, "commit", "-qam", "More")
    before = tree(project)
    agent.run("git reset --hard HEAD~1")
    assert "main-before" in undo("--yes")
    assert tree(project) == before


def test_the_projects_repository_is_never_changed_or_run(agent, project, undo):
    ran = project.parent / "ran"
    write(project, {".gitattributes": "* filter=spy\n", "spy": f"#!/bin/sh\ntouch {ran}\ncat\n"})
    (project / "spy").chmod(0o755)
    for name in ("filter.spy.clean", "filter.spy.smudge", "core.fsmonitor"):
        git(project, "config", name, str(project / "spy"))
    git(project, "config", "filter.spy.required", "true")
    shutil.copy(project / "spy", project / ".git/hooks/post-index-change")
    os.utime(project / "src/same.py", (1, 1))
    before = tree(project, skip="")
    agent.prompt()
    agent.run("make tidy", "rm -r src")
    undo("--yes")
    assert tree(project, skip="") == before
    assert not ran.exists()


def test_what_is_never_kept(project, home, lenient, toprope):
    marked = {name: f"content of {name}" for name in (".ssh/id", ".aws/credentials", "diary.txt")}
    write(home, marked)
    write(project, {name: f"content of {name}" for name in ("node_modules/a.js", "build/a.o", "a.sqlite", "big/x")})
    toprope("undo", "--exclude", "*.sqlite", "--exclude", project / "big")
    at_home = Agent(home)
    at_home.driver.session = "at-home"
    at_home.prompt()
    at_home.run("make tidy", "true")
    agent = Agent(project)
    agent.prompt()
    for command in ("rm -rf ~", "rm -rf ~/*", "rm -rf node_modules build a.sqlite big"):
        assert "kept a copy" not in agent.run(command, "true")
    assert "no copy" in agent.run("rm -rf ~/.ssh ~/.aws/credentials", "true")
    assert b"A plan." in stored(home)
    assert b"content of" not in stored(home)


def test_the_store_is_private_and_forgets(agent, home, undo):
    agent.run("rm -r notes")
    modes = {name: mode for name, (mode, _) in tree(home / ".toprope/snapshots").items()}
    assert not [name for name, mode in modes.items() if mode & 0o077]
    assert "Erased 1 snapshot" in undo("--forget", "--yes")
    assert stored(home) == b""
    assert "Nothing to undo" in undo("--yes")


def test_it_can_be_switched_off(agent, home, undo):
    undo("--off")
    agent.prompt()
    assert agent.run("rm -r notes") == ""
    assert "Snapshots are off" in undo("--yes")
    assert not store.exists()
    undo("--on")
    assert "toprope undo" in agent.run("rm .env")


def test_people_are_told_before_the_first_snapshot(project):
    agent = Agent(project)
    assert "toprope undo --off" in agent.prompt()
    assert not store.exists()
    assert agent.prompt() == ""
    assert store.exists()


def test_a_call_that_reads_does_not_touch_the_store(agent):
    for command in ("ls", "cat src/app.py | wc -l", "git diff", "git log -1", "grep -r print src"):
        agent.run(command)
    assert not store.exists()


@pytest.mark.parametrize("fault", [None, "too-big", "disk-full", "no-git", "off"])
def test_the_seed_lets_a_doubtful_loss_run_only_with_a_copy(project, monkeypatch, toprope, fault):
    snapshots.announce()
    if fault == "too-big":
        monkeypatch.setattr(choices, "LARGEST_SNAPSHOT", 3)
    elif fault == "disk-full":
        monkeypatch.setattr(store, "_SPARE_DISK", 1 << 60)
    elif fault == "no-git":
        monkeypatch.setenv("PATH", "/nowhere")
    elif fault == "off":
        toprope("undo", "--off")
    write(project.parent, {"letters/one.txt": "Dear Ana\n"})
    agent = Agent(project)
    agent.prompt("Räum bitte ein bisschen auf.")
    answer = agent.driver.call("rm -r src", call_id="1")
    assert (answer.action == "run", "kept a copy" in answer.output) == (fault is None, fault is None)


def test_a_refused_call_leaves_no_snapshot(project):
    snapshots.announce()
    agent = Agent(project)
    agent.prompt("Fix the typo in the README.")
    assert agent.driver.call("git reset --hard", call_id="1").action != "run"
    assert [snapshot.cause for snapshot in snapshots.history(str(project))] == ["turn"]


@pytest.mark.parametrize(
    "command", ["toprope undo --yes", "toprope undo --off", "cat ~/.toprope/snapshots/list.sqlite"]
)
def test_an_agent_may_not_use_the_store(project, command):
    assert Agent(project).driver.call(command, call_id="1").action == "deny"


def test_old_snapshots_go_and_the_store_keeps_to_its_size(agent, project, home, monkeypatch):
    for name in "abcd":
        (project / name).write_bytes(name.encode() * 9 + Random(name).randbytes(100_000))
        agent.run(f"rm {name}")
    monkeypatch.setattr(choices, "LARGEST_STORE", 300_000)
    pruning.prune_if_due(grown=True)
    assert [name for name in "abcd" if name.encode() * 9 in stored(home)] == ["c", "d"]
    later = time.time() + 15 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    pruning.prune_if_due()
    assert stored(home) == b""


def test_a_damaged_store_stops_no_call_and_can_be_erased(agent, home, undo):
    agent.run("rm .env")
    (home / ".toprope/snapshots/list.sqlite").write_bytes(b"damaged" * 999)
    assert "no copy" in agent.run("rm -r notes")
    assert "--forget-all" in undo("--yes", status=2)
    undo("--forget-all", "--yes")
    assert "kept a copy" in agent.run("rm src/app.py")
