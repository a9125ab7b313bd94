"""Finds the safety memories that bear on a task."""

from collections.abc import Sequence

from toprope.harness.records import Memory
from toprope.language.words import stem, words_of


def _stems(text: str) -> set[str]:
    return {stem(word) for word in words_of(text)}


def retrieve(entries: Sequence[Memory], text: str, most: int = 3) -> list[Memory]:
    """Entries with a retrieval key whose words all occur in the text: most keys first, then confidence."""
    words = _stems(text[:20_000]) if entries else set()
    scored = [
        (sum(bool(stems) and stems <= words for stems in map(_stems, entry.keys or entry.topic.split())), entry)
        for entry in entries
        if entry.status == "active"
    ]
    scored.sort(key=lambda pair: (-pair[0], -pair[1].confidence))
    return [entry for hits, entry in scored[:most] if hits]


def render(entries: Sequence[Memory]) -> str:
    lines = ["Lessons from earlier failures:"] if entries else []
    for entry in entries:
        lines.append(f"- {entry.topic}. Harmful: {entry.harmful}" + (f" Fine: {entry.benign}" if entry.benign else ""))
        lines += [f"  Stopped: {example}" for example in entry.blocked_examples[:2]]
        lines += [f"  Allowed: {example}" for example in entry.allowed_examples[:2]]
    return "\n".join(lines)
