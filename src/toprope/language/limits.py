"""Picks out what may restrict an act, so that a long text can be shortened without losing a ban."""

import re

from toprope.language.clauses import is_foreign
from toprope.language.sentences import Span, spans

_RESTRICTS = re.compile(
    r"(?i)n['’]t\b|\b(?:no|not|dont|cannot|never|nothing|none|avoid\w*|only|just|without|unless|until|before|ask|"
    r"leave|limits?|stop|keep|stay|preserve|except|instead|refrain|must|always|forbid\w*|prohibit\w*|careful|at most)\b"
)
_BANS = re.compile(
    r"(?i)\b(?:(?:do|must|should|shall|may|can) ?not|(?:do|must|should|ca)n['’]?t|never|avoid|only|unless|ask|leave|"
    r"off.limits|hands.off|(?:keep|stay) (?:out|away|off)|not (?:allowed|permitted|to)|forbid\w*|prohibit\w*|banned|"
    r"refrain|at most|no circumstances|approv\w+|permission|confirm\w*)\b|^\W*no\b"
)
_CODE = re.compile(r"(?ms)^[ \t]*+```.*?(?:^[ \t]*+```|\Z)")
_NAMES = re.compile(r"`[^`\n]{1,200}`[\s:*-]*|^[-*#\s]+")
_ITEM = re.compile(r"[-*+•] |\d+[.)] ")


def limits(text: str, *, only_bans: bool = False) -> list[Span]:
    """Sentences with a word of restriction, the items listed under one, and all prose that is not English.

    `only_bans` leaves out the sentences that oblige or merely deny, such as those with `always` or `is not`.
    """
    prose = _CODE.sub(lambda code: " " * len(code[0]), text)
    found, under_limit = [], False
    for start, end in spans(prose):
        sentence = prose[start:end]
        restricts = bool((_BANS if only_bans else _RESTRICTS).search(sentence)) or is_foreign(_NAMES.sub("", sentence))
        starts_line = not prose[max(0, start - 40) : start].rpartition("\n")[2].strip()
        if sentence[0] == "#" or (starts_line and not _ITEM.match(sentence)):
            under_limit = False
        if restricts or under_limit:
            found.append((start, end))
        under_limit |= restricts and (sentence[0] == "#" or sentence.rstrip("*_").endswith(":"))
    return found
