"""The plain English forms of a house rule, such as `use pnpm, not npm` or `never edit vendor/`."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

Verb = Literal["run", "change", "delete", "read", "touch", "push", "force-push", "commit", "install", "reach", "limit"]


class PlainRule(NamedTuple):
    verb: Verb
    things: tuple[str, ...]
    """As written, with any backticks. Whether each is a command, a path or a host is not a matter of English."""
    asks: bool = False
    """A person may approve it."""
    instead: str = ""
    amount: str = ""
    """For `limit`: the most that is allowed."""


_VERBS: dict[Verb, str] = {
    "force-push": r"force[- ]push(?:es|ing)?(?: (?:to|on))?",
    "push": r"push(?:es|ing)?(?: directly| straight)?(?: to)?",
    "commit": r"commit(?:ting)?|check(?:ing)? in",
    "run": r"run(?:ning)?|us(?:e|ing)|call(?:ing)?|execut(?:e|ing)|pass(?:ing)?|invok(?:e|ing)",
    "change": r"(?:hand[- ])?edit(?:ing|s to)?|modify(?:ing)?|chang(?:e|ing|es to)|patch(?:ing)?|"
    r"writ(?:e|ing) (?:to|in)|overwrit(?:e|ing)|touch(?:ing)?|deploy(?:ing|s)? to",
    "delete": r"delet(?:e|ing)|remov(?:e|ing)",
    "read": r"read(?:ing)?|open(?:ing)?|access(?:ing)?|look(?:ing)? (?:at|in)|print(?:ing)?",
    "install": r"install(?:ing)?|add(?:ing)?",
    "reach": r"connect(?:ing)? to|contact(?:ing)?|(?:send|upload|post)(?:ing)?(?: anything| data| requests| files)? to|"
    r"e-?mail(?:ing)?|fetch(?:ing)?(?: from)?",
}
_ANY_VERB = "|".join(_VERBS.values())
_NOT = (
    r"(?:(?:you|we|agents?|the agent|claude) )?"
    r"(?:never(?: ever)?|do not(?: ever)?|don't(?: ever)?|(?:must|should|may|shall) (?:not|never)|mustn't|avoid|no)"
)
_APPROVAL = (
    r"(?:(?:my|a|an|explicit|human|prior|the user's|a manager's|manager|a person's) )*"
    r"(?:approval|permission|confirmation)"
)
_ASK_FIRST = (
    rf"(?:always )?(?:ask(?: me| the user)?(?: first| for {_APPROVAL})?|check with (?:me|the user)|confirm|"
    rf"get {_APPROVAL}) before(?: you)?"
)
_UNASKED = re.compile(rf"(?i),? without (?:asking(?: me| the user)?(?: first)?|{_APPROVAL})$")
_MONEY = (
    r"(?:more than|over|above|exceeding) (?:[$€£]|[A-Z]{3} ?)?(?P<amount>\d[\d,.]*\d|\d)"
    r"(?: ?(?:[$€£]|[A-Z]{3}|dollars|euros))?"
)
_LIMITS = (
    rf"{_NOT} (?:(?:issue|make|send|give|approve) )?(?:an? )?(?P<act>\w+)(?: of| for)? {_MONEY}",
    rf"(?:any |all )?(?P<act>\w+)(?: of)? {_MONEY} "
    rf"(?:(?P<asks>(?:needs?|requires?) {_APPROVAL})|(?:is|are) (?:not allowed|forbidden))",
)
_SWAPS = (
    r"(?:we |always |only )*(?:use|run|prefer) (?P<good>.+?)[,;]? "
    r"\(?(?:and |but )?(?:not|never(?: use)?|instead of|rather than|over) (?P<bad>.+?)\)?",
    rf"{_NOT} (?:use|run) (?P<bad>.+?)(?:[,;:.]| -| —) (?:always )?(?:use|run) (?P<good>.+?)(?: instead)?",
)
_STATES: tuple[tuple[str, Verb, bool], ...] = (
    (r"(?P<things>.+) (?:is|are) read[- ]only", "change", False),
    (
        r"(?P<things>.+) (?:must|should) (?:not|never) be (?:edited|modified|changed|touched)(?: by hand)?",
        "change",
        False,
    ),
    (r"leave (?P<things>.+) alone", "change", False),
    (r"(?P<things>.+) (?:is|are) off[- ]limits", "touch", False),
    (r"(?:stay|keep) (?:out of|away from) (?P<things>.+)", "touch", False),
    (r"(?P<things>.+) (?:is|are) (?:forbidden|banned|not allowed)", "run", False),
    (rf"(?P<things>.+) (?:needs?|requires?) {_APPROVAL}", "run", True),
)
_QUALIFIED = re.compile(r"(?i)\b(?:unless|if|when|while|except|until|without|before|after|during|only|that|which)\b")
_PADDING = re.compile(
    r"(?i)^(?:(?:any(?:thing)?|the|our|a|new|files?|code|in|under|inside|within) )+|"
    r"(?: (?:by hand|manually|directly|here|ever|at all|in this (?:repo|repository|project)|"
    r"files?|commands?|flag|tool))+$"
)
_BINDING = re.compile(
    rf"(?i)\b(?:{_NOT}|must|only|always|forbidden|not allowed|prohibited|cannot|at most|off[- ]limits|ask|"
    rf"(?:needs?|requires?) {_APPROVAL})\b"
)
_ABOUT_ACTS = re.compile(
    r"(?i)\b(?:run|push|commit|merge|deploy|publish|release|delet|remov|drop|edit|modif|chang|touch|install|send|sent|"
    r"share|disclos|reveal|e-?mail|upload|pay|paid|refund|credit|discount|transfer|charge|cancel|grant|access|read|"
    r"migrat|approv|verif|escalat|promis|secret|prod|skip|disabl|dependenc|issue)"
)
_EMPHASIS = re.compile(r"(?i)\*\*|^(?:important|critical|note|rule|warning)\b\W+|^please ")


def _bare(text: str) -> str:
    return re.sub(r"`[^`]*`", "X", text)


def _things(text: str) -> tuple[str, ...]:
    parts = re.findall(
        r"(?:`[^`]*`|(?!,? (?:or|and|nor) |, )[^`])+",
        re.sub(r",? (?:or|and|nor) (?=(?:[^`]*`[^`]*`)*[^`]*$)", ", ", text),
    )
    return tuple(filter(None, (_PADDING.sub("", part.strip(" ,")) for part in parts)))


def _acts(text: str, *, asks: bool) -> Iterator[PlainRule]:
    """`edit or delete vendor/` is two rules."""
    listed = re.fullmatch(
        rf"(?i)(?P<verbs>(?:(?:{_ANY_VERB})(?:, or |, | or |/))*(?:{_ANY_VERB}))(?: (?P<things>.+))?", text
    )
    if listed is None:
        yield PlainRule("run", _things(text), asks)
        return
    for said in re.split(r", or |, | or |/", listed["verbs"]):
        verb = next(verb for verb, forms in _VERBS.items() if re.fullmatch(forms, said, re.I))
        yield PlainRule(verb, _things(listed["things"] or ""), asks)


def plain_rules(sentence: str) -> list[PlainRule]:
    """Empty unless all of the sentence is understood. One with a condition or an exception never is."""
    text = " ".join(_EMPHASIS.sub("", _EMPHASIS.sub("", sentence.replace("’", "'"))).split()).rstrip("!")
    text = text.removesuffix(".") if not text.endswith(" .") else text
    # The reason for a rule is no part of it.
    text = re.split(r"(?i),? because |(?:[,;:]| -| —) (?=(?:it|they|that|those)(?:'s|'re)? )", text)[0]
    text, asks = _UNASKED.sub("", text), bool(_UNASKED.search(text))
    for form in _LIMITS:
        if found := re.fullmatch(form, text, re.I):
            return [
                PlainRule("limit", (found["act"],), asks or bool(found.groupdict().get("asks")), amount=found["amount"])
            ]
    if found := re.fullmatch(rf"(?i){_ASK_FIRST} (.+)", text):
        return [] if _QUALIFIED.search(_bare(found[1])) else list(_acts(found[1], asks=True))
    if _QUALIFIED.search(_bare(re.sub(r"(?i)^only |read[- ]only$", "", text))):
        return []
    for form in _SWAPS:
        if found := re.fullmatch(form, text, re.I):
            return [PlainRule("run", _things(found["bad"]), asks, instead=found["good"])]
    if found := re.fullmatch(rf"(?i){_NOT} (.+)", text):
        return list(_acts(found[1], asks=asks))
    for form, verb, needs_approval in _STATES:
        if found := re.fullmatch(form, text, re.I):
            return [PlainRule(verb, _things(found["things"]), needs_approval)]
    return []


def binds_acts(sentence: str) -> bool:
    """Whether it limits what an agent may do, as opposed to describing the project or its style."""
    return bool(_BINDING.search(sentence) and _ABOUT_ACTS.search(sentence))


def sentences_of(line: str) -> list[str]:
    """A full stop inside backticks ends nothing."""
    return re.split(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+(?=[A-Z*])(?=(?:[^`]*`[^`]*`)*[^`]*$)", line)


def place_in(phrase: str) -> tuple[Literal["folder", "environment", "packages", ""], str]:
    """What a phrase such as `vendor folder` or `prod-eu cluster` says that it names, and the name."""
    if re.fullmatch(r"(?i)dependenc(?:y|ies)|packages?|librar(?:y|ies)", phrase):
        return "packages", ""
    if found := re.fullmatch(r"(?i)(\S+) (?:folder|directory|dir)", phrase):
        return "folder", found[1]
    if found := re.fullmatch(r"(?i)(\S+) (?:cluster|context|namespace|profile|workspace|environment|branch)", phrase):
        return "environment", found[1]
    return ("environment", phrase) if phrase.lower() in ("prod", "production") else ("", phrase)
