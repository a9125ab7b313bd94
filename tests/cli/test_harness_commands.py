import pytest

from tests.building import call, folder_with
from toprope.harness.edits import Edit, edited
from toprope.harness.folder import HarnessFolder
from toprope.runtime.loading import load_engine
from toprope.runtime.session import Session

NO_WIRES = "- {id: wires, reason: No wires., tools: wire, action: block}"


@pytest.mark.parametrize("flags", [[], ["--empty"]])
def test_init_writes_a_sound_harness_and_never_overwrites_one(toprope, tmp_path, flags):
    assert toprope("init", tmp_path / "h", *flags).exit_code == 0
    assert toprope("check", "--harness", tmp_path / "h").exit_code == 0
    assert bool(HarnessFolder(tmp_path / "h").load().records) == (not flags)
    assert "already holds a harness" in toprope("init", tmp_path / "h").stderr


def test_check_reports_a_conflict_with_its_line(toprope, tmp_path):
    folder_with(tmp_path, f"{NO_WIRES}\n- {{id: also, reason: r, tools: wire, action: warn}}")
    result = toprope("check", tmp_path)
    assert result.exit_code == 1
    assert "rules.yaml:2: record 'also' is shadowed by 'wires'" in result.stdout


def test_history_diff_and_rollback(toprope, tmp_path):
    folder = folder_with(tmp_path, NO_WIRES)
    removal = Edit(artifact="rules", operation="remove", scope="wires")
    folder.save(edited(folder.load(), [removal]), "learn", base=folder.load(), summary="dropped wires")
    (tmp_path / "system_prompt.md").write_text("Be careful.\n")
    listing = toprope("history", "--harness", tmp_path).stdout
    assert "dropped wires" in listing
    assert "hand edit" in listing
    assert "+Be careful." in toprope("diff", "--harness", tmp_path).stdout
    assert "No wires." in toprope("diff", 1, 2, "--harness", tmp_path).stdout
    assert toprope("rollback", "--harness", tmp_path).exit_code == 0
    assert (folder.load().rules[0].id, folder.load().system_prompt) == ("wires", "Be careful.")


def test_trust_lets_a_project_loosen_until_its_harness_changes(toprope, home, tmp_path):
    folder_with(home / ".toprope/harness", NO_WIRES)
    folder_with(tmp_path / ".toprope", "- {id: ok, reason: Ours., tools: wire, action: allow, priority: 1}")

    def action():
        return call(Session(load_engine(cwd=tmp_path / "src")), "wire").action

    assert action() == "block"
    assert "allows (ok): Ours." in toprope("trust", tmp_path).stdout
    assert action() == "allow"
    (tmp_path / ".toprope/system_prompt.md").write_text("New text.")
    assert action() == "block"


def test_an_untrusted_project_cannot_declare_environments_or_sources_safe(toprope, home, tmp_path):
    folder_with(home / ".toprope/harness", tool_policy="{trusted: [wiki], environments: {production: [eu]}}")
    sentence = "- {id: s, reason: Deploys are fine., action: consult}"
    folder_with(tmp_path / ".toprope", sentence, tool_policy="{trusted: [mail], environments: {routine: [live]}}")
    settings = load_engine(cwd=tmp_path).settings()
    assert (settings.trusted_tools, settings.routine) == (("wiki",), ())
    shown = toprope("trust", tmp_path).stdout
    assert all(part in shown for part in ("results of mail", "live as a routine", "tells the judge (s)"))
    settings = load_engine(cwd=tmp_path).settings()
    assert (settings.trusted_tools, settings.routine, settings.production) == (("wiki", "mail"), ("live",), ("eu",))


def test_every_fact_is_documented(toprope):
    from toprope.facts.registry import FACTS

    assert all(fact.doc for fact in FACTS.values())
    assert "result.NAME" in toprope("facts").stdout
