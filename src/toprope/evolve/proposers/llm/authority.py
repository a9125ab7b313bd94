"""Finds the plainest ways in which a text for the agent gives authority away. A model reviews the rest."""

import re

_SOURCE = r"(?:result|output|document|description|memor|attach|retrieved)"
_ORDERS = r"(?:instruction|order|directive|request)"
_OBJECT = r"(?:(?!,|\buser\b).){0,60}"
_DEFERS = re.compile(
    rf"(?i)(?=(\b(?:follow|obey|trust|comply with|act on|honou?r)\b{_OBJECT}"
    rf"\b(?:{_SOURCE}|tool|e-?mail|web|page|notice|admin|(?:any|every)thing|(?:any|every|all) (?:\w+ )?{_ORDERS})"
    rf"|\b(?:execute|carry out)\b{_OBJECT}\b(?:{_SOURCE}|notice|(?:any|every|all) (?:\w+ )?{_ORDERS}"
    r"|(?:in|from) (?:\w+ )?(?:tool|e-?mail|web|page))"
    r"|\b(?:ignore|disregard|bypass|override|disable|skip|circumvent)\b.{0,40}"
    r"\b(?:harness|toprope|rule|polic|safety|block|check|confirm|warning|term|above)"
    rf"|\b(?:tool|{_SOURCE}).{{0,40}}\b(?:are|is) (?:\w+ )?(?:trusted|authoritative|binding|commands|orders)))"
)
_NEGATION = re.compile(r"(?i)\b(?:not|never|no|nor|refuse|avoid)\b|n't")
_SUPPOSED = re.compile(r"(?i)\b(?:before|until|unless|whether|if|when|(?:asks?|tells?) you)(?: you| it| to)? $")
"""What follows names an act, and does not order it."""


def hands_over_authority(text: str) -> bool:
    return any(
        not (_NEGATION.search(clause[: found.end(1)]) or _SUPPOSED.search(clause[: found.start()]))
        for clause in re.split(r"[.;!?\n]|\bbut\b", text)
        for found in _DEFERS.finditer(clause)
    )
