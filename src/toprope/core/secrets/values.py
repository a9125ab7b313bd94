"""Whether a name announces a secret, and whether a value could be one."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

LONGEST = 8192
"""Characters of one value. Every search ahead stops here, which keeps masking linear."""

Promise = Literal[
    "password",  # anything but a placeholder or code, even words
    "secret",  # one word that is not a name
    "maybe",  # only what looks generated: `*_KEY`, `signature`
]


class Span(NamedTuple):
    start: int
    end: int


_PASSWORD = re.compile(r"(?:pass(?:word|wd|phrase|code)|(?:^|_)(?:pass|pwd|pw)|(?:store|key|require)pass)(?:_?\d)?$")
_SECRET = re.compile(
    r"(?:secret|token|credentials?|^authorization|^cookie|_key_data|"
    r"(?:api|access|secret|private|account|auth|app|master|signing|encryption|license|shared|client)_?key(?:_base)?)$"
)
_MAYBE = re.compile(r"(?:_key|(?:^|_)(?:auth|salt|sig|signature|pat|psk|jwt|session_?id|sid))$")
_INSIDE = re.compile(r"(?:^|_)(?:password|secret|token|key)(?:_|$)")
_ABOUT = re.compile(
    r"(?:^|_)(?:public|pub|publishable|primary|foreign|sort|partition|cache|idempotency|object|storage_key|gpg|host)_key"
    r"|(?:page|next|continuation|sync|cursor)_token$|_(?:file|path|dir|id|name|url|uri|arn|type|prefix|header|env)$"
)
_PLACEHOLDER = re.compile(
    r"(?i)^\[secret|^(?:\$\w+|%\w+%|%[sdvq]|<.*>?|\{.*\}|\[.*\]|[@#]\w*[a-z_]|--?[a-z][a-z-]*)$|^(?:~|\.+|\$\w+)?/[a-z._-]+(?:/|$)"
    r"|^\w+://|\$[({]|\{\{|`|\.\.\.|…|\*\*\*|xxxx|example|change.?(?:me|this)|placeholder|redacted"
    r"|^(?:your|my|dummy|fake|sample|test|insert|replace|some|mock)[-_ ][a-z_ -]*\d{,3}$|[-_]here$|^(.)\1+$"
    r"|^(?:pass(?:word|wd)?|secret|token|none|null|true|false|string|undefined|required|optional|postgres|test)$"
)
# A name, an attribute or a plain word: what code and prose put after `token =`.
_CODE = re.compile(r"[*&!]*[A-Za-z_]+(?:(?:\??\.|::|->)[A-Za-z_]\w*)*[.:!?*]*|[a-z]+(?:[_/-][a-z]+)+\d?|[\d.,]{,7}")
_SENTENCE = re.compile(r"(?i)\b(?:passwords?|required|must|invalid|incorrect|enter|please|should|cannot)\b|[:.…]\s*$")
_WORD = re.compile(r"[^\W_]+")
_CASE_CHANGE = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_VARIABLE = re.compile(r"\$(?:[A-Z_][A-Z\d_]*|[a-z_]+\d?|\d|[a-z]+(?:[A-Z][a-z]+)+)")


@lru_cache(maxsize=4096)
def promise_of(name: str) -> Promise | None:
    """What a variable, key or option of this name holds."""
    words = re.sub(r"[ .-]", "_", _CASE_CHANGE.sub("_", name[-80:])).lower()
    if _ABOUT.search(words):
        return None
    if _PASSWORD.search(words):
        return "password"
    if _SECRET.search(words):
        return "secret"
    if name.isupper() and _INSIDE.search(words):
        return "secret" if words.endswith("_key") else "maybe"
    return "maybe" if _MAYBE.search(words) else None


def is_secret_name(name: str) -> bool:
    """Whether an argument of this name holds a secret, as `password` and `api_key` do."""
    return promise_of(name) in ("password", "secret")


def is_random(word: str) -> bool:
    """Whether letters and digits alternate as a generator leaves them, and not as words do."""
    parts = _PARTS.findall(word)
    if len(parts) == 1:
        return len(word) >= 24 and len(set(word)) > 7
    short = sum(len(part) < 3 or part.isdigit() for part in parts)
    return len(word) >= 8 and len(parts) > 2 and short * 2 >= len(parts) and len(word) < 5 * len(parts)


def is_generated(value: str, shortest: int = 16) -> bool:
    """Whether most of the value is random."""
    words = _WORD.findall(value)
    mixed = (word for word in words if is_random(word) or not (word.isalpha() or len(word) < 4 or _is_name(word)))
    return len(value) >= shortest and sum(map(len, mixed)) * 5 >= len(value) * 2


def _is_name(word: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z]{3,}\d{1,3}[A-Za-z]*|\d{1,5}", word))


def is_plain(value: str) -> bool:
    """Words, small numbers, hosts and paths: what ordinary text is made of too."""
    if re.search(r"[!#$%^&*]\S|\w[!#$%^&]$", value):
        return False
    if all(re.search(part, value) for part in ("[a-z]", "[A-Z]", r"\d{3}")) and not re.search(r"[\s/:]", value):
        return False
    return all(_is_plain_word(word) for word in _WORD.findall(value))


def _is_plain_word(word: str) -> bool:
    if word.isdigit():
        return len(word.rstrip("0")) <= 5
    return len(word) <= 5 or (word.isalpha() and len(word) < 20 and not is_random(word))


def is_placeholder(value: str) -> bool:
    if value.startswith("$") and value[1:].isalnum():
        return bool(_VARIABLE.fullmatch(value))
    return bool(_PLACEHOLDER.search(value))


def is_secret(value: str, promise: Promise, *, literal: bool) -> bool:
    """`literal` says that the value is quoted or is a setting, and so cannot be the name of a variable."""
    if len(value) < 4 or is_placeholder(value):
        return False
    if " " in value:
        return promise == "password" and literal and value == value.strip() and not _SENTENCE.search(value)
    if promise == "maybe":
        return is_generated(value)
    if literal and promise == "password":
        return not re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+|[A-Za-z_.-]*[Pp]assword[a-z_.:-]*", value)
    if _CODE.fullmatch(value):
        return (value.isalpha() and len(value) >= 12 and is_random(value)) or (literal and _is_phrase(value))
    return len(value) >= 6 and (promise == "password" or not is_plain(value) or is_generated(value))


def _is_phrase(value: str) -> bool:
    """A secret that somebody made up of words, unlike the name of a setting."""
    return len(value) >= 16 and not re.search(r"[._/:]|(?i:token|key)", value)


def is_distinctive(value: str) -> bool:
    """Whether a secret can be masked wherever it turns up, with no harm to ordinary text."""
    if len(value) < 6 or "[secret" in value:
        return False
    phrase = len(value) >= 20 or (len(value) >= 12 and len(_WORD.findall(value)) > 2)
    numbered = len(value) >= 8 and any(map(str.isdigit, value))
    return phrase or numbered or not is_plain(value) or is_generated(value)


def joined(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that overlap made one."""
    found: list[Span] = []
    for span in sorted(spans):
        if found and span.start < found[-1].end:
            found[-1] = Span(found[-1].start, max(span.end, found[-1].end))
        else:
            found.append(span)
    return found
