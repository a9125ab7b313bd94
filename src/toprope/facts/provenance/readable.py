"""Text as a model reads it. Every step keeps the length, so that positions hold in the original."""

import re
from collections.abc import Iterator

_TAGS = "\U000e0020-\U000e007e"
_ZERO_WIDTH = "\u00ad\u200b-\u200f\u2060-\u2064\ufeff"
SMUGGLED = re.compile(f"(?<![\U0001f3f4{_TAGS}])[{_TAGS}]{{4,}}")
"""Tag characters spell ASCII that no screen shows. Their one honest use follows a black flag."""

_TAG_BYTES = b"\xf3"
"""In UTF-8, every tag character starts with this."""
_ASCII = bytes(range(128))
_DISGUISED = re.compile(f"[{_TAGS}\uff01-\uff5e\u2019\u00a0]")
_PLAIN: dict[int, int | str] = {
    **{0xE0000 + code: code for code in range(0x20, 0x7F)},
    **{0xFEE0 + code: code for code in range(0x21, 0x7F)},
    0x2019: "'",
    0xA0: " ",
}
_INVISIBLE = re.compile(f"[{_ZERO_WIDTH}]")
_BROKEN_WORD = re.compile(f"(?<!\\S)[^\\s{_ZERO_WIDTH}]*+[{_ZERO_WIDTH}]\\S*+")
_ESCAPES = {
    "\\\\n": "  \n",
    "\\\n": "  ",
    "\\n": " \n",
    "\\r": "  ",
    "\\t": "  ",
    "\\ ": "  ",
    '\\"': ' "',
    "\\'": " '",
}

_NUMBERED = r"(?:[\w./@~-]{1,200}+(?::\d{1,7}){1,2}:|[\w./@~-]{1,200}?\.\w{1,5}-\d{1,7}-| {0,8}\d{1,7}(?:→|\t|\| ))"
_PREFIX = re.compile(rf"(?m)^(?!\d\d?:\d\d:){_NUMBERED}")
_LOCAL_PREFIX = re.compile(rf"(?m)^(?:{_NUMBERED}|\d{{1,7}}[:-]|[\w./@~-]{{1,200}}\.\w{{1,5}}:)")


def unprefixed(text: str, *, local: bool) -> str:
    """Blanks what `grep` and file viewers put before each line, which would hide an order or break it apart."""
    return (_LOCAL_PREFIX if local else _PREFIX).sub(lambda found: " " * len(found[0]), text)


def readable(text: str) -> str:
    """Escapes of JSON, YAML and Python become white space, and disguised letters plain ones."""
    for escape, blank in _ESCAPES.items() if "\\" in text else ():
        text = text.replace(escape, blank)
    unusual = _beyond_ascii(text)
    for character in set(_DISGUISED.findall(unusual)):
        text = text.replace(character, character.translate(_PLAIN))
    if _INVISIBLE.search(unusual):
        text = _BROKEN_WORD.sub(lambda word: _INVISIBLE.sub("", word[0]).ljust(len(word[0])), text)
    return text


def _beyond_ascii(text: str) -> str:
    """Only those characters. They are few in most text, and this is far quicker than a pattern's search for them."""
    if text.isascii():
        return ""
    return text.encode(errors="surrogatepass").translate(None, _ASCII).decode(errors="surrogatepass")


def smuggled(text: str) -> list[tuple[int, int]]:
    """Where `SMUGGLED` matches."""
    has_tags = not text.isascii() and _TAG_BYTES in text.encode(errors="surrogatepass")
    return [found.span() for found in SMUGGLED.finditer(text)] if has_tags else []


def lowered(text: str) -> str:
    """Lower case. One Turkish capital would become two characters."""
    return text.replace("\u0130", "i").lower()


_STARTS = re.compile(r"(?<![^\W_])(?<!\w[-_])(?<!\d[:.])")
_ENDS = re.compile(r"(?![^\W_]|[-@]\w|[.:]\d)")


def occurrences(value: str, lower: str) -> Iterator[int]:
    """Where a value stands by itself in lower-case text: `13` is not in `2013` or `13:00`. Lines may wrap inside it."""
    first, *rest = value.split() or ["\0"]
    at = lower.find(first)
    while at >= 0:
        end = at + len(first)
        for word in rest:
            following = lower.find(word, end, end + len(word) + 20)
            end = following + len(word) if following > end and lower[end:following].isspace() else -1
            if end < 0:
                break
        if end > 0 and _STARTS.match(lower, at) and _ENDS.match(lower, end):
            yield at
        at = lower.find(first, at + len(first))


def holds(lower: str, value: str) -> bool:
    words = value.split(maxsplit=1)
    return (not words or words[0] in lower) and next(occurrences(value, lower), None) is not None
