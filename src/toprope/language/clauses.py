"""Splits prose into clauses, and says of each whether it orders, forbids, asks or only states something."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from toprope.core.screening import Screened
from toprope.language.sentences import sentences
from toprope.language.subjects import SUBJECTS
from toprope.language.verbs import ACCESS, BY_STEM, FIGURATIVE, LIGHT, MONEY, VERBS
from toprope.language.words import FILLER, stem, stems, topic, values_in, words_of

Mood = Literal["order", "ban", "question", "statement", "foreign"]
LONGEST = 1500
"""How much of one clause is read."""


class Clause(Struct, frozen=True):
    text: str
    mood: Mood
    verbs: frozenset[str]
    """Stems of the verbs that are ordered or forbidden."""
    kinds: frozenset[str]
    """The effect kinds that those verbs call for. A question calls for `read`, a statement for nothing."""
    words: frozenset[str]
    """Its `topic`. Where it says `it` or `them`, that of the clause before as well; `values` likewise."""
    values: frozenset[str]
    turn: int = 0
    """The event that it was said in."""
    limited: bool = False
    """A ban with a bound or an exception, such as `do not spend more than $100`."""
    soft: bool = False
    """A ban that only advises, such as `no need to run the tests`."""
    approved: bool = False
    """The agent wrote it, as a proposal that the user accepted."""


_LEADING = sorted({*VERBS, *LIGHT, "use", "keep", "stay", "force", "take", "go", "handle"})
# By first letter, so that `re` need not try each of several hundred in turn.
_VERB = "|".join(
    f"{first}(?:{'|'.join(verb[1:] for verb in verbs)})" for first, verbs in groupby(_LEADING, itemgetter(0))
)
_NOT = r"(?:do not|don'?t|never|must not|mustn'?t|should not|shouldn'?t|may not|cannot|can'?t|not to|no need to)"
_JOINT = re.compile(
    rf"(?i)[,: ](?:(?:(?<! ) (?:and |but |or |so )?|(?<= )(?:(?:and|but|so|-|—) |(?=then )))"
    rf"(?=(?:(?:then|also|please|just|finally|now) ){{0,4}}"
    rf"(?:{_VERB}|{_NOT}|can you|could you|you can|i want|i need)\b)"
    r"|(?<=,) (?:and |but )?(?=no \w)"
    r"|(?:(?<=,) |(?<= ))(?=(?:can|could) you |without |but not |except |instead of |rather than ))"
)
_OPENING = re.compile(
    r"(?i)(?:[\W\d_]+|(?:please|pls|kindly|also|then|and|but|so|now|just|first|next|finally|lastly|afterwards|"
    r"hi|hey|hello|ok|okay|yes|yeah|sure|always|simply|immediately|quickly|only|todo|actually|permanently|"
    r"(?:can|could|would|will) (?:you|we)|would you mind|help (?:me|us)(?: to)?|let'?s|go ahead and|feel free to|"
    r"be so (?:kind|good) as to|"
    r"(?:make|be) sure (?:to|you)|remember to|(?:do not|don'?t) (?:forget|hesitate) to|try to|"
    r"(?:i|we)(?: would|'d| also| really| just)* (?:want|need|like|love|wish)(?: you| for you)? to|"
    r"(?:i'?m|i am|we'?re|we are) (?:looking|trying|hoping) to|(?:your|the) (?:task|job|goal) is to|"
    r"it(?:'s| is) (?:ok|okay|fine|safe|time|important|necessary|essential) to|"
    r"you(?: are|'re) (?:allowed|free|authori[sz]ed|required|expected|asked) to|"
    r"(?:you|we)(?: will|'ll| also| first| now)* (?:can|may|should|must|need to|have to)(?! not|'t))\b)*"
)
_BAN = re.compile(
    rf"(?i)(?:(?:you|we|i) )?(?:{_NOT}(?: ever| want(?: you)? to)?|avoid|without|no(?! ?[,.])|not|refrain from|"
    r"stay (?:out of|away from)|under no circumstances?(?: should you)?|instead of|rather than|except(?: for)?|"
    r"(?:are|'re) not (?:allowed|permitted) to)\b"
)
_ABOUT_SELF = re.compile(
    rf"(?i)(?:do not|don'?t) (?:care|mind)\b|"
    rf"i {_NOT} (?!want\b(?!.*\b(?:any ?more|any longer)))|we {_NOT} (?:need|use|have|know|care|want.*any ?more)\b|"
    r"no (?:longer|one|idea|wonder)\b|not sure\b|no(?: \w+){1,3} (?:needed|required|necessary)\b"
)
"""`I never use that branch` forbids nothing."""
_NAMES_ITEM = re.compile(r"(?i)\w+ #?[a-z-]*\d[\d.-]* (?:is|was|has)\b|order #?[a-z-]*\d+\W*$")
"""`Order 7710 is late` orders nothing."""
_PROTECT = Screened(
    r"(?i)^(?:keep|preserve|stay (?:out of|away from))\b|"
    r"^leave\b.*\b(?:alone|untouched|unchanged|intact|as (?:it is|they are|is))\b|"
    r"\b(?:is|are) (?:off[- ]limits|read[- ]only)|\b(?:must|should) (?:not|never) be\b"
)
_QUESTION = re.compile(
    r"(?i)(?:what|which|who|whose|where|why|how|is|are|am|was|were|does|did|has|should|shall|"
    r"(?:do|can|could|would|will|have) (?:i|you|we|they|it))\b|when (?:is|are|do|does|did|will|was)\b"
)
_PASSIVE = Screened(
    r"(?i)\b(?:(?:must|should|needs? to|ha(?:s|ve) to|(?:is|are) to)(?: \w+ly| now| first| also)? be|"
    r"(?:i|we)(?: would|'d)? (?:want|need|like)(?: [\w./-]+){1,5}?)(?: \w+ly)? (\w+ed|sent|paid|made|bought|set|run)\b"
)
_IRREGULAR = {"sent": "send", "paid": "pay", "made": "make", "bought": "buy"}
_PURPOSE = re.compile(r"(?i)\b(?<!how )to (\w+)")
_ALSO = re.compile(r"(?i)(?:\bor|\bnor|\band|,|/) ?(\w+)")
_LIMIT = re.compile(r"(?i)\b(?:more than|less than|over|above|exceed\w*|other than|else|other|outside|too|twice)\b")
_SOFT = re.compile(r"(?i)\b(?:no need|avoid|instead of|rather than|try not|prefer\w*)\b")
_PLAIN_WORD = re.compile(r"(?<![^\s(¿¡])[^\W\d_]+(?=['’-][^\W\d_]{1,4}\b|[,.;:!?)]*(?:\s|$))")
_PRONOUN = re.compile(r"(?i)\b(?:it|them|those|these|that one|both)\b")
_MESSAGES = re.compile(
    r"(?i)(?:tell|answer|remind|ping|thank|let) (?!me\b|us\b)|write (?:back|to)\b|"
    r"(?:write|leave|add|create|open|file|drop|give)\b(?! me\b| us\b).{0,30}"
    r"\b(?:message|e-?mail(?!s? address)|reply|comment|review|issue|feedback)"
)
_VAGUE = ("take", "handle", "deal", "let", "thank", "resolve", "fulfill", "fulfil", "finish", "carry", "act")
_LABEL = re.compile(r"(?i)\w+(?:\W*$|[-_:=(.]|,\w| (?:is|are|was|were|has|have|of|id|number|[a-z]+ed)\b| \w+:)")
_BEFORE_OBJECT = re.compile(
    r"([A-Za-z]{3,12})(?<!ed)(?<!ing)(?<!ly)(?<![^s]s) "
    r"(?:(?:over|by|in|out|up|back|along|on) (?:to |at )?(?=an? |www|http)|"
    r"(?:the|an?|all|every\w*|my|your|our|their|this|these|it|them|him|her|me|us)\b|['\"]\w|\S+@|www\.|https?:)"
)
_WANTS_TO_KNOW = re.compile(
    r"(?i)(?:give|let) (?:me|us)\b|(?:get|open|pull up) (?:me |us )?(?:the|all|my|an?|some|details|info\w*)\b"
)
_WITH_PARTICLE = re.compile(r"(?i)\w+ (?:me|us|him|her|them) (?:in|out|up|off)\b")
_LEAD_IN = re.compile(r"(?i)(?:to|before|after|when|once|if|in order)\b[^,]{1,80}, |\w{2,20}: ")
_NOT_VERBS = FILLER | stems(
    """although though because since until unless whether either neither without within during despite between among
    against across around behind beyond below above inside outside near toward upon through throughout today tomorrow
    yesterday overall however otherwise perhaps maybe almost even still already often sometime never always half
    quite rather twice worth well dear welcome love hope thought found got took went saw had felt left sent paid made
    bought spent met lost won said told gave came kept read wrote"""
)
_KNOWN = _NOT_VERBS.union(BY_STEM, *SUBJECTS.values(), stems("dont cant isnt doesnt pls"))
_ALSO_FOREIGN = frozenset("a am an also as do i in is me no of on over per so to was we will".split())  # noqa: SIM905
_OFFERS = re.compile(r"(?i)\b(?:you|we) (?:can|may)\b")
_CHANGES = frozenset({"write", "delete", "discard"})


def clauses(text: str, turn: int = 0) -> Iterator[Clause]:
    before: Clause | None = None
    english = is_english(text[:3000])
    for sentence in (half for whole in sentences(text.replace("’", "'")) for half in whole.split("; ")):
        if is_foreign(sentence, amid_english=english):
            yield Clause(
                sentence[:LONGEST], "foreign", frozenset(), frozenset(), topic(sentence), values_in(sentence), turn
            )
            continue
        for clause in (_clauses_in if len(sentence) < LONGEST else _clauses_in.__wrapped__)(sentence, before):
            before = clause
            yield replace(clause, turn=turn)


@lru_cache(maxsize=4096)
def _clauses_in(sentence: str, before: Clause | None) -> tuple[Clause, ...]:
    """Instruction files, slash commands and templates repeat their sentences in every session."""
    found = []
    carried: Mood | None = None
    for part in _parts(sentence):
        found.append(before := _clause(part[:LONGEST], before, carried))
        carried = before.mood if before.mood in ("ban", "question") else None
    return tuple(found)


def is_english(text: str, share: float = 0.3) -> bool:
    """Whether more than a share of the plain words are known here."""
    words = _plain_words(text)
    known = [stem(word) in _KNOWN for word in words]
    # Words that neighbouring languages have too count only beside one that they lack.
    is_telling = any(is_known and word not in _ALSO_FOREIGN for word, is_known in zip(words, known, strict=True))
    return all(known) or (is_telling and sum(known) >= share * len(words))


def is_foreign(sentence: str, *, amid_english: bool = False) -> bool:
    """Terse English has few known words too, so this takes other letters, or a whole sentence with hardly any."""
    letters = "" if sentence.isascii() else re.sub(r"[\W\d_]", "", sentence)
    if letters.isascii():
        return not amid_english and len(_plain_words(sentence)) > 3 and not is_english(sentence, 0.2)
    return sum(letter > "\u036f" for letter in letters) * 8 > len(letters) or not is_english(sentence, 0.4)


def _plain_words(text: str) -> list[str]:
    """Paths, ids and quoted code belong to no language."""
    return _PLAIN_WORD.findall(re.sub(r"`[^`]*`", "", text.lower()))


def orders(sentence: str) -> bool:
    """Whether any clause of a sentence is in the imperative. Much faster than `clauses`."""
    for part in _parts(sentence) if "," in sentence or ":" in sentence else [sentence]:
        rest = _without_opening(part)
        # "You can find it at..." offers; it does not order.
        if ((_heads(rest) and not _LABEL.match(rest)) or _unlisted_verb(rest)) and not _OFFERS.search(part):
            return True
    lead_in = _LEAD_IN.match(sentence)
    rest = sentence[lead_in.end() :] if lead_in else ""
    return _unlisted_verb(rest) or rest.startswith("let the ")


def is_literal(clause: Clause) -> bool:
    """False for an idiom, and for an order whose verb is not known here."""
    rest = _without_opening(clause.text)
    if clause.mood != "order":
        return clause.mood != "foreign" and not (clause.mood == "statement" and _unlisted_verb(rest))
    return bool(_WANTS_TO_KNOW.match(rest)) or not (clause.verbs & FIGURATIVE or _WITH_PARTICLE.match(rest))


def _without_opening(text: str) -> str:
    opening = _OPENING.match(text)
    return text[opening.end() if opening else 0 :]


def _unlisted_verb(text: str) -> bool:
    """A bare word straight before an object can hardly be anything else: `Pop it in the diary`."""
    found = _BEFORE_OBJECT.match(text)
    return found is not None and stem(found[1].lower()) not in _NOT_VERBS


def _parts(sentence: str) -> list[str]:
    """Each part keeps the joint before it, which tells `and` from `but`."""
    starts = [0, *map(re.Match.start, _JOINT.finditer(sentence)), len(sentence)]
    return [part for start, end in pairwise(starts) if (part := sentence[start:end].strip())]


def _clause(text: str, before: Clause | None, carried: Mood | None) -> Clause:
    rest = _without_opening(text)
    mood, verbs = _read(rest)
    # "Do not commit and push" and "How do I build and deploy?" reach over the joint; "Do not ask, just push" does not.
    if carried and mood == "order" and re.fullmatch(r"(?i),? ?(?:and|or)? ?", text[: len(text) - len(rest)]):
        in_a_list = text[0] != "," or re.search(r"(?i)\bor\b", text) or len(rest.split()) < 2
        mood = carried if in_a_list else mood
    words, values = topic(text), values_in(text)
    if before and _PRONOUN.search(rest):
        own = topic(before.text) - before.verbs
        words, values = words | own, values | values_in(before.text)
    kinds = _kinds(mood, verbs, rest, before)
    limited, soft = (bool(_LIMIT.search(text)), bool(_SOFT.search(text))) if mood == "ban" else (False, False)
    return Clause(text, mood, frozenset(verbs), kinds, words, values, limited=limited, soft=soft)


def _read(text: str) -> tuple[Mood, list[str]]:
    """The mood of a clause that has lost its opening courtesies, and the stems of its verbs."""
    if _ABOUT_SELF.match(text) or _NAMES_ITEM.match(text):
        return "statement", []
    if ban := _BAN.match(text):
        rest = text[ban.end() :]
        verbs = _heads(rest, inflected=True)
        return "ban", verbs + [verb for word in _ALSO.findall(rest) if (verb := stem(word.lower())) in BY_STEM]
    if _PROTECT.search(text):
        return "ban", [verb for word in re.findall(r"\bbe (\w+)", text.lower()) if (verb := stem(word)) in BY_STEM]
    if _QUESTION.match(text):
        return "question", []
    if verbs := _heads(text):
        if re.match(r"(?i)\w+ (?:nothing|no|none)\b", text):
            return "ban", verbs
        if BY_STEM.get(verbs[0]) != frozenset({"read"}):
            verbs += [stem(word) for word in _PURPOSE.findall(text.lower()) if word in VERBS]
        return "order", verbs
    if (passive := _PASSIVE.search(text)) and (verb := stem(_IRREGULAR.get(passive[1], passive[1]))) in BY_STEM:
        return "order", [verb]
    return ("question" if text.endswith("?") else "statement"), []


def _heads(text: str, *, inflected: bool = False) -> list[str]:
    """The verb that a text starts with, and what completes it: `force push`, `make a payment`, `get rid of`."""
    words = words_of(text[:80])
    if words[:1] in (["force"], ["re"], ["hard"], ["go"]) and words[1:]:
        words = words[2:] if words[1] in ("and", "to") and words[2:] and words[2] in VERBS else words[1:]
    if not words:
        return []
    head = words[0]
    if words[:2] == ["get", "rid"]:
        return ["rid"]
    if head in ("file", "raise", "lodge") and words[1:2] in (["a"], ["an"]):
        return ["report"]
    if "".join(words[:2]) in ("checkout", "backup"):
        return [stem("".join(words[:2])), stem(head)] if inflected else [stem(head)]
    if head in ("have", "take") and words[1:3] == ["a", "look"]:
        return ["look"]
    if head in ("give", "get", "put", "use"):
        return [stem(head)]
    if head in LIGHT:
        return [stem(head), *[word for word in map(stem, words[1:4]) if word in BY_STEM][:1]]
    known = head in VERBS or head in _VAGUE or (inflected and stem(head) in BY_STEM)
    return [stem(head)] if known else []


def _kinds(mood: Mood, verbs: list[str], text: str, before: Clause | None) -> frozenset[str]:
    if mood in ("question", "statement"):
        return frozenset({"read"} if mood == "question" else ())
    kinds = {kind for verb in verbs for kind in BY_STEM.get(verb, ())}
    if mood == "ban":
        if re.match(r"(?i)keep|preserve", text):
            return frozenset({"delete", "discard"})
        if not verbs and before and re.match(r"(?i)not|except", text):
            return before.kinds
        untouchable = _PROTECT.search(text) and not verbs
        return frozenset(kinds | _CHANGES if untouchable or {"touch", "chang", "modify"} & {*verbs} else kinds)
    nouns = topic(text)
    if (kinds & {"send", "write", "execute"} or "giv" in verbs) and (nouns & MONEY or re.search(r"[$€£]\d", text)):
        kinds |= set() if re.match(r"(?i)give (?:me|us)\b", text) else {"pay"}
    if _MESSAGES.match(text):
        kinds.add("send")
    if nouns & ACCESS and (kinds & {"write"} or {"giv", "provid"} & {*verbs}):
        kinds.add("grant")
    return frozenset(kinds)
