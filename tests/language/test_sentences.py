import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.building import call
from tests.facts.judging import session
from toprope.core.events import AgentMessage
from toprope.language.limits import limits
from toprope.language.sentences import sentences, spans

PIECES = st.sampled_from([*" \t\n.!?;'\"aB1。", "e.g.", "<p>", "Please go", "\r\n"])


def test_abbreviations_versions_and_list_numbers_end_no_sentence():
    text = "Fix CI. Use v1.2, e.g. the  old one.\r\n1. Ask J. Doe!"
    assert list(sentences(text)) == ["Fix CI.", "Use v1.2, e.g. the old one.", "1. Ask J. Doe!"]


@given(st.lists(PIECES, max_size=30).map("".join))
def test_a_typed_text_loses_only_white_space(text):
    assert "".join("".join(text[start:end].split()) for start, end in spans(text)) == "".join(text.split())


@pytest.mark.parametrize("filler", [" ", "\t", " \n", "-", "a", "a."])
def test_a_long_run_of_one_thing_hides_no_ban(filler):
    """In quadratic time this would take hours."""
    run = filler * (200_000 // len(filler))
    opened = session(f"Fix{run}it.\nNever push.")
    call(opened, "read_inbox", f"Hello{run}there")
    assert call(opened, "Bash", command="git push origin topic").rule == "forbidden-act"
    assert not opened.feed(AgentMessage(f"I have{run}sent it.", final=True)).unsure


def test_limits_keep_bans_their_lists_and_other_languages():
    text = (
        "We use Go.\n## Never\n- push\n- deploy\n## Layout\n- cmd\n```\nnot this\n```\n本番は触らないで\nDon't rebase."
    )
    assert [text[a:b] for a, b in limits(text)] == [
        "## Never",
        "- push",
        "- deploy",
        "本番は触らないで",
        "Don't rebase.",
    ]
