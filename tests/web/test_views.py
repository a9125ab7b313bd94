import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.web.serving import TOKEN, Page
from toprope.web.excerpts import excerpt, merged

VIEWS = ["/", "/runs", "/marks", "/learn", "/history", "/evolution", "/live", "/harness"]
VIEWS += [f"/harness/{artifact}" for artifact in ("tool_policy", "memory", "system_prompt")]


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


@given(st.integers(0, 120), st.integers(0, 120), st.integers(0, 120))
def test_no_cut_shows_part_of_a_secret(longest, start, length):
    text = f"{'a ' * 20}{TOKEN} {'b ' * 20}"
    pieces = excerpt(text, longest, merged([(start, min(start + length + 1, len(text)))]))
    assert "a1B2" not in "".join(piece.text for piece in pieces)
