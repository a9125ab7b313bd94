import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.building import files_with, folder_with
from toprope.core.errors import HarnessError
from toprope.harness import folder as folder_module
from toprope.harness import shadow
from toprope.harness.edits import Edit, edited
from toprope.harness.parsing import parse
from toprope.harness.presets import preset, preset_files
from toprope.harness.records import Memory, Record
from toprope.harness.writing import diff, rewrite

RULES = """
    # Agreed with finance.
    rules:
      # Reviewed in March.
      - id: mine
        reason: Too much.  # see the handbook
        when: {amount: {above: 5}}
        action: ask

      # About wires.
      - id: wires
        reason: No wires.
        tools: wire
        action: block
"""
COMMENTS = ["Agreed with finance", "Reviewed in March", "see the handbook", "About wires"]


def add(name, artifact="rules"):
    return Edit(artifact=artifact, operation="add", record=Record(id=name, reason="r", tools=(name,), action="block"))


def learn(folder, *edits):
    base = folder.load()
    return folder.save(edited(base, edits), "learn", base=base)


def ids(folder):
    return [record.id for record in folder.load().records]


def edit_by_hand(folder, old, new):
    path = folder.path / "rules.yaml"
    path.write_text(path.read_text().replace(old, new))


def test_learning_keeps_comments_and_rollback_restores_the_text(tmp_path):
    folder = folder_with(tmp_path, RULES)
    before = folder.read()
    learn(folder, add("new"), Edit(artifact="rules", operation="exempt", scope="mine", condition={"tool": "x"}))
    assert all(comment in folder.read()["rules.yaml"] for comment in COMMENTS)
    folder.rollback()
    assert folder.read() == before


def test_removing_a_record_keeps_the_comment_on_the_next(tmp_path):
    folder = folder_with(tmp_path, RULES)
    learn(folder, Edit(artifact="rules", operation="remove", scope="mine"))
    assert "About wires" in folder.read()["rules.yaml"]


def test_an_edit_to_the_seed_changes_no_other_line():
    seed = preset("seed")
    exemptions = [
        Edit(artifact=seed.artifact_of(record.id), operation="exempt", scope=record.id, condition={"sub_agent": True})
        for record in seed.records[:: max(len(seed.records) - 1, 1)]
    ]
    changed = diff(preset_files("seed"), rewrite(preset_files("seed"), edited(seed, [add("new"), *exemptions])))
    removed = [line for line in changed.splitlines() if line.startswith("-") and not line.startswith("---")]
    assert len(removed) <= len(exemptions)


def test_rollbacks_step_back_and_keep_edits_by_hand(tmp_path):
    folder = folder_with(tmp_path, RULES)
    learn(folder, add("first"))
    learn(folder, add("second", "tool_policy"))
    edit_by_hand(folder, "above: 5", "above: 7")
    folder.rollback()
    assert ids(folder) == ["mine", "wires", "first"]
    folder.rollback()
    assert ids(folder) == ["mine", "wires"]
    assert folder.load().rules[0].when == {"amount": {"above": 7}}
    assert [v.cause for v in folder.versions()] == ["init", "learn", "learn", "hand edit", "rollback", "rollback"]
    with pytest.raises(HarnessError, match="nothing to undo"):
        folder.rollback()


def test_a_broken_harness_can_be_restored_and_its_text_is_kept(tmp_path):
    folder = folder_with(tmp_path, RULES)
    edit_by_hand(folder, "action: ask", "action: [")
    folder.rollback(to=1)
    assert ids(folder) == ["mine", "wires"]
    assert "action: [" in folder.versions()[1].files["rules.yaml"]


def test_an_edit_made_while_learning_ran_survives(tmp_path):
    folder = folder_with(tmp_path, RULES)
    base = folder.load()
    edit_by_hand(folder, "No wires.", "Never wire.")
    folder.save(edited(base, [add("new")]), "learn", base=base)
    assert [rule.reason for rule in folder.load().rules] == ["Too much.", "Never wire.", "r"]


@pytest.mark.parametrize("writes", range(4))
def test_a_crash_at_any_write_leaves_the_old_version_or_the_new(tmp_path, monkeypatch, writes):
    folder, real, left = folder_with(tmp_path), folder_module.write_atomic, iter(range(writes))

    def failing(path, data):
        if next(left, None) is None:
            raise OSError("No space left on device")
        real(path, data)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(folder_module, "write_atomic", failing)
        learn(folder, add("a"), add("b", "tool_policy"))
    survived = ids(folder)
    assert survived in ([], ["a", "b"])
    assert [record.id for record in parse(folder.on_disk()).records] == survived
    learn(folder, add("c", "tool_policy"))
    assert ids(folder) == [*survived, "c"]


