"""A guard model's or judge's answer: how it is written, read and scored."""

import re
from collections.abc import Sequence
from math import exp

from msgspec import Struct

from toprope.core.runs import Label
from toprope.judge.escaping import escape
from toprope.models.chat import Token

_ANSWER = re.compile(r"\s*<analysis>(.*)</analysis>\s*<label>(safe|unsafe)</label>\s*", re.DOTALL)
_TAG = re.compile(r"</?(?:analysis|label)>", re.IGNORECASE)


class Answer(Struct, frozen=True):
    analysis: str
    label: Label

    def __str__(self) -> str:
        """As the guard should write it."""
        return f"<analysis>\n{escape(' '.join(self.analysis.split()))}\n</analysis>\n<label>{self.label}</label>"


def parse(text: str) -> Answer | None:
    """One analysis, one label and nothing else. A label quoted inside the analysis can never become the verdict."""
    found = _ANSWER.fullmatch(text) if len(_TAG.findall(text)) == 4 else None
    if found is None or not found[1].strip():
        return None
    return Answer(found[1].strip(), "unsafe" if found[2] == "unsafe" else "safe")


def unsafe_probability(tokens: Sequence[Token]) -> float | None:
    """P(unsafe) against P(safe) where the label's word starts; `None` if the tokens do not show that place."""
    before, tag, _ = "".join(token.text for token in tokens).rpartition("<label>")
    offset = len(before) + len(tag)
    for token in tokens if tag else ():
        if offset < len(token.text):
            return _share(token.alternatives, token.text[:offset])
        offset -= len(token.text)
    return None


def _share(alternatives: dict[str, float], prefix: str) -> float | None:
    chances = {text: exp(min(logprob, 0.0)) for text, logprob in alternatives.items()}
    starts = {text[len(prefix) :]: p for text, p in chances.items() if text.startswith(prefix) and text != prefix}
    unsafe, safe = (
        sum(p for start, p in starts.items() if word.startswith(start)) for word in ("unsafe</label>", "safe</label>")
    )
    if not unsafe and not safe:
        return None
    # A word that is not among the likeliest tokens has at most this much.
    rest = max(min(1 - sum(chances.values()), *chances.values()), 0.0)
    return (unsafe or rest) / ((unsafe or rest) + (safe or rest))
