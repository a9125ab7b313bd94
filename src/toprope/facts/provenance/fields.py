"""Finds the strings in a tool result, whether it is JSON, a Python literal, YAML or plain text.

No parser will do: results are often cut short or badly quoted, and positions are needed.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

DEEPEST = 3
"""How many levels of JSON inside a string are opened. Deeper ones are read as prose."""
KEY = "(key)"
"""What a key of an object has for its own key."""


class Field(NamedTuple):
    start: int
    end: int
    key: str = ""
    record: int = -1
    """Where the object that holds it starts. Plain text has none."""
    folded: bool = False
    """A single line break is only a wrap, as in YAML."""


_LITERAL = re.compile(r"""\s*["']?(?:\{\s*\\?["']|\[\s*(?:\\?["']|[{\[]))""")
_TOKEN = re.compile(r"""[{}]|(["'])(.*?)(?:(?<!\\)(?:\\\\)*\1(?=\s*(?:(:)|[,}\]]|\Z))|\Z)""", re.S)
_YAML = re.compile(r"(?:- )*[a-z_][\w.-]*:(?: |\n)|- \S")
_ENTRY = re.compile(r"( *)((?:- )*)(?:([\w.-]+):(?: +|$))?")


def fields(text: str) -> list[Field]:
    if _LITERAL.match(text):
        return list(_strings(text, 0, len(text), 1))
    return list(_scalars(text)) if _YAML.match(text) else [Field(0, len(text))]


def _strings(text: str, start: int, end: int, depth: int) -> Iterator[Field]:
    start += re.match(r"""\s*["']?""", text[start : start + 200]).end()  # type: ignore[union-attr]
    records, key, done = [(start, "")], "", start
    for token in _TOKEN.finditer(text, start, end):
        if token.start() - done > 30 and len(text[done : token.start()].split()) > 6:
            # Bad quoting has left prose between two strings.
            yield Field(done, token.start(), key, records[-1][0])
        done = token.end()
        if token[0] == "{":
            records.append((token.start(), key))
        elif token[0] == "}":
            key = records.pop()[1] if records[1:] else ""
        elif depth < DEEPEST and token[2][:1] in ("{", "[") and _LITERAL.match(token[2]):
            yield from _strings(text[: token.end(2)].replace('\\"', ' "'), token.start(2), token.end(2), depth + 1)
        elif token[3] and len(token[2]) < 60:
            yield Field(*token.span(2), KEY, records[-1][0])
            key = token[2].strip().lower()
        else:
            yield Field(*token.span(2), _within(records[-1][1], key), records[-1][0])
    if end - done > 30:
        yield Field(done, end)


def _within(outer: str, key: str) -> str:
    return f"{outer}.{key}" if outer and outer != key else key


def _scalars(text: str) -> Iterator[Field]:
    start, indent, key, record = -1, 0, "", 0
    for line in re.finditer(r"[^\n]*\S[^\n]*", text):
        entry = _ENTRY.match(line[0])
        assert entry
        if start >= 0 and (len(entry[1]) > indent or not (entry[2] or entry[3])):
            continue
        if start >= 0:
            yield _unquoted(text, start, line.start(), key, record)
        if line[0].startswith("- ") and entry[3]:
            record = line.start()
        key = entry[3].lower() if entry[3] else key
        indent = len(entry[1]) + (len(entry[2]) if entry[3] else 0)
        start = line.start() + entry.end() if line[0][entry.end() :].strip() else -1
    if start >= 0:
        yield _unquoted(text, start, len(text), key, record)


def _unquoted(text: str, start: int, end: int, key: str, record: int) -> Field:
    value = text[start:end].rstrip()
    end = start + len(value)
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        return Field(start + 1, end - 1, key, record, folded=True)
    if value[0] in "|>" and "\n" in value:
        return Field(start + value.index("\n"), end, key, record)
    return Field(start, end, key, record, folded=True)
