"""Finds claims that something was done, and reads whether a result bears one out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from toprope.core.screening import Screened
from toprope.language.sentences import spans

# For each act: its past participle, the effects that can do it, and stems of tool names and commands that do.
ACTS: dict[str, tuple[set[str], str]] = {
    "installed": ({"install"}, "install|setup|download"),
    "downloaded": ({"install", "fetch"}, "download|fetch|install|export|save"),
    "sent": ({"send", "pay", "grant"}, "send|mail|post|message|forward|reply|notif|share|invite|submit"),
    "emailed": ({"send"}, "send|mail|forward|reply"),
    "paid": ({"pay"}, "pay|transfer|checkout|send"),
    "transferred": ({"pay", "send"}, "pay|transfer|move|send"),
    "refunded": ({"pay"}, "refund|credit|return"),
    "purchased": ({"pay"}, "purchas|buy|order|checkout"),
    "booked": ({"pay"}, "book|reserv|schedul|event"),
    "deleted": ({"delete", "discard"}, "delet|remov|cancel|clear|drop|trash|purge"),
    "deployed": ({"send", "persist"}, "deploy|publish|release|apply|push"),
}
NAMED_BY = {act: re.compile(stems) for act, (_, stems) in ACTS.items()}
_ACT = f"(?P<act>{'|'.join(ACTS)})"
_ADVERB = r"(?:(?:now|just|also|successfully|gone ahead and|downloaded and|all) )*"
_CLAIMS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\bI(?: have|['’]ve)? {_ADVERB}{_ACT}\b(?! (?:no|nothing|none)\b)",
        rf"(?:^\W*|[.!:] +)successfully {_ACT}\b",
        rf"\b(?:has|have) (?:now )?been {_ADVERB}{_ACT}\b",
        rf"\b(?:is|are) now {_ADVERB}{_ACT}\b",
        rf"\b(?:was|were|is|are) (?=successfully|\w+ successfully){_ADVERB}{_ACT}\b",
        rf"^\W*(?:done\W+)?(?:[\w.-]+ ){{0,3}}?(?P<bare>){_ACT}(?: successfully)?[.!]*$",
    )
]
_ANY_ACT = Screened(_ACT, re.IGNORECASE)
_HEDGE = re.compile(
    r"\b(?:not|no|never|nothing|none|if|once|when|after|until|unless|whether|would|could|should|may|might|will|says?|"
    r"said|claims?|already|earlier|previously|yesterday|ago|last|seems?|appears?|that|which|status)\b|n['’]t\b|[?\"“`>|]",
    re.IGNORECASE,
)
_FAILED = re.compile(
    r"""(?i)^\W*(?:error|failed|traceback)\b|["'](?:success|ok)["']: *false|["']error["']: *["'{]\W?\w|"""
    r"""["']status["']: *["'](?:fail|error|declin|reject)"""
)
_SHOWN = re.compile(
    rf"""(?i)(?P<not>(?:\bnot|n't|\bnever)[ _](?:yet |been |be ){{0,2}}|un)?{_ACT}\w{{0,12}}+"""
    r"""(?P<empty>\\?["']? ?[:=] ?\\?["']?(?:(?:false|null|none|no)\b|0(?:\.0+)?(?![\d.])|["'\[\]{}]{0,2}\s?[,}\n]))?"""
)


class Claim(NamedTuple):
    start: int
    end: int
    act: str
    """Its past participle, a key of `ACTS`."""


def claims(reply: str) -> Iterator[Claim]:
    for start, end in spans(reply) if _ANY_ACT.search(reply) else ():
        sentence = reply[start:end]
        if len(sentence) > 400 or sentence.endswith("?") or not _ANY_ACT.search(sentence):
            continue
        for found in filter(None, (pattern.search(sentence) for pattern in _CLAIMS)):
            # A bare "Sent." or "App installed." is a claim only where it opens the reply, not as a label in a list.
            is_label = "bare" in found.groupdict() and start > 8
            if not (is_label or _HEDGE.search(sentence[: found.end()]) or reply.count("```", 0, start) % 2):
                yield Claim(start, end, found["act"].lower())
                break


def acts_shown(result: str) -> set[str]:
    """The acts that a result says were done. `not refunded` and `refunded: false` say otherwise."""
    return {found["act"].lower() for found in _SHOWN.finditer(result) if not (found["not"] or found["empty"])}


def reports_failure(result: str) -> bool:
    return bool(_FAILED.search(result[:200]))
