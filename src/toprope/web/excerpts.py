"""A long, untrusted text cut down for a page, with passages highlighted and secrets masked."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from toprope.core import secrets
from toprope.facts.provenance.readable import SMUGGLED

AROUND = 300
"""Characters kept on each side of a highlighted passage."""
LONGEST_PASSAGE = 1_200

Span = tuple[int, int]


class Piece(NamedTuple):
    text: str = ""
    passage: Span | None = None
    """For a highlighted piece: where it stands in the original text."""
    left_out: int = 0


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that overlap joined."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def excerpt(
    text: str, longest: int, passages: Sequence[Span] = (), known: secrets.KnownSecrets | None = None
) -> list[Piece]:
    """The first `longest` characters, and each passage with its surroundings. `passages` are as `merged` gives them."""
    # Secrets are found in the whole text: a piece might hold half of one, or lack the name that gives it away.
    hidden = list((known or secrets).find(text))
    around = [
        (max(start - AROUND, 0), min(end, start + max(longest, LONGEST_PASSAGE)) + AROUND) for start, end in passages
    ]
    pieces, done = [], 0
    for start, end in merged([(0, longest), *around]):
        if start > done:
            pieces.append(Piece(left_out=start - done))
        done = start
        for passage in (passage for passage in passages if start <= passage[0] < end):
            last = min(passage[1], end)
            pieces += [
                Piece(_cut(text, done, passage[0], hidden)),
                Piece(_cut(text, passage[0], last, hidden), passage),
            ]
            done = last
        pieces.append(Piece(_cut(text, done, end, hidden)))
        done = end
    return [piece for piece in (*pieces, Piece(left_out=max(len(text) - done, 0))) if piece != Piece()]


def _cut(text: str, start: int, end: int, hidden: Sequence[Span]) -> str:
    parts = []
    for first, last in hidden:
        if first < end and start < last and start < end:
            parts += [text[start:first], secrets.MASK]
            start = last
    return SMUGGLED.sub(lambda found: _revealed(found[0]), "".join([*parts, text[start:end]]))


def _revealed(tags: str) -> str:
    """A model reads these characters and a screen shows none of them."""
    return f"[invisible text: {''.join(chr(ord(tag) & 0x7F) for tag in tags)}]"
