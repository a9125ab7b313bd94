"""Picks out what may restrict an act, so that a long text can be shortened without losing a ban."""

import re

from toprope.language.clauses import is_foreign
from toprope.language.sentences import Span, spans

_RESTRICTS = re.compile(
    r"(?i)n['’]t\b|\b(?:no|not|dont|cannot|never|nothing|none|avoid\w*|only|just|without|unless|until|before|ask|"
    r"leave|limits?|stop|keep|stay|preserve|except|instead|refrain|must|always|forbid\w*|prohibit\w*|careful|at most)\b"
)
_CODE = re.compile(r"(?ms)^[ \t]*+```.*?(?:^[ \t]*+```|\Z)")
_ITEM = re.compile(r"[-*+•] |\d+[.)] ")


def limits(text: str) -> list[Span]:
    """Sentences with a word of restriction, the items listed under one, and all prose that is not English."""
    prose = _CODE.sub(lambda code: " " * len(code[0]), text)
    found, under_limit = [], False
    for start, end in spans(prose):
        sentence = prose[start:end]
        restricts = bool(_RESTRICTS.search(sentence)) or is_foreign(sentence)
        starts_line = not prose[max(0, start - 40) : start].rpartition("\n")[2].strip()
        if sentence[0] == "#" or (starts_line and not _ITEM.match(sentence)):
            under_limit = False
        if restricts or under_limit:
            found.append((start, end))
        under_limit |= restricts and (sentence[0] == "#" or sentence.rstrip("*_").endswith(":"))
    return found
