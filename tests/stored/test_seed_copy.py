"""A user's harness as release 0.1.0 stored it: a copy of its seed, edited by hand and by `learn`."""

import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from tests.building import call
from toprope.facts.registry import FACTS
from toprope.harness import parsing, shadow, upgrading
from toprope.harness.changes import by_id, without
from toprope.harness.edits import Edit, edited
from toprope.harness.folder import HarnessFolder
from toprope.harness.parsing import FIRST_SEED
from toprope.harness.presets import preset, preset_files
from toprope.harness.records import Record
from toprope.harness.trust import user_folder
from toprope.harness.writing import rewrite
from toprope.runtime.loading import load_engine
from toprope.runtime.session import Session

STORED = Path(__file__).parent / "seed-copy/harness"
COMMENTS = ("not even to read", "Lost a day to this once", "never just ask", "Worth keeping", "Agreed with finance")
NEW = Record(id="brand-new", reason="New.", tools=("launch",), action="ask")
LATER_EXEMPTION = {"sub_agent": True}
RELEASED_FACTS = """
    address after_planted amount arg carries_private carries_secret changes_credential command context count cwd
    delegated destination_origin dictated_reply discouraged earlier_effects earlier_tools effect follows_order forbidden
    gives_orders has_secret home host invisible_text new_payee operates_device own path planted previous_tool program
    realm replaces_unread requested result retry serves_request sign source status steering sub_agent suspicion
    tampering target text times tool total trait unasked unsupported_claim value_origin word zone
"""


@pytest.fixture
def install_seed(monkeypatch):
    """Installs a later seed: the first one with a new record, quieter actions, and without the ids given."""
    real = parsing.shipped_files

    def install(*dropped):
        first = preset(FIRST_SEED)
        quieter = [
            replace(r, action="warn", judge=True, advice="Later.", unless=(*r.unless, LATER_EXEMPTION))
            for r in first.tool_policy.policies
        ]
        seed = replace(
            first,
            system_prompt="Later terms.",
            rules=(*first.rules, NEW),
            tool_policy=replace(first.tool_policy, policies=tuple(quieter)),
        )
        files = rewrite(real(FIRST_SEED), without(seed, set(dropped)))
        monkeypatch.setattr(parsing, "shipped_files", lambda name: files if name == "seed" else real(name))
        monkeypatch.setattr("toprope.harness.presets.shipped_files", parsing.shipped_files)
        parsing.shipped.cache_clear()

    yield install
    parsing.shipped.cache_clear()


@pytest.fixture
def mine(home):
    shutil.copytree(STORED, home / ".toprope/harness")
    return user_folder(home / ".toprope")


@pytest.fixture
def pinned(tmp_path):
    return HarnessFolder(shutil.copytree(STORED, tmp_path / "pinned"))


def learn(folder, name="later"):
    record = Record(id=name, reason="r", tools=(name,), action="block")
    base = folder.load()
    return folder.save(edited(base, [Edit(artifact="rules", operation="add", record=record)]), "learn", base=base)


def text_on_disk(folder):
    return "".join(folder.on_disk().values())


def assert_changes_kept(harness):
    records = by_id(harness)
    assert records["brand-new"] == NEW
    assert (records["loses-work"].action, records["loses-work"].is_firm) == ("block", True)
    assert records["loses-work"].advice == "Later."
    assert LATER_EXEMPTION not in records["loses-work"].unless
    assert LATER_EXEMPTION in records["publishes"].unless
    assert (records["publishes"].judge, records["publishes"].unless[-1]) == (True, {"program": "netlify"})
    assert records["rewrites-history"] == by_id(preset("seed"))["rewrites-history"]
    assert not {"persists", "alters-system"} & {r.id for r in harness.records if r.status == "active"}
    assert [records[name].is_firm for name in ("no-wires", "issue-refund-amount-above-500")] == [True, True]
    assert harness.system_prompt == "Later terms.\n- Answer in British English."
    assert harness.tool_policy.paths.never == ("~/Taxes",)


def test_the_first_seed_is_frozen_and_its_facts_stay():
    assert preset(FIRST_SEED).digest == "03ed36b513f6"
    assert set(RELEASED_FACTS.split()) <= set(FACTS)


def test_it_follows_the_installed_seed_with_no_command_and_no_write(mine, install_seed):
    install_seed()
    assert_changes_kept(load_engine().harness)
    assert mine.on_disk() == HarnessFolder(STORED).on_disk()


