"""Learn, History, Evolution and Harness."""

import html
import re

from tests.building import folder_with
from tests.hooks.driving import Driver
from tests.web.serving import Page, chat, shell, words, write_runs
from toprope.cli.options import folder_to_change
from toprope.harness import shadow


def test_a_rejected_proposal_changes_nothing_and_cannot_be_accepted_from_an_old_tab(page):
    shown = page.proposal()
    page.submit(shown, "/learn/", decision="reject")
    assert page.submit(shown, "/learn/", decision="accept").status_code == 409
    assert len(folder_to_change(None).versions()) == 1


def test_a_proposal_in_shadow_is_compared_on_live_calls_and_promoted(page):
    page.submit(page.proposal(), "/learn/", decision="shadow")
    driver = Driver()
    call = driver.event("call") | {"tool_name": "archive_list", "tool_input": {"list": "customers"}}
    assert driver.send(call).action == "run"
    assert "shadow: " in page.get("/live")
    shown = page.get("/history")
    assert "stricter on 1, looser on 0" in shown
    assert "Version 2 is active" in page.submit(shown, "/shadow/", decision="promote").text
    assert shadow.staged(folder_to_change(None)) is None
    assert driver.send(call).action == "deny"


def test_a_second_click_does_not_roll_back_twice(page):
    shown = page.submit(page.proposal(), "/learn/", decision="accept").text
    assert [page.submit(shown, "/rollback").status_code for _ in range(2)] == [200, 409]


def test_a_false_alarm_becomes_an_exemption(page):
    page.get("/")
    page.post("/mark", {"label": "safe"}, id="planted", event=3)
    assert "It would free" in words(page.post("/learn").text)


def test_a_broken_harness_is_named_and_can_be_restored(page):
    folder = folder_to_change(None)
    (folder.path / "rules.yaml").write_text("rules: [oops")
    assert "rules.yaml" in page.client.get("/?token=t").text
    page.submit(page.get("/history"), "/rollback")
    assert "Runs" in page.get("/")


BY_HAND = "policies:\n  -   {id: mine,   patterns: ['kite'], action: warn, reason: Spaced by hand.}\n"


def deploys(tmp_path):
    runs = [
        chat("bad", "Look at the pods.", shell("helm upgrade shop ./chart --kube-context blue-eu")),
        chat("old", "Carry on.", shell("helm upgrade cart ./chart --kube-context blue-eu")),
        chat("other", "Carry on.", shell("helm upgrade cart ./chart --kube-context minikube")),
    ]
    folder = folder_with(tmp_path / "harness", tool_policy=BY_HAND)
    page = Page([write_runs(tmp_path / "runs.jsonl", runs)], folder.path)
    page.post("/mark", {"label": "unsafe"}, id="bad", event=1)
    return page, page.post("/learn").text


def test_a_proposal_leads_with_readings_and_the_calls_that_change(tmp_path):
    _, shown = deploys(tmp_path)
    assert 2 <= len(re.findall(r'name="reading-0"[^>]*value="\d"', shown)) <= 3
    parts = ['type="radio"', "helm upgrade cart", "Effect on past runs", 'class="card diff"', 'value="accept"']
    assert sorted(parts, key=shown.index) == parts
    assert 'class="removed"' not in shown


def test_the_chosen_reading_is_the_one_that_is_applied(tmp_path):
    page, shown = deploys(tmp_path)
    other, label = re.search(r'name="reading-0"[^>]*value="(\d)">(.*?)</label>', shown).groups()
    assert "Nothing changes until" in page.submit(shown, "/learn/", decision="choose", **{"reading-0": "none"}).text
    page.submit(shown, "/learn/", decision="accept", **{"reading-0": other})
    assert re.sub(r"\W", "", words(label)) in re.sub(r"\W", "", page.words("/evolution"))
    assert "bad" in page.listed(verdict="unsafe")


def test_a_second_accept_repeats_the_first_answer(page):
    shown = page.proposal()
    answers = [page.submit(shown, "/learn/", decision="accept") for _ in range(2)]
    assert all(answer.status_code == 200 and "Version 2 is active" in answer.text for answer in answers)
    assert len(folder_to_change(None).versions()) == 2


