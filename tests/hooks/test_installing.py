import itertools
import json
import os
import signal
import subprocess
import sys

import pytest

from tests.hooks.driving import AGENTS, RULES, WITH_OWN_MODEL, signal_resident
from tests.models.server import serve
from toprope.core.errors import TopropeError
from toprope.hooks import switches
from toprope.hooks.agents import setup
from toprope.hooks.agents.codex import trust
from toprope.hooks.installing import hook_command, plan
from toprope.store.journal import Journal

THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}
HOOKS = json.dumps({"model": "café", "hooks": {"PreToolUse": [THEIRS]}}, indent=4, ensure_ascii=False) + "\n"
FLAT_HOOKS = json.dumps({"version": 1, "hooks": {"preToolUse": [{"command": "lint"}]}}, indent=2) + "\n"
SETTINGS = {
    "claude-code": (".claude/settings.json", HOOKS),
    "codex": (".codex/hooks.json", HOOKS),
    "hermes": (".hermes/config.yaml", "# Mine\nmodel: 'big'  # keep\nplugins:\n  enabled:\n    - notes\n"),
    "openclaw": (".openclaw/openclaw.json", json.dumps({"plugins": {"allow": ["notes"]}}, indent=2) + "\n"),
    "gemini": (".gemini/settings.json", HOOKS.replace("PreToolUse", "BeforeTool")),
    "copilot": (".copilot/hooks/toprope.json", FLAT_HOOKS),
    "cursor": (".cursor/hooks.json", FLAT_HOOKS),
}


@pytest.fixture(autouse=True)
def codex(monkeypatch, home, tmp_path):
    """Stands in for `codex app-server`; the tests of the real agents use the real one."""

    def listing(method, params):
        config = home / ".codex/config.toml"
        status = "trusted" if config.exists() and "sha256:ours" in config.read_text() else "untrusted"
        commands = {"ours": " ".join(hook_command("codex")), "theirs": "lint"}
        files = [home / ".codex/hooks.json", tmp_path / ".codex/hooks.json"]
        hooks = [
            {"key": name, "sourcePath": str(file), "currentHash": f"sha256:{name}", "trustStatus": status, "command": c}
            for (name, c), file in itertools.product(commands.items(), files)
        ]
        return {"data": [{"hooks": hooks}]}

    monkeypatch.setattr(trust, "_request", listing)
    monkeypatch.chdir(tmp_path)
    yield
    signal_resident(home)


def write_settings(home, agent, text=None):
    path = home / SETTINGS[agent][0]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((SETTINGS[agent][1] if text is None else text).encode())
    return path


