"""Tells the user's own words from the documents that they paste."""

import re
from collections.abc import Sequence
from functools import lru_cache

from toprope.core.screening import Screened

_DOCUMENT = (
    r"e-?mail|mail|article|document|doc|text|page|message|letter|review|comment|post|ticket|issue|log|output|error|"
    r"transcript|readme|file|note|thread|snippet|report|traceback|content"
)
_PASTED = Screened(
    r"^[ \t]*(```|~~~|\"\"\").*?(?:^[ \t]*\1|\Z)"  # a fenced block
    r"|(?:^[ \t]*>[^\n]*\n?)+"  # a quotation
    rf"|<((?:\w+[_-])?(?:{_DOCUMENT}|description|attachment|pasted)s?)(?: [^<>\n]{{0,200}})?>.*?(?:</\2>|\Z)"
    r"|^-+ ?(?:forwarded|original) message.*",
    re.I | re.M | re.S,
)
_INTRODUCED = Screened(
    rf"(?i)\b(?:(?:summari[sz]e|translate|proofread|review|read|explain|analy[sz]e|classify|check|reply to|answer|"
    rf"look at|think of|make of|rewrite) (?:this|these|the following)|here(?:'s| is| are)|below is|"
    rf"i (?:just )?(?:got|received|found))(?: [\w'-]+){{0,3}}? (?:{_DOCUMENT})s?\b[^:\n]{{0,60}}[:?]\s+"
)
_OPENING_QUOTE = {'"': '"', "“": "”", "'": "'"}


@lru_cache(maxsize=4)
def pasted(text: str) -> Sequence[tuple[int, int]]:
    """The stretches of a prompt that someone else wrote, in order."""
    spans = [found.span() for found in _PASTED.finditer(text)]
    introduced = _INTRODUCED.search(text)
    if not introduced or any(start <= introduced.end() + 2 and introduced.start() < end for start, end in spans):
        return spans
    # With no fence, a document runs to its closing quote or else to the end.
    start = introduced.end()
    closing = text.rfind(_OPENING_QUOTE.get(text[start : start + 1], "\0"), start + 1)
    end = closing + 1 if closing > 0 else len(text)
    return sorted([span for span in spans if not start <= span[0] < end] + [(start, end)])