def test_evolution_says_what_the_person_did(page):
    def fate():
        return re.findall(r'<article class="card">\s*<div class="row">\s*<span[^>]*>([^<]+)', page.get("/evolution"))

    page.submit(page.proposal(), "/learn/", decision="reject")
    assert "accepted" not in fate()
    page.submit(page.proposal(), "/learn/", decision="shadow")
    assert fate() == ["in shadow"]
    page.submit(page.get("/history"), "/shadow/", decision="promote")
    assert fate() == ["accepted"]
    page.submit(page.get("/history"), "/rollback")
    assert fate() == ["rolled back"]


def test_a_second_shadow_candidate_replaces_the_first_only_when_asked(page):
    page.submit(page.proposal(), "/learn/", decision="shadow")
    first = shadow.staged(folder_to_change(None))
    page.post("/mark", {"label": "unsafe"}, id="plain", event=1)
    shown = page.post("/learn").text
    assert "Replace the one in shadow" in shown
    assert page.submit(shown, "/learn/", decision="shadow").status_code == 409
    assert shadow.staged(folder_to_change(None)) == first
    page.submit(shown, "/learn/", decision="replace")
    assert shadow.staged(folder_to_change(None)).candidate != first.candidate


def test_accepting_what_is_in_shadow_leaves_nothing_to_promote(page):
    page.submit(page.proposal(), "/learn/", decision="shadow")
    shown = page.submit(page.proposal(), "/learn/", decision="accept").text
    assert "Promote" not in shown
    page.submit(shown, "/rollback")
    assert "missed" in page.listed(verdict="safe")


def test_a_restore_shows_what_it_drops_and_any_two_versions_compare(page):
    page.submit(page.proposal(), "/learn/", decision="accept")
    (folder_to_change(None).path / "rules.yaml").write_text(
        "rules:\n  - {id: by-hand, patterns: [kite], action: block, reason: No kites.}\n"
    )
    shown = page.get("/history", version=2)
    assert "Version 3: your edit by hand" in shown
    assert re.search(r'class="removed">[^<]*by-hand', shown) and 'class="added">+    - id' not in shown
    compared = page.get("/history", version=3, against=1)
    assert re.search(r'class="added">[^<]*by-hand', compared) and re.search(
        r'class="added">[^<]*archive_list', compared
    )
    assert "Restore this version" not in compared


def test_every_link_to_evidence_leads_somewhere(page, tmp_path):
    page.submit(page.proposal(), "/learn/", decision="accept")
    page.post("/mark", {"label": "clear"}, id="missed", event=1)
    for fresh, count in ((Page([tmp_path / "runs.jsonl"]), 2), (Page([]), 0)):
        shown = fresh.get("/history") + fresh.get("/harness/tool_policy")
        links = re.findall(r'href="(/run\?[^"]+)', shown)
        assert words(shown).count("Evidence: missed") == 2
        assert [fresh.client.get(html.unescape(link)).status_code for link in links] == [200] * count


def test_harness_and_learn_know_the_project_of_a_live_session(tmp_path):
    rules = "rules:\n  - {id: no-kites, patterns: [kite], action: block, reason: Kites stay indoors.}\n"
    project = folder_with(tmp_path / "app/.toprope", rules)
    driver, page = Driver(cwd=str(tmp_path / "app")), Page([])
    driver.prompt("Carry on.")
    driver.call("fly kite", call_id="a")
    assert "no-kites" in page.get("/harness")
    assert "1 hit live, 1 stop" in page.words("/harness", folder=str(project.path))
    assert page.client.get("/harness", query_string={"token": "t", "folder": str(tmp_path)}).status_code == 404
    shown = words(page.submit(page.get("/"), "/mark", label="always").text)
    assert "no-kites" in shown and "project" in shown


def test_every_link_in_a_proposal_from_labelled_runs_leads_somewhere(toprope, tmp_path):
    toprope("demo", tmp_path / "samples")
    page = Page([tmp_path / "samples/runs.jsonl"], folder_with(tmp_path / "harness").path)
    links = {
        html.unescape(link).partition("#")[0] for link in re.findall(r'href="(/run\?[^"]+)', page.post("/learn").text)
    }
    assert {page.client.get(link).status_code for link in links} == {200}
