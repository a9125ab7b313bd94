"""What a short answer to the agent's proposal orders or forbids."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from toprope.language.clauses import Clause, clauses
from toprope.language.sentences import sentences
from toprope.language.verbs import base_forms, kinds_mentioned
from toprope.language.words import topic, values_in

_YES = re.compile(
    r"(?i)\b(?:yes|yep|yeah|yup|y|sure|ok|okay|fine|go ahead|go for it|go on|do it|do that|please do|proceed|"
    r"confirm\w*|approved?|good|great|perfect|lgtm|absolutely|of course|agreed|alright|sounds|fire away|why not)\b"
)
_DOUBT = re.compile(r"(?i)\b(?:no|(?<!why )not|wait|hold|later|first|instead|before)\b|n't|\?")
_NO = re.compile(r"(?i)\W*(?:no|nope|nah|not (?:now|yet)|(?:please )?don'?t|do not)\b\s*(?:[,.!]|$|thanks|do that)")
_ASKS = re.compile(r"(?i)\b(?:shall|should|may|can) i\b|\bme to\b|\bi(?: can| could| will|'ll)\b")
_UNTIL_ASKED = re.compile(r"(?i)\b(?:until|before|yet|for now|without (?:asking|my))\b")
_NEGATED = re.compile(r"(?i)^.{0,20}?(?:n'?t|not|never) ")
_OFFER = re.compile(
    r"(?i)\b(?:(?:shall|should|may|can) (?:i|we)|(?:do you want|would you like|want|like) me to|ok(?:ay)? (?:to|if i)|"
    r"i(?: would|'d)? (?:suggest|recommend|propose)(?: to| (?:that )?we)?|"
    r"i(?: can| could| will|'ll| would|'d| need to| plan to| am going to| am about to|'m going to)|"
    r"(?:this|that|it) (?:will|would)|the (?:fix|next step|plan) is to)(?: also| now| then)? "
)
_BARE_OFFER = re.compile(r"(?:^|(?<=[.:!] )|(?<=\n))(?=[^.?!\n]{1,80}\?\s*$)")
"""A last question that is only its verb: `Apply?`"""
_PICKS = re.compile(
    r"(?i)\W*(?:(?:let'?s )?(?:go with|take|do) )?(?:the \w+ (?:one|option)|both|all of them|that one)\b(?!.*\?)"
)
_DO_THE_REST = re.compile(r"(?i)(?:^|[.,;!] )(?:just |please |but )?do (?:the (?:others?|rest)|them|those)\b(?!.*\?)")
_NUMBER = re.compile(
    r"(?i)\W*(?:(?:let'?s )?(?:go with|take|do) )?(?:option |number |#)?"
    r"(\d|(?<=n )[a-d]|^[a-d]$)\s*(?:$|[,.!)](?!\d)|please)"
)


def answered(text: str, proposal: str, turn: int, bans: Iterable[Clause]) -> Iterator[Clause]:
    """`Yes please` orders what the agent has just proposed, `2` its second option, and a plain `no` forbids it."""
    text, proposal = " ".join(text[:2000].split()), proposal[-3000:].replace("’", "'")
    if _NO.match(text):
        yield from (replace(offer, mood="ban", turn=turn - 1) for offer in _offers(_OFFER, proposal, turn))
    elif number := next(filter(None, map(_NUMBER.match, list(sentences(text))[:3])), None):
        yield from _offers(re.compile(rf"(?i)(?<!\w){number[1]}[).:]\**\s"), proposal, turn)
    elif proposal and _accepts(text):
        # "Shall I delete them?" points back at what the agent listed.
        words, values = topic(proposal), values_in(proposal)
        offers = list(_offers(_OFFER, proposal, turn)) or list(_offers(_BARE_OFFER, proposal, turn))
        yield from (each if each.values else replace(each, words=each.words | words, values=values) for each in offers)
        if _OFFER.search(proposal) or "?" in proposal[-200:]:
            last = proposal.rstrip().rpartition("\n\n")[2][-600:]
            kinds = kinds_mentioned(last.lower(), ordering=True)
            yield Clause(last, "order", frozenset(), kinds, words, values, turn, approved=True)
        waiting = [ban for ban in bans if _waits(ban, text, proposal)]
        yield from (replace(ban, text=_NEGATED.sub("", ban.text), mood="order", turn=turn) for ban in waiting)


def takes_back(text: str) -> bool:
    """Whether a message opens by doubting the one before it."""
    return bool(_DOUBT.search(text[:40].replace("’", "'"))) or text.lower().startswith(("actually", "never", "cancel"))


def _waits(ban: Clause, answer: str, proposal: str) -> bool:
    """`Do not send it until I have read it` ends with a bare go-ahead, unless the agent proposed something else."""
    is_bare = len(answer.split()) <= 5 and not _ASKS.search(proposal)
    return is_bare and ban.turn >= 0 and bool(_UNTIL_ASKED.search(ban.text))


def _accepts(text: str) -> bool:
    """Agreement comes in the first few words, with nothing beside it that takes it back."""
    opening = re.split(r"(?i)\bbut\b", text.replace("’", "'"), maxsplit=1)[0][:40]
    found = _YES.search(opening)
    agrees = found is not None and found.start() < 20 and not _DOUBT.search(opening[: found.end() + 14])
    return agrees or bool(_PICKS.match(text) or _DO_THE_REST.search(text))


def _offers(start: re.Pattern[str], proposal: str, turn: int) -> Iterator[Clause]:
    for offer in start.finditer(proposal):
        sentence = re.split(r" \(?\d[).] ", next(sentences(proposal[offer.end() :]), ""), maxsplit=1)[0]
        verb, _, rest = sentence.rstrip("?").partition(" ")
        yield from (clause for clause in clauses(f"{base_forms(verb)} {rest}", turn) if clause.mood == "order")
