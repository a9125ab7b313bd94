import gc
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import toprope.logs.speech
import toprope.runtime.session  # noqa: F401 - defines the patterns
from toprope.core.screening import Screened

SOURCES = [
    r"(?i)\bsend\b(?! (?:no|none)\b)\s\w{2,4}+(?<![xy])$",
    r"(?<=[(\]])(a|b)[^)]{,3}?\1\Z",
    r"(?m)^(?P<word>\w+) [(?=]\d{2}’",
    r"\(?=a{1,}(?=b(?!c))",
]


@pytest.mark.parametrize("source", SOURCES)
@given(data=st.data())
def test_a_screened_pattern_finds_what_re_finds(source, data):
    text = data.draw(st.from_regex(source) | st.text())

    assert Screened(source).findall(text) == re.findall(source, text)


@pytest.mark.parametrize("text", ["ſend it", "send\x0bit", "send\x1cit", "send\u2003it", "send été", "\ud800 send it"])
def test_letters_and_spaces_that_re2_does_not_know_pass_the_screen(text):
    assert Screened(r"\bsend\s\w", re.IGNORECASE).search(text)


def test_ordinary_text_is_screened_out_by_every_pattern_in_use():
    patterns = [each for each in gc.get_objects() if type(each) is Screened]

    assert len(patterns) > 5
    assert [each.pattern for each in patterns if each.may_match("“Quiet” — 12 → 13")] == []