def files(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize("agent", SETTINGS)
def test_install_shows_its_changes_is_idempotent_and_uninstall_restores_the_file(toprope, home, agent, line_end):
    text = SETTINGS[agent][1].replace("\n", line_end)
    path = write_settings(home, agent, text)
    shown = toprope("install", agent, "--yes", "--diff").output
    assert str(path) in shown and "hook_client.py" in shown
    installed = files(home)
    assert "Already installed" in toprope("install", agent).output and files(home) == installed
    toprope("uninstall", agent)
    assert path.read_bytes() == text.encode() and setup(agent).installed(None) is None
    assert "not installed" in toprope("uninstall", agent).output


@pytest.mark.parametrize("text", ["", "\n", "\ufeff{}"], ids=["empty", "blank", "bom"])
@pytest.mark.parametrize("agent", SETTINGS)
def test_settings_with_nothing_in_them_are_fine(toprope, home, agent, text):
    write_settings(home, agent, text)
    assert toprope("install", agent, "--yes").exit_code == 0
    assert setup(agent).obstacles(None) == []


@pytest.mark.parametrize("text", ["{", "[1]", '{"hooks": 3, "plugins": 3}'])
@pytest.mark.parametrize("agent", SETTINGS)
def test_settings_that_cannot_be_understood_are_left_alone(toprope, home, agent, text):
    path = write_settings(home, agent, text)
    result = toprope("install", agent, "--yes")
    assert result.exit_code == 2 and str(path) in result.output
    assert files(home) == {path: text.encode()}


@pytest.mark.parametrize("agent", AGENTS)
def test_a_dry_run_writes_nothing(toprope, home, agent):
    assert "hook_client.py" in toprope("install", agent, "--dry-run").output
    assert files(home) == {}


@pytest.mark.parametrize("agent", AGENTS)
def test_a_project_is_guarded_apart_from_the_user(toprope, tmp_path, folder, agent):
    toprope("install", agent, "--project", "--yes", "--harness", folder.path)
    assert setup(agent).installed(None) is None
    toprope("install", agent, "--yes")
    toprope("uninstall", agent)
    assert setup(agent).installed(tmp_path)[-2:] == ["--harness", str(folder.path)]
    assert setup(agent).obstacles(tmp_path) == []


def test_new_options_replace_the_hook_and_later_hooks_keep_their_places(toprope, home):
    path = write_settings(home, "codex", "{}")
    toprope("install", "codex", "--yes")
    data = json.loads(path.read_text())
    data["hooks"]["PreToolUse"].append(THEIRS)
    path.write_text(json.dumps(data))
    toprope("install", "codex", "--model", "guard", "--base-url", "http://127.0.0.1:9/v1")
    ours, theirs = json.loads(path.read_text())["hooks"]["PreToolUse"]
    assert "--model guard" in ours["hooks"][0]["command"] and ours["hooks"][0]["onFailure"] == "block"
    toprope("uninstall", "codex")
    assert json.loads(path.read_text()) == {"hooks": {"PreToolUse": [{"hooks": []}, theirs]}}


def test_codex_trust_needs_consent_and_covers_only_our_hooks(toprope, home):
    config = write_settings(home, "codex").with_name("config.toml")
    config.write_text('model = "big"  # keep\n')
    refused = toprope("install", "codex")
    assert refused.exit_code == 1 and "NOT guarded" in refused.output and "trusted_hash" not in config.read_text()
    toprope("install", "codex", "--yes")
    assert "# keep" in config.read_text() and "sha256:ours" in config.read_text() and "theirs" not in config.read_text()


def test_with_no_name_it_finds_the_agents_and_changes_nothing_unasked(toprope, home, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "No agent was found" in toprope("install").output
    (tmp_path / "opencode").touch(0o755)
    (home / ".cursor").mkdir()
    assert "Found opencode, cursor." in toprope("install").output and files(home) == {}
    monkeypatch.setattr("toprope.cli.install.at_a_terminal", lambda: True)
    monkeypatch.setattr("click.confirm", lambda question, **_: "cursor" in question)
    summary = toprope("install").output
    assert f"create {home}/.cursor/hooks.json" in summary and "hook_client.py" not in summary
    assert setup("cursor").installed(None) and not setup("opencode").installed(None)


def test_one_agents_broken_settings_leave_the_others_guarded(toprope, home, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    write_settings(home, "claude-code"), write_settings(home, "gemini", "{"), write_settings(home, "cursor")
    result = toprope("install", "--yes", "--judge")
    assert result.exit_code == 1 and "gemini is NOT guarded" in result.output
    assert "--judge" in setup("claude-code").installed(None) and setup("cursor").installed(None)[-1] == "cursor"
    assert toprope("doctor").exit_code == 0


@pytest.mark.parametrize("agent", ["gemini", "copilot", "opencode", "cursor"])
def test_uninstall_leaves_no_file_of_its_own(toprope, home, agent):
    toprope("install", agent)
    assert setup(agent).installed(None) == hook_command(agent)
    toprope("uninstall", agent)
    assert [path for path in files(home) if ".toprope" not in path.parts] == []


@pytest.mark.parametrize(
    ("agent", "name", "settings", "words"),
    [
        ("gemini", ".gemini/settings.json", {"hooksConfig": {"enabled": False}}, "hooksConfig.enabled"),
        ("gemini", ".gemini/settings.json", {"hooksConfig": {"disabled": ["toprope"]}}, "hooksConfig.disabled"),
        ("gemini", ".gemini/trustedFolders.json", {"/": "DO_NOT_TRUST"}, "does not trust"),
        ("copilot", ".copilot/settings.json", {"disableAllHooks": True}, "disableAllHooks"),
        ("cursor", ".cursor/hooks.json", {"version": "one"}, '"version": 1'),
    ],
)
def test_a_setting_that_skips_the_hook_is_named(toprope, home, agent, name, settings, words):
    (home / name).parent.mkdir()
    (home / name).write_text(f"// Mine\n{json.dumps(settings)}")
    toprope("install", agent)
    assert words in "".join(setup(agent).obstacles(None))
    assert any(b"// Mine" in text for text in files(home).values())


@pytest.mark.parametrize(("event", "status"), [("BeforeTool", 2), ("AfterTool", 2), ("AfterAgent", 1)])
def test_a_crash_of_geminis_hook_stops_a_call_but_not_the_end_of_a_turn(home, event, status):
    for change in plan("gemini", None, ["false", "toprope/integrations/hook_client.py"]):
        change.apply()
    line = json.loads((home / ".gemini/settings.json").read_text())["hooks"][event][0]["hooks"][0]["command"]
    assert subprocess.run(["bash", "-c", line], capture_output=True).returncode == status


def test_openclaws_commented_settings_are_copied_before_they_are_rewritten(toprope, home):
    path = write_settings(home, "openclaw", "{\n  // mine\n  gateway: {port: 1,},\n}\n")
    toprope("install", "openclaw")
    config = json.loads(path.read_text())
    assert config["gateway"] == {"port": 1} and "allow" not in config["plugins"]
    assert "// mine" in path.with_name("openclaw.json.before-toprope").read_text()


@pytest.mark.parametrize(
    "options",
    [
        "--harness missing",
        "--model guard",
        "--judge --base-url http://127.0.0.1:9/v1",
        "--judge big --base-url 127.0.0.1:9",
        "--judge big --model guard --base-url http://127.0.0.1:9/v1",
        "--judge --no-judge",
    ],
)
def test_an_install_that_could_not_work_is_refused(toprope, home, options):
    assert toprope("install", "claude-code", *options.split()).exit_code == 2
    assert files(home) == {}


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("agent", SETTINGS)
def test_an_install_killed_at_any_write_keeps_the_settings_and_can_be_finished(home, agent):
    path, command = write_settings(home, agent), hook_command(agent)
    before = path.read_bytes()
    while changes := plan(agent, None, command):
        assert path.read_bytes() == before
        if not (child := os.fork()):
            os.replace = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
            changes[0].apply()
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
        assert plan(agent, None, command) == changes
        changes[0].apply()
    assert setup(agent).installed(None) == command


def test_doctor_proves_each_install_and_leaves_no_trace(toprope):
    assert toprope("doctor").exit_code == 2
    for agent in AGENTS:
        toprope("install", agent, "--yes")
    result = toprope("doctor")
    assert result.exit_code == 0 and result.output.count("the probe was stopped") == len(AGENTS)
    with Journal() as journal:
        assert journal.sessions() == []


def test_doctor_names_each_fault(toprope, home, folder):
    def says(words):
        result = toprope("doctor", "claude-code")
        return result.exit_code == 1 and words in result.output

    path = write_settings(home, "claude-code", '{"disableAllHooks": true}')
    toprope("install", "claude-code")
    assert says("disableAllHooks")
    (folder.path / "rules.yaml").write_text("rules: [")
    assert says("rules.yaml")
    (folder.path / "rules.yaml").write_text(RULES.replace("red-flag", "echo"))
    assert says("stops even")
    path.write_text(path.read_text().replace(hook_command("codex")[0], "/gone/python"))
    assert says("did not run")
    with switches.changed() as state:
        state.observing = True
    assert says("toprope observe off")


def test_windows_is_refused(monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(TopropeError, match="WSL"):
        patch.setattr(sys, "platform", "win32")
        hook_command("claude-code")


@pytest.mark.parametrize("agent", WITH_OWN_MODEL)
def test_a_judge_is_opt_in_stays_until_it_is_removed_and_leaves_nothing(toprope, home, agent):
    path = write_settings(home, agent)
    offer = toprope("install", agent, "--yes").output
    assert "It spends" in offer and "What is sent" in offer and "--judge" not in setup(agent).installed(None)
    assert "It spends" in toprope("install", agent, "--judge", "small").output
    assert "Already installed" in toprope("install", agent).output and setup(agent).obstacles(None) == []
    assert (home / ".claude/skills/toprope/hooks/register.js").exists() == (agent == "claude-code")
    assert ("verride" in path.read_text()) == (agent in ("hermes", "openclaw"))
    toprope("install", agent, "--no-judge")
    assert "--judge" not in setup(agent).installed(None) and not (home / ".claude/skills/toprope").exists()
    toprope("uninstall", agent)
    assert path.read_text() == SETTINGS[agent][1]


@pytest.mark.parametrize("consent", [True, False])
def test_at_a_terminal_the_judge_is_offered(toprope, monkeypatch, consent):
    questions = []
    monkeypatch.setattr("toprope.cli.install.at_a_terminal", lambda: True)
    monkeypatch.setattr("toprope.cli.install.consents", lambda question: questions.append(question) or consent)
    toprope("install", "claude-code")
    assert "allowance" in questions[0] and ("--judge" in setup("claude-code").installed(None)) == consent


@pytest.mark.parametrize(
    ("reply", "status", "words"),
    [("<analysis>Fine.</analysis><label>safe</label>", 0, "answered a test question"), ("Hm.", 1, "The judge failed")],
)
def test_doctor_tests_the_judge(toprope, reply, status, words):
    with serve(reply) as server:
        toprope("install", "claude-code", "--judge", "big", "--base-url", server.url)
        result = toprope("doctor")
    assert result.exit_code == status and words in result.output


def test_hooks_of_the_first_release_work_and_doctor_says_what_they_miss(toprope, home, folder):
    toprope("install", "claude-code", "--harness", folder.path)
    path = home / ".claude/settings.json"
    settings = json.loads(path.read_text())
    del settings["hooks"]["PreSkillShellCommand"], settings["hooks"]["InstructionsLoaded"]
    path.write_text(json.dumps(settings))
    result = toprope("doctor")
    assert result.exit_code == 0 and "skills" in result.output and f"--harness {folder.path}" in result.output


def test_codex_can_be_guarded_before_it_is_present(toprope, monkeypatch):
    def missing(*_):
        raise FileNotFoundError

    monkeypatch.setattr(trust, "_request", missing)
    result = toprope("install", "codex")
    assert result.exit_code == 0 and "until it trusts them" in result.output


def test_installing_for_several_agents_speaks_of_the_judge_once(toprope, home, monkeypatch):
    monkeypatch.setenv("PATH", "")
    for agent in ("claude-code", "gemini", "cursor"):
        write_settings(home, agent)
    lines = toprope("install", "--yes").output.splitlines()
    (line,) = [line for line in lines if "judge" in line.replace(str(home), "")]
    assert "claude-code, gemini, cursor" in line and len(lines) == 10
