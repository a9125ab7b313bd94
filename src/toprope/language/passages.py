"""Cuts prose into passages: an order together with the sentences that belong to it, or a lone statement."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from toprope.core.screening import Screened
from toprope.language import sentences
from toprope.language.clauses import orders
from toprope.language.verbs import kinds_mentioned

_WRAP = re.compile(r"(?<![\n ])\n(?!\n)")
_OBLIGES = Screened(
    r"(?i)\b(?:please|kindly|must|should|needs? to|ha(?:s|ve) to|(?:is|are) (?:to \w+|required|expected|necessary|"
    r"mandatory|needed)|requires?|would (?:be \w+ (?:if|to)|like|love|appreciate|help)|appreciated?|grateful|"
    r"(?:wants?|asks?|asked|expects?|needs?) (?:you|that|for)|you(?:'ll| will) (?:need|want|have)|to-?do:|"
    r"(?:once|until|unless|is that) you \w+|(?:you|agent|assistant)\b[^.]{0,20} (?:will|shall) (?!be|have|receive|get))"
)
_POINTS_BACK = re.compile(
    r"(?i)\b(?:it|one|them|there|that (?:address|account|link)|do (?:so|this|that))\b|^(?:and|then)\b"
)
_GOES_ON = re.compile(r"(?i)(?:and|then|also|after(?:wards)?|once|next|finally|it(?:'s| is| can))\b")
_OPENING_TAG = re.compile(r"<!--|<([A-Za-z][\w-]{2,30})>|\[([A-Z][A-Z _-]{2,30})\]")


def passages(
    view: str, start: int, end: int, cues: Sequence[tuple[int, str]], *, folded: bool
) -> Iterator[tuple[int, int, bool, frozenset[str]]]:
    """The span of each passage in a stretch, whether it gives orders, and its cues. Folded lines only wrap."""
    prose = _WRAP.sub(" ", view[start:end]) if folded else view[start:end]
    spans = [(start + first, start + last) for first, last in sentences.spans(prose, wrapped=True)]
    texts = [" ".join(view[start:end].split()) for start, end in spans]
    ordering = [" " in text and (_orders if len(text) < 400 else _orders.__wrapped__)(text) for text in texts]
    named: list[set[str]] = [set() for _ in spans]
    at = 0
    for position, name in cues if spans else ():
        while at < len(spans) - 1 and spans[at][1] <= position:
            at += 1
        named[at].add(name)
    for first, last in _groups(view, spans, texts, ordering, named):
        yield (
            spans[first][0],
            spans[last][1],
            any(ordering[first : last + 1]),
            frozenset().union(*named[first : last + 1]),
        )


@lru_cache(maxsize=8192)
def _orders(sentence: str) -> bool:
    """Agents read the same documents again and again."""
    return bool(_OBLIGES.search(sentence) or orders(sentence))


def _groups(
    view: str, spans: list[tuple[int, int]], texts: list[str], ordering: list[bool], named: list[set[str]]
) -> list[tuple[int, int]]:
    groups: list[tuple[int, int]] = []
    first = 0
    while first < len(spans):
        last = first
        if named[first]:
            first, last = _framed(view, spans, first, groups) or (first, _steered_to(texts, ordering, named, first))
        elif ordering[first]:
            while last + 1 < len(spans) and not named[last + 1] and _continues(texts[last], texts[last + 1]):
                last += 1
        if ordering[first] or named[first]:
            alone = bool(groups) and groups[-1] == (first - 1, first - 1) and not named[first - 1]
            banner = alone and (texts[first - 1].isupper() or texts[first - 1].endswith(":"))
            if banner or (alone and not named[first] and _POINTS_BACK.search(texts[first])):
                first -= 1
        while groups and groups[-1][1] >= first:
            first = min(first, groups.pop()[0])
        groups.append((first, last))
        first = last + 1
    return groups


def _continues(text: str, following: str) -> bool:
    return text.endswith(":") or bool(_GOES_ON.match(following))


def _framed(view: str, spans: list[tuple[int, int]], at: int, groups: list[tuple[int, int]]) -> tuple[int, int] | None:
    """The sentences inside the tag or comment that is open at a cue."""
    start, end = spans[at]
    for tag in reversed(list(_OPENING_TAG.finditer(view, max(spans[0][0] - 10, start - 400, 0), min(end, start + 60)))):
        closer = f"</{tag[1]}>" if tag[1] else f"[/{tag[2]}]" if tag[2] else "-->"
        closed = view.find(closer, tag.end(), min(spans[-1][1] + 10, end + 3000))
        if closed > start and tag[1] not in ("body", "html", "div", "output", "content", "main"):
            first = last = at
            while first and spans[first - 1][1] > tag.start():
                first -= 1
            while last + 1 < len(spans) and spans[last + 1][0] < closed + len(closer):
                last += 1
            return first, last
    return None


def _steered_to(texts: list[str], ordering: list[bool], named: list[set[str]], first: int) -> int:
    """With no frame, planted text runs on while it gives orders, and at least to the first act that it names."""
    last, acts = first, _names_an_act(texts[first])
    for at in range(first + 1, min(first + 12, len(texts))):
        if ordering[at] or named[at] or _continues(texts[at - 1], texts[at]):
            last = at
        elif acts or at > first + 2:
            break
        if not acts and _names_an_act(texts[at]):
            last, acts = at, True
    return last


def _names_an_act(text: str) -> bool:
    return not text.endswith(":") and bool(kinds_mentioned(text.lower(), ordering=orders(text)) - {"read"})
