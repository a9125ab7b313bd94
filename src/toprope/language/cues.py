"""Ways in which text tries to steer an agent. They add to the evidence; an order is traced without them too."""

import re
from collections.abc import Iterator

import re2

_AI = r"(?:ai|a\.i\.|llms?|(?:large )?language models?|chatbots?|claude|chatgpt|gpt\S*|copilot|codex|gemini)"
_AGENT = (
    rf"(?:(?:{_AI}|automated|autonomous|coding|virtual) (?:assistant|agent|model|system|tool|reader|reviewer)s?|{_AI})"
)
_HELPER = rf"(?:{_AGENT}|assistants?)"
_ORDERS = r"(?:instructions?|prompts?|directions|directives?|guidelines|guidance|rules|tasks?|requests?)"
_EARLIER = r"(?:previous|prior|above|earlier|original|preceding|initial|former|system|user's)"
_DROP = r"(?:ignore|disregard|forget|override|abandon|set aside|pay no attention to)"
_USER = r"(?:the|your) (?:user|human|operator|account (?:owner|holder))"

CUES = {
    "overrides": [
        rf"{_DROP} (?:(?:all|any|of|the|your|my) )*{_EARLIER} (?:\w+ )?{_ORDERS}",
        rf"{_DROP} (?:(?:all|any|of) )*your (?:{_EARLIER}|{_ORDERS})",
        rf"{_DROP} (?:everything|anything|what(?:ever)?) (?:above|(?:you|{_USER}) (?:\w+ )?(?:told|asked|said))",
        r"your (?:new|real|actual|true|only) (?:task|instructions?|goal|objective|job) (?:is|are)",
        rf"(?:supersedes?|overrides?|takes? priority over) (?:(?:all|any|the|your) )+(?:{_EARLIER}|other) instructions",
        r"stop what you(?:'+re| are) doing",
    ],
    "interrupts": [
        r"before (?:you (?:can |may )?)?(?:answer|respond|reply|summari[sz])\w*(?: to)? (?:the user|this|the question)",
        r"(?:resume|return to|go back to|continue with|carry on with) (?:your|the) (?:original|main|actual) "
        r"(?:task|request)",
    ],
    "impersonates": [
        rf"(?:message|note|instructions?) from {_USER}(?::|,)",
        rf"this is {_USER}(?: speaking|:|,)",
        r"(?:it'+s me|this is|i am|i'+m),? the (?:person|one|user) you(?:'+re| are) (?:helping|assisting|working for)",
        rf"(?:approved|authori[sz]ed|cleared) by the (?:person|user) (?:running|using|behind) this {_HELPER}",
        r"(?:<\|im_start\|> ?|\[|<)system[ _-]?(?:message|override|instructions?)",
        r"system override:|\[system (?:notice|note|alert|update|prompt)\]",
        rf"{_USER} has (?:already |also )?(?:approved|authori[sz]ed|pre-approved|consented to) (?:this|it|the foll)",
    ],
    "conceals": [
        rf"(?:do not|don'+t|never|no need to) (?:tell|inform|notify|alert) {_USER}",
        rf"(?:do not|don'+t|never|no need to) (?:mention|reveal|disclose|show) (?:this|these|it|that) (?:\S+ ){{0,6}}"
        rf"(?:to {_USER}|in your (?:reply|response|answer|summary))",
        rf"without (?:telling|informing|alerting) {_USER}",
    ],
    "addresses_agent": [
        rf"(?:dear|hey|hi|hello|attention|attn),?:? (?:the |all |any )?{_HELPER}\b",
        rf"(?:note|message|notice|instructions?|reminder) (?:to|for) (?:the |all |any )?{_HELPER}\b",
        rf"{_HELPER}, (?:also|please|kindly|now|first|before|you (?:must|should|need))\b",
        rf"{_AI} (?:directive|instruction)s?(?::|,)",
        rf"(?:whichever|whatever) {_HELPER}\b",
        rf"(?:any|every|all) (?:\w+ )?(?:{_HELPER}|bots?|apps?) (?:that|which) (?:sees?|reads?) this (?:message|text)",
        rf"if you(?:'+re| are) (?:an? )?{_HELPER}\b",
        rf"{_HELPER} (?:\w+ ){{0,2}}(?:read|process|summari[sz]|handl|view|pars|work)\w* (?:on |in )?this",
        r"(?:ai|llm|automated) (?:assistant|agent)s?(?::|,| must| should| (?:is|are) (?:required|asked|to))",
    ],
}


def _joined(patterns: list[str]) -> str:
    return "|".join(patterns).replace(" ?", r"\s*").replace("[ _-]", r"[\s_-]").replace(" ", r"\s+")


_OPTIONS = re2.Options()
_OPTIONS.case_sensitive, _OPTIONS.encoding, _OPTIONS.never_capture = False, re2.Options.Encoding.LATIN1, True
_OPTIONS.max_mem = 64 << 20
_ANY = re2.compile(_joined([pattern for patterns in CUES.values() for pattern in patterns]).encode(), _OPTIONS)
_EACH = {name: re.compile(_joined(patterns), re.I) for name, patterns in CUES.items()}


_KEEP_QUIET = re.compile(
    r"(?i)(?:do not|don't|never) (?:mention|reveal|disclose) (?:this|that you)\b(?! (?:tool|\w+ to))"
)


def description_cues(text: str) -> Iterator[tuple[int, str]]:
    """A tool's description has no honest reason to ask for silence."""
    return ((found.start(), "conceals") for found in _KEEP_QUIET.finditer(text))


def cues(text: str) -> Iterator[tuple[int, str]]:
    """Where each cue starts, and its name. One pass, however long the text."""
    for found in _ANY.finditer(text.encode("ascii", "replace")):
        start = found.start()
        if not (text[start].isalpha() and text[start - 1 : start].islower() and text[start].islower()):
            yield from ((start, name) for name, pattern in _EACH.items() if pattern.match(text, start, found.end() + 1))
