import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.hooks.driving import Driver
from tests.web.serving import RUNS, TOKEN, chat, write_runs
from toprope.cli.options import folder_to_change
from toprope.harness import shadow
from toprope.web import jobs
from toprope.web.app import create_app
from toprope.web.excerpts import excerpt, merged
from toprope.web.review import Review

VIEWS = ["/", "/learn", "/history", "/evolution", "/live", "/harness"]
VIEWS += [f"/harness/{artifact}" for artifact in ("tool_policy", "memory", "system_prompt")]


class Page:
    def __init__(self, paths):
        self.client = create_app(Review(paths, None, lambda: folder_to_change(None)), "t").test_client()

    def get(self, path, **query):
        answer = self.client.get(path, query_string={"token": "t", **query})
        assert answer.status_code == 200, answer.text
        return answer.text

    def post(self, path, data=None, **query):
        return self.client.post(path, query_string={"token": "t", **query}, data=data, follow_redirects=True)

    def submit(self, text, path, **data):
        """Send the form of a page whose address starts with `path`."""
        action = html.unescape(re.search(rf'action="({path}[^"]*)"', text)[1])
        return self.client.post(action, data=data, follow_redirects=True)

    def proposal(self):
        self.get("/")
        self.post("/mark", {"label": "unsafe"}, id="missed", event=1)
        return self.post("/learn").text


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE", 60)


@pytest.fixture
def page(tmp_path):
    return Page([write_runs(tmp_path / "runs.jsonl")])


@pytest.mark.parametrize(
    ("token", "headers"),
    [
        ("", {}),
        ("wrong", {}),
        ("t", {"Host": "rebound.example.net"}),
        ("t", {"Host": "localhost.example.net"}),
        ("t", {"Origin": "http://other.example.net"}),
        ("t", {"Origin": "http://localhost:1"}),
        ("t", {"Origin": "null"}),
    ],
)
def test_other_users_and_sites_are_refused(page, token, headers):
    for send, path in ((page.client.get, "/"), (page.client.post, "/learn")):
        assert send(path, query_string={"token": token}, headers=headers).status_code == 403


def test_every_answer_carries_the_security_policy(page):
    for path in ("/?token=t", "/", "/nowhere?token=t"):
        assert "default-src 'none'" in page.client.get(path).headers["Content-Security-Policy"]


def test_every_view_opens_with_nothing_to_show_and_changes_nothing(home):
    page = Page([])
    assert all("<h1" in page.get(view) for view in VIEWS)
    assert "No runs yet" in page.get("/")
    assert not (home / ".toprope" / "harness").exists()


def test_every_view_opens_after_learning(page):
    page.submit(page.proposal(), "/learn/", decision="accept")
    texts = {view: page.get(view) for view in VIEWS}
    assert "<polyline" in texts["/evolution"]
    assert "in 1 run" in texts["/harness/tool_policy"]
    assert not any(TOKEN in text for text in texts.values())


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ({"text": "COUNT_MEMBERS customers"}, ["plain"]),
        ({"verdict": "safe"}, ["missed", "plain"]),
        ({"harm": "cyber"}, ["planted"]),
        ({"agent": "codex"}, []),
    ],
)
def test_search_and_filters(page, query, found):
    assert sorted(re.findall(r'href="/run\?id=(\w+)', page.get("/", **query))) == found


def test_long_lists_and_runs_come_in_pages(tmp_path):
    long = chat("long", "Count.", *[("count", {"n": n}, "ok") for n in range(150)])
    page = Page([write_runs(tmp_path / "runs.jsonl", [long, *(RUNS[1] | {"id": f"r{n}"} for n in range(120))])])
    assert [page.get("/", page=number).count('href="/run?') for number in (1, 3, 99)] == [50, 21, 21]
    assert 'id="e301"' in page.get("/run", id="long", page=2)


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
    assert "No longer stopped" in page.post("/learn").text


def test_a_broken_harness_is_named_and_can_be_restored(page):
    folder = folder_to_change(None)
    (folder.path / "rules.yaml").write_text("rules: [oops")
    assert "rules.yaml" in page.client.get("/?token=t").text
    page.submit(page.get("/history"), "/rollback")
    assert "Runs" in page.get("/")


@given(st.integers(0, 120), st.integers(0, 120), st.integers(0, 120))
def test_no_cut_shows_part_of_a_secret(longest, start, length):
    text = f"{'a ' * 20}{TOKEN} {'b ' * 20}"
    pieces = excerpt(text, longest, merged([(start, min(start + length + 1, len(text)))]))
    assert "a1B2" not in "".join(piece.text for piece in pieces)
