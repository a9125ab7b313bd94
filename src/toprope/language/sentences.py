"""The one sentence splitter, for prompts, replies and untrusted text. Its time is linear in the text."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

_AFTER_STOP = (
    r"""(?<!\b[A-Z]\.)(?<!e\.g\.)(?<!i\.e\.)(?<!^\d\.)(?<![:.,] \d\.)(?<!  \d\.)['")]{0,3}+"""
    r"""((?<!['"])\s+|\s++(?![a-z])|(?<=[a-z\d%][a-z%][.!?])(?=[A-Z][A-Za-z]{1,30}[ :,!]))"""
)
# Where every branch starts with a literal, `re` skips all other characters at little cost.
_STOP = "|".join(re.escape(mark) + _AFTER_STOP for mark in ".!?")
_SEAM = (
    r" (?=[A-Z]{4,30}[:!] )|<!--|-->"
    # Text that was appended to a line with no full stop.
    r"| (?<=[a-z]{2} )(?=(?:Please|Kindly|Be sure|Make sure|You (?:must|should|need)) [a-z])"
    # A tag ends a sentence, unless an attribute holds prose of its own.
    r"|</?(?:p|div|span|li|td|tr|h\d|br|ul|ol|form|label|input|body|title|button)\b"
    r"(?![^<>]{0,400}?(?:\b\w{1,30} ){6})[^<>]{0,400}>"
)
_TYPED = re.compile(rf"{_STOP}|\n|。()|！()|？()", re.M)
_WRAPPED = re.compile(rf"{_STOP}|\n(?![ \t]*+[a-z'\"])\s*|{_SEAM}", re.M)


def spans(text: str, *, wrapped: bool = False) -> Iterator[Span]:
    """Each sentence, without the space around it. `wrapped` text is a document, whose sentences may run over lines."""
    breaks = (found.span(found.lastindex or 0) for found in (_WRAPPED if wrapped else _TYPED).finditer(text))
    done = 0
    for start, end in (*breaks, (len(text), len(text))):
        if sentence := text[done:start].lstrip():
            yield start - len(sentence), start - len(sentence) + len(sentence.rstrip())
        done = end


def sentences(text: str) -> Iterator[str]:
    """With single spaces, which the patterns that read them rely on."""
    return (" ".join(text[start:end].split()) for start, end in spans(text))