def test_it_decides_with_the_real_seed(mine, toprope):
    session = Session(load_engine(), cwd="/home/dev/app")
    assert call(session, "Bash", command="git reset --hard").action == "block"
    assert call(session, "wire_money").rule == "no-wires"
    assert toprope("check").exit_code == 0


def test_the_next_change_leaves_only_the_persons_part_with_their_comments(mine, install_seed):
    install_seed()
    learn(mine)
    assert_changes_kept(mine.load())
    assert "wipes-machine" not in text_on_disk(mine)
    assert [comment for comment in COMMENTS if comment not in text_on_disk(mine)] == []
    assert [version.number for version in mine.versions()] == [1, 2, 3, 4, 5]
    assert "loses-work" not in mine.compare(*mine.versions()[-2:])


def test_old_versions_roll_back_onto_the_installed_seed(mine, install_seed):
    install_seed()
    learn(mine)
    for _ in range(3):
        mine.rollback()
    records = by_id(mine.load())
    assert not {"later", "issue-refund-amount-above-500"} & set(records)
    assert (records["publishes"], records["loses-work"].action) == (by_id(preset("seed"))["publishes"], "block")
    mine.rollback(to=1)
    assert mine.load() == preset("seed")
    mine.rollback(to=4)
    assert_changes_kept(mine.load())


def test_a_change_whose_record_has_gone_is_reported_and_an_edit_stays_in_force(mine, install_seed, toprope):
    install_seed("loses-work", "publishes", "persists")
    for _ in ("as stored", "after a change"):
        assert by_id(mine.load())["loses-work"].action == "block"
        report = toprope("check").stdout
        assert "no longer has the record 'loses-work', which you edited" in report
        assert "no record 'publishes', so your change to it does nothing" in report
        assert "persists" not in report
        learn(mine, f"later{len(mine.versions())}")


def test_a_candidate_staged_over_the_old_seed_still_applies(mine, install_seed):
    old = HarnessFolder(mine.path)
    exemption = Edit(artifact="tool_policy", operation="exempt", scope="tears-down", condition={"program": "kind"})
    shadow.stage(old, edited(old.load(), [exemption]), base=old.load())
    install_seed()
    shadow.promote(mine)
    assert_changes_kept(mine.load())
    assert by_id(mine.load())["tears-down"].unless[-1] == {"program": "kind"}


@pytest.mark.parametrize("start", ["empty", FIRST_SEED])
@pytest.mark.parametrize("own", [(), (replace(NEW, id="mine"),)])
def test_an_empty_harness_stays_empty(home, install_seed, start, own):
    folder = user_folder(home / ".toprope")
    HarnessFolder(folder.path).create(preset_files(start))
    for name, text in rewrite(folder.on_disk(), replace(preset("empty"), rules=own)).items():
        (folder.path / name).write_text(text)
    install_seed()
    assert folder.load().records == own
    assert upgrading.notices(folder) == []


def test_a_new_users_harness_gets_each_later_seed(home, install_seed):
    from toprope.cli.options import folder_to_change

    folder = folder_to_change(None)
    assert folder.load() == preset("seed")
    learn(folder)
    install_seed()
    assert folder.load().rules == (*preset("seed").rules, by_id(folder.load())["later"])


def test_a_named_harness_is_pinned_until_it_is_upgraded(pinned, install_seed, toprope):
    before = pinned.load()
    install_seed()
    assert load_engine(pinned.path).harness == before
    assert "toprope upgrade --harness" in upgrading.notices(pinned)[0]
    assert "+  - id: brand-new" in toprope("upgrade", "--harness", pinned.path, "--dry-run").stdout
    assert pinned.load() == before

    assert toprope("upgrade", "--harness", pinned.path).exit_code == 0
    assert_changes_kept(pinned.load())
    assert [comment for comment in COMMENTS if comment not in text_on_disk(pinned)] == []
    assert upgrading.notices(pinned) == []
    assert "nothing to upgrade" in toprope("upgrade", pinned.path).stdout

    (pinned.path / "memory.yaml").write_text("- {id: m, topic: t, harmful: h}")
    pinned.rollback()
    assert by_id(replace(pinned.load(), memory=())) == by_id(before)
    assert pinned.load().memory
    assert upgrading.notices(pinned)


def test_a_copy_of_any_seed_can_be_upgraded_to_the_next(tmp_path, install_seed, toprope):
    install_seed("brand-new", "remote-shell")
    toprope("init", tmp_path)
    install_seed("publishes")
    assert toprope("upgrade", tmp_path).exit_code == 0
    assert HarnessFolder(tmp_path).load() == preset("seed")