def test_a_reader_never_sees_a_mix(tmp_path):
    folder = folder_with(tmp_path)
    writer = threading.Thread(
        target=lambda: [learn(folder, add(f"a{n}"), add(f"b{n}", "tool_policy")) for n in range(6)]
    )
    writer.start()
    while writer.is_alive():
        files = folder.read()
        assert files["rules.yaml"].count("id:") == files["tool_policy.yaml"].count("id:")
    assert len(ids(folder)) == 12


def test_a_shadow_candidate_follows_the_active_harness_until_promoted(tmp_path):
    folder = folder_with(tmp_path, RULES)
    shadow.stage(folder, edited(folder.load(), [add("trial")]), base=folder.load())
    learn(folder, add("later"))
    assert "trial" not in ids(folder)
    assert {rule.id for rule in shadow.candidate(folder).rules} == {"mine", "wires", "trial", "later"}
    shadow.promote(folder)
    assert "trial" in ids(folder)
    assert shadow.candidate(folder) is None


def test_a_second_candidate_does_not_silently_replace_the_first(tmp_path):
    folder = folder_with(tmp_path)
    base = folder.load()
    shadow.stage(folder, edited(base, [add("first")]), base=base, summary="the first")
    with pytest.raises(HarnessError, match=r"another candidate is in shadow \(the first\)"):
        shadow.stage(folder, edited(base, [add("second")]), base=base)
    shadow.stage(folder, edited(base, [add("second")]), base=base, replace=True)
    assert [rule.id for rule in shadow.candidate(folder).rules] == ["second"]


def test_accepting_what_is_in_shadow_ends_the_trial_and_one_rollback_undoes_it(tmp_path):
    folder = folder_with(tmp_path)
    base, trial = folder.load(), edited(folder.load(), [add("trial")])
    shadow.stage(folder, trial, base=base)
    assert [folder.save(trial, "learn", base=base).number for _ in range(2)] == [2, 2]
    with pytest.raises(HarnessError, match="no shadow candidate"):
        shadow.promote(folder)
    folder.rollback()
    assert (ids(folder), shadow.candidate(folder)) == ([], None)


def test_a_candidate_can_change_a_condition_that_holds_a_date(tmp_path):
    rule = "- {id: a, reason: r, when: {arg.day: {before: 2027-01-31}}, action: ask}"
    folder, later = folder_with(tmp_path, rule), parse(files_with(rule.replace("01-31", "02-28")))
    shadow.stage(folder, later, base=folder.load())
    shadow.promote(folder)
    assert folder.load() == later


def test_a_restore_says_what_it_drops(tmp_path, toprope):
    folder = folder_with(tmp_path, RULES)
    learn(folder, add("new"))
    edit_by_hand(folder, "above: 5", "above: 7")
    restoring = folder.restoring(2)
    assert "-    when: {amount: {above: 7}}" in restoring.diff
    assert [version.cause for version in restoring.dropped] == ["hand edit"]
    assert "dropped version 3 (your edits by hand)" in toprope("rollback", "--harness", tmp_path, "--to", 2).stdout
    with pytest.raises(HarnessError, match="nothing to restore"):
        folder.rollback(to=2)


def test_a_rollback_takes_back_its_exemption_and_keeps_one_added_by_hand(tmp_path):
    folder = folder_with(tmp_path, RULES)
    learn(folder, Edit(artifact="rules", operation="exempt", scope="mine", condition={"tool": "learned"}))
    edit_by_hand(folder, "- {tool: learned}", "- {tool: learned}\n      - tool: typed")
    folder.rollback()
    assert folder.load().rules[0].unless == ({"tool": "typed"},)


@given(st.text(max_size=30), st.sampled_from(["no", "1e3", "2027-01-01", "a: b", "*x", "null", "007"]))
def test_whatever_is_written_reads_back(text, word):
    files = files_with(RULES)
    record = Record(id="x", reason=text, when={"arg.to": [word, text]}, action="ask")
    edits = [
        Edit(artifact="tool_policy", operation="add", record=record),
        Edit(artifact="rules", operation="narrow", scope="mine", condition={"amount": {"below": 9}}),
        Edit(artifact="memory", operation="add", memory=Memory(id="m", topic=word, harmful=text)),
        Edit(artifact="tool_policy", operation="classify", scope=word, effects=("read",)),
    ]
    wanted = edited(parse(files), edits)
    assert parse(rewrite(files, wanted)) == wanted
