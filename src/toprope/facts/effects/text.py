"""Text that is only partly known, and that remembers where it came from."""

import re
from collections.abc import Iterable

Marks = frozenset[tuple[str, str]]
"""Pairs of a sort and a name: `secret`, `file` or `script` with a path, `net` with a host, and with no name `decoded`,
`filtered` (only some of it is used) and `fragment` (the rest of its file is not known)."""

NO_MARKS: Marks = frozenset()
UNKNOWN = "${unknown}"
"""Stands for what cannot be worked out. A nested shell reads it as a variable, so it stays unknown there."""

_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|0?[0-7]{1,3}|.)", re.S)
_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"', "`": "`", "/": "/", "\n": ""}


class Text(str):
    marks: Marks


def marks_of(*texts: str) -> Marks:
    marks = NO_MARKS
    for text in texts:
        if isinstance(text, Text):
            marks |= text.marks
    return marks


def marked(text: str, marks: Iterable[tuple[str, str]]) -> str:
    """The text with these marks as well as its own."""
    if not marks:
        return text
    result = Text(text)
    result.marks = marks_of(text).union(marks)
    return result


def derived(text: str, *sources: str) -> str:
    """Text that was made from the sources."""
    return marked(text, marks_of(*sources))


def joined(texts: Iterable[str], separator: str = "") -> str:
    parts = list(texts)
    return parts[0] if len(parts) == 1 else derived(separator.join(parts), *parts)


def names(text: str, sort: str) -> list[str]:
    return sorted(name for each, name in text.marks if each == sort) if isinstance(text, Text) else []


def is_known(text: str) -> bool:
    return "${" not in text


def _character(found: re.Match[str]) -> str:
    code = found[1]
    if code[0] in "xu" and code[1:]:
        return chr(int(code[1:], 16))
    return chr(int(code, 8)) if code[0] in "01234567" else _LETTERS.get(code, found[0])


def unescape(text: str) -> str:
    """Backslash escapes, as shells, Python and JavaScript share them."""
    return _ESCAPE.sub(_character, text) if "\\" in text else text
