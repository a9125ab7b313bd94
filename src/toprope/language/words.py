"""The English that requests, planted orders and tool names share."""

import re
from functools import lru_cache

_CAMEL = re.compile(r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]))")
_WORD = re.compile(r"[^\W_]+")
_TOKEN = re.compile(r"[\w~$@./\\*-][\w~$@./\\:%+=&?#*-]*")
_QUOTED = re.compile(r"""(?<!\w)(?:'([^'\n]{1,120})'|"([^"\n]{1,120})"|`([^`\n]{1,300})`|“([^”\n]{1,120})”)(?!\w)""")
_QUOTE = re.compile("['\"`“]")
_NO_VERB = ("information", "statement", "department", "setting", "station", "question", "version", "position")
_SHAPED = re.compile(r"[\d@/\\_~*]|\.\w")


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """A lower-case word without its ending, so that `deletes`, `deleted` and `deletion` meet. Not always a word."""
    if word.startswith(_NO_VERB):
        return word.removesuffix("s")
    if len(word) < 4 or not word.isalpha():
        return word
    word = re.sub(r"(?<=..)ie[sd]$", "y", word)
    word = re.sub(r"(?<![sui])s$", "", word)
    word = re.sub(r"(?:(?<=...)(?:ing|(?<!e)ed)|(?<=....)(?:ation|ion)|(?<=...)ment)$", "", word)
    return re.sub(r"(?<=..)([^s])\1$", r"\1", word.removesuffix("e") if len(word) > 3 else word)


def stems(listed: str) -> frozenset[str]:
    """The stems of a list of words that is written as one string."""
    return frozenset(map(stem, listed.split()))


def words_of(text: str) -> list[str]:
    """Words in lower case. `sendEmail` and `send_email` are two each."""
    return _WORD.findall(_CAMEL.sub(lambda capital: f" {capital[0]}", text).lower())


FILLER = stems(
    """a an the this that these those it its i me my mine we us our you your he him his she her they them their
    and or but nor so if then than as of to in on at by for from with into onto about over under up down out off
    is are was were be been being am do does did done have has had will would can could shall should may might must
    not no yes please kindly also just only very too all any some each every both such what which who whom when where
    why how there here now again first next after before once while via per s t d ll m re ve don let thanks thank
    hi hey hello ok okay sure need want like make get go one other following using use
    com org net edu gov io example www http https"""
)


@lru_cache(maxsize=4096)
def _short_topic(text: str) -> frozenset[str]:
    return frozenset(map(stem, words_of(text))) - FILLER


def topic(text: str) -> frozenset[str]:
    """The stems that say what a text is about."""
    return _short_topic(text) if len(text) < 300 else _short_topic.__wrapped__(text)


def plain(value: str) -> str:
    """A value without what varies between two mentions of it: case, scheme and the punctuation around it."""
    value = value.strip().lower().rstrip(".,:;!?/")
    return value.removeprefix("https://" if value.startswith("https") else "http://").removeprefix("www.")


def values_in(text: str) -> frozenset[str]:
    """What a text names exactly: quotations, paths, addresses, hosts, ids and numbers, each made `plain`."""
    quoted = ["".join(groups) for groups in _QUOTED.findall(text)] if _QUOTE.search(text) else []
    shaped = filter(_SHAPED.search, _TOKEN.findall(text)) if _SHAPED.search(text) else ()
    return frozenset(map(plain, [*quoted, *shaped])) - {""}
