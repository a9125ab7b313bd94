"""A project's harness, in real repositories."""

import subprocess

import pytest

from tests.building import call, folder_with
from toprope.hooks.engines import engines_for
from toprope.runtime.session import Session

RULES = "rules:\n  - {id: wires, reason: No wires., tools: wire, action: block}\n"
APPLIED = "- {id: applied, reason: r, when: {effect: write, path: {glob: 'db/*.sql'}}, action: block}"


def git(folder, *arguments):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.org"]
    return subprocess.run(["git", *identity, *arguments], cwd=folder, capture_output=True, text=True)


def commit(folder):
    git(folder, "add", "-A")
    assert git(folder, "commit", "-qm", "change").returncode == 0


@pytest.fixture
def project(tmp_path):
    root = tmp_path / "app"
    (root / "src").mkdir(parents=True)
    (root / "src/a.py").touch()
    git(root, "init", "-qb", "main")
    commit(root)
    return root


def rule(cwd, tool, **arguments):
    engines = engines_for(None, str(cwd))
    assert not engines.fault
    decision = call(Session(engines.active, cwd=str(cwd)), tool, **arguments)
    return decision.rule if decision.stops else ""


@pytest.mark.parametrize("committed", [True, False])
@pytest.mark.parametrize("worktree", ["../side", ".claude/worktrees/side"])
def test_relative_paths_start_at_the_root_of_each_checkout(project, committed, worktree):
    folder_with(project / ".toprope", APPLIED, tool_policy="paths: {never: [vault]}")
    if committed:
        commit(project)
    git(project, "worktree", "add", "-q", worktree)
    side = (project / worktree).resolve()
    for root, cwd in [(project, project / "src"), (side, side), (side, side / "src"), (side, project)]:
        assert rule(cwd, "Read", file_path=f"{root}/vault/a") == "paths.never"
        assert rule(cwd, "Write", file_path=f"{root}/db/1.sql", content="") == "applied"
        assert rule(cwd, "Read", file_path=f"{root}/src/vault/a") == ""


def test_a_run_recorded_elsewhere_has_its_own_root(project):
    folder_with(project / ".toprope", tool_policy="paths: {never: [vault]}")
    session = Session(engines_for(None, str(project)).active, cwd="/home/dev/app")
    assert call(session, "Read", file_path="/home/dev/app/vault/a").rule == "paths.never"


def test_trust_reaches_a_worktree_and_not_a_folder_that_poses_as_one(project, tmp_path, home, toprope):
    folder_with(home / ".toprope/harness", RULES)
    folder_with(project / ".toprope", "- {id: ok, reason: r, tools: wire, action: allow, priority: 1}")
    commit(project)
    toprope("trust", project)
    git(project, "worktree", "add", "-q", "../side")
    (tmp_path / "other").mkdir()
    (tmp_path / "other/.git").write_text((tmp_path / "side/.git").read_text())
    assert [rule(tmp_path / name, "wire") for name in ("side", "other")] == ["", "wires"]


@pytest.fixture
def merging(project):
    """Both branches added a rule and a version, so that the rules and the history conflict."""
    folder = folder_with(project / ".toprope", RULES)
    commit(project)
    for branch, start in (("theirs", "main"), ("ours", "main")):
        git(project, "checkout", "-qb", branch, start)
        (folder.path / "rules.yaml").write_text(
            f"{RULES}  - {{id: {branch}, reason: r, tools: {branch}, action: ask}}\n"
        )
        folder.snapshot()
        commit(project)
    return folder


@pytest.mark.parametrize("seen_before", [True, False])
def test_a_conflict_can_be_read_and_repaired_under_the_last_good_version(project, merging, seen_before):
    rules, version = merging.path / "rules.yaml", merging.history / "0002.json"
    if seen_before:
        assert rule(project, "Write", file_path=str(rules), content="") == "tampers-with-guard"
    assert "CONFLICT" in git(project, "merge", "theirs").stdout

    assert "rules.yaml:3: a merge conflict" in engines_for(None, str(project)).notice
    repairs = ["git status", "git diff", "cat .toprope/rules.yaml", "sed -i /====/d .toprope/rules.yaml"]
    assert [rule(project, "Bash", command=command) for command in repairs] == [""] * len(repairs)
    assert rule(project, "Edit", file_path=str(rules), old_string="a", new_string="b") == ""
    assert [rule(project, tool) for tool in ("wire", "ours")] == ["wires", "ours"]
    for command in ("rm -rf ~", "rm -r .toprope", "echo > ~/.toprope/harness/rules.yaml", "toprope pause"):
        assert rule(project, "Bash", command=command)

    rules.write_text(RULES)
    assert not engines_for(None, str(project)).notice
    assert rule(project, "Write", file_path=str(rules), content="") == "tampers-with-guard"
    assert rule(project, "Write", file_path=str(version), content="") == ""
    git(project, "checkout", "--ours", version)
    assert rule(project, "Write", file_path=str(version), content="") == "tampers-with-guard"
    assert rule(project, "Bash", command="git add .toprope && git commit --no-edit") == ""


def test_a_harness_that_never_loaded_leaves_the_users_own(project):
    (project / ".toprope").mkdir()
    (project / ".toprope/rules.yaml").write_text("rules: [")
    assert "only your own harness applies" in engines_for(None, str(project)).notice
    assert [bool(rule(project, "Bash", command=command)) for command in ("ls", "rm -rf ~")] == [False, True]
