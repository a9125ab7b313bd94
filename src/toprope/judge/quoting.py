"""Short, masked quotations of a run's text, which cannot pass for any other part of the question."""

import json
import re
from collections.abc import Callable, Iterable, Sequence

from toprope.judge.escaping import escape

CUT = " […] "
_MASKED_WHOLE = 60_000
_MARGIN = 6000
"""A longer text is first cut this far from what is kept, so that masking still sees each secret whole."""
_UNSEEN = re.compile(
    "[\x7f-\x9f\u200b-\u200f\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff\U000e0000-\U000e007f]",
)

Span = tuple[int, int]
Mask = Callable[[str], str]


def quoted(text: str) -> str:
    """One line of JSON, with tags and invisible characters spelled out."""
    line = json.dumps(text.strip(), ensure_ascii=False)
    return escape(_UNSEEN.sub(lambda found: json.dumps(found[0])[1:-1].replace("\x7f", "\\u007f"), line))


def joined(text: str, spans: Iterable[Span]) -> str:
    """Those stretches of the text, with a mark for each gap."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        # A gap no longer than its mark is not worth cutting.
        if merged and start <= merged[-1][1] + len(CUT):
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((max(start, 0), end))
    if not merged:
        return CUT
    head, tail = CUT if merged[0][0] else "", CUT if merged[-1][1] < len(text) else ""
    return head + CUT.join(text[start:end] for start, end in merged) + tail


def excerpt(text: str, mask: Mask, room: int, focus: Sequence[str] = (), reach: int = 200) -> str:
    """About `room` characters from the two ends, and `reach` on each side of where each `focus` first stands."""
    if len(text) > _MASKED_WHOLE:
        text = joined(text, _spans(text, room + 3 * _MARGIN, focus, reach + _MARGIN))
    text = mask(text).strip()
    return text if len(text) <= room * 1.2 else joined(text, _spans(text, room, [*map(mask, focus)], reach))


def _spans(text: str, room: int, focus: Sequence[str], reach: int) -> list[Span]:
    found = [(at - reach, at + len(each) + reach) for each in focus if (at := text.find(each)) >= 0]
    return [(0, room * 2 // 3), (max(len(text) - room // 3, 0), len(text)), *found]
