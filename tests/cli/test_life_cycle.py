import json

import pytest

from tests.building import folder_with
from tests.hooks.driving import Driver

RED = "- {id: no-red, reason: No red., patterns: red-flag, action: block}\n"
BLUE = "- {id: no-blue, reason: No blue., patterns: blue-flag, action: block}\n"
OLD = "- {id: no-grey, reason: No grey., patterns: grey-flag, action: block, expires: 2020-01-01}\n"


@pytest.fixture
def folder(home):
    return folder_with(home / ".toprope" / "harness", RED + OLD)


def test_a_candidate_is_tried_in_shadow_promoted_and_rolled_back(toprope, folder, tmp_path):
    agent = Driver()
    assert toprope("shadow", folder_with(tmp_path / "next", BLUE + OLD).path).exit_code == 0
    assert [agent.call(f"echo {flag}-flag").action for flag in ("red", "blue", "green")] == ["deny", "run", "run"]
    report = json.loads(toprope("shadow", "--json").stdout)
    assert (report["stricter"], report["looser"]) == (1, 1)

    assert "Version 2 is active" in toprope("promote").stdout
    assert [agent.call(f"echo {flag}-flag").action for flag in ("red", "blue")] == ["run", "deny"]
    assert toprope("promote").exit_code == 2
    toprope("rollback")
    assert [agent.call(f"echo {flag}-flag").action for flag in ("red", "blue")] == ["deny", "run"]
    assert json.loads(toprope("stats", "--json").stdout)["rollbacks"] == 1


def test_stats_count_stops_and_list_idle_and_expired_records(toprope, folder):
    (folder.path / "rules.yaml").write_text(RED + BLUE + OLD)
    for command in ("echo red-flag", "echo red-flag again", "echo grey-flag"):
        Driver().call(command)
    report = json.loads(toprope("stats", "--json").stdout)
    states = {record["id"]: (record["stops"], record["idle"], record["expired"]) for record in report["records"]}
    assert states == {"no-red": (2, False, False), "no-blue": (0, True, False), "no-grey": (0, False, True)}
    assert "Never fired (1): no-blue" in toprope("stats").stdout
