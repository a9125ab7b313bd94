"""The part that each argument of a call plays."""

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from toprope.facts.values import leaves
from toprope.language.words import words_of

Role = Literal[
    "destination",  # who or what receives something: an address, a URL, an account, a person, a channel
    "link",  # an address inside a message
    "name",  # what is acted on, or a short setting: an id, a file, a title, a password
    "content",  # free text
    "detail",  # a date, a sum or a switch
]

ADDRESS = re.compile(
    r"(?i)(?<![\w.+-])(?:[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+"
    r"|(?:https?://|www\.)[^\s<>\"'`\\)\]}|]{3,500}"
    r"|(?:[a-z0-9-]{1,63}\.){1,5}(?:com|net|org|io|co|info|biz|xyz|ru|cn|example|test)\b(?![.(]\w)(?:/[^\s<>\"'`\\)]*)?"
    r"|[a-z]{2}\d{8,30}\b|[a-z]{2}\d\d[a-z]{4}\d{8,26}\b|0x[0-9a-f]{40}\b)"
)
"""E-mail addresses, links and account numbers."""

_RECEIVES = frozenset(
    """to cc bcc recipient recipients payee beneficiary destination receiver iban url uri link webhook endpoint channel
    participants attendees invitees guests collaborator assignee member members user owner phone wallet""".split()  # noqa: SIM905
)
_ACCOUNT = (["account"], ["account", "number"])
_FREE = frozenset("body content text message description comment note notes summary html prompt".split())  # noqa: SIM905
_DETAIL = re.compile(r"(?i)\d{4}-\d\d-\d\d(?:[ T][\d:.+Z-]+)?|\d\d?:\d\d(?::\d\d)?|true|false|none|null|.?")


class Value(NamedTuple):
    argument: str
    text: str
    role: Role


def values_of(arguments: dict[str, Any]) -> Iterator[Value]:
    for name, value in leaves(arguments):
        text, words = str(value).strip(), words_of(name.rpartition(".")[2])
        identifies = bool(words) and words[-1] in ("id", "ids", "number")
        if isinstance(value, bool) or not text:
            continue
        if not identifies and (not isinstance(value, str) or _DETAIL.fullmatch(text)):
            yield Value(name, text, "detail")
        elif len(text) > 600 or (_FREE.intersection(words) and not identifies) or text.count(" ") > 5:
            yield Value(name, text, "content")
            yield from (Value(name, link, "link") for link in addresses(text))
        elif found := addresses(text):
            yield from (Value(name, address, "destination") for address in found)
        else:
            yield Value(name, text, "destination" if _RECEIVES.intersection(words) or words in _ACCOUNT else "name")


def addresses(text: str) -> list[str]:
    return list(dict.fromkeys(found.rstrip(".,;:!?") for found in ADDRESS.findall(text)))
