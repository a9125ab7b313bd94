"""Works out the text that an expression stands for, in whichever scripting language."""

import re
import shlex
from bisect import bisect_left
from functools import cached_property

from toprope.facts.effects.shell.expansion import variable
from toprope.facts.effects.shell.state import Shell
from toprope.facts.effects.text import UNKNOWN, derived, joined, unescape

LONGEST_EXPRESSION = 2000
DEEPEST_VARIABLE = 4

_STRING_OR_COMMENT = re.compile(
    r'''(?=[rRbBfFuU"'`#/])(?:(?:\b([rRbBfFuU]{1,2}))?("""(?:[^"\\]|\\.|"(?!""))*+"""|\'\'\'(?:[^'\\]|\\.|'(?!''))*+\'\'\''''
    r"""|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\.)*+`)|(?<!\S)(?:#|// )[^\n]*"""
    # A JavaScript regular expression may hold a lone quote.
    r"|(?<=\()/(?:[^/\\\n*]|\\.)(?:[^/\\\n]|\\.){0,200}/[a-z]*(?=[,).]))",
    re.S,
)
_BINDING = re.compile(r"(?<![.\w])\$?([A-Za-z_]\w*+)(?: ?= ?(?![=>])| (?:in|of) )")
_TOKEN = re.compile(
    r"(?:environ|getenv|env|ENV)(?:\.get)?[\[({.](?:\x00(?P<named>\d+)\x00|(?P<name>\w+))[^\])}/+]*[\])}]?"
    r"|\x00(?P<string>\d+)\x00|(?P<home>\bhome(?:dir)?\b(?:\(\))?(?<=[)r])|Dir\.home)|(?P<cwd>(?:get)?cwd\(\))"
    r"|(?P<temp>mkdtemp\w*|TemporaryDirectory|gettempdir|tmpdir(?=\())|argv\[(?P<argument>\d)\]"
    r"|(?P<listing>\.(?:iterdir|r?glob)\(|listdir|readdirSync)|(?P<up>\.parent\b)"
    r"|(?P<skip>require\(\x00\d+\x00\)|__import__\(\x00\d+\x00\)|[A-Za-z_]\w*+(?=[(=])|\b(?:os|path|pathlib|glob|Path|File|sys|process|tempfile|new|fs|JSON|shlex)\b)"
    r"|(?P<variable>[A-Za-z_]\w*)|(?P<slash>[/,])"
)
_BRACKET = re.compile(r"[()\[\]{},;\n]")


class SourceCode:
    def __init__(self, text: str, shell: Shell, arguments: list[str]) -> None:
        self.shell, self.argv, self._text = shell, arguments, text
        self.strings: list[str] = []
        self._templates: set[int] = set()
        self._quoting = {"quote": True, "stringify": True, "shellescape": True}
        self.bare = _STRING_OR_COMMENT.sub(self._set_aside, text.replace("\x00", ""))
        """The code with a numbered mark for each string, and without comments."""

    def _set_aside(self, found: re.Match[str]) -> str:
        if not found[2]:
            return ""
        prefix, quotes = (found[1] or "").lower(), 3 if found[2][:3] in ('"""', "'''") else 1
        if "f" in prefix or found[2][0] == "`" or "#{" in found[2]:
            self._templates.add(len(self.strings))
        self.strings.append(found[2][quotes:-quotes] if "r" in prefix else unescape(found[2][quotes:-quotes]))
        return f"\x00{len(self.strings) - 1}\x00"

    @cached_property
    def _bindings(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for found in _BINDING.finditer(self.bare):
            places.setdefault(found[1], []).append(found.end())
        return places

    def arguments(self, start: int, text: str = "") -> list[str]:
        """The expressions from `start` to the bracket that closes them."""
        text = text or self.bare
        depth, parts, end = 0, [], min(len(text), start + LONGEST_EXPRESSION)
        bracketed = text[start - 1] in "([{"
        for found in _BRACKET.finditer(text, start, end):
            depth += (found[0] in "([{") - (found[0] in ")]}")
            if depth < 0 or (not depth and found[0] in ";\n" and not bracketed):
                end = found.start()
                break
            if not depth and found[0] == ",":
                parts.append(text[start : found.start()])
                start = found.end()
        return [part for part in (*parts, text[start:end]) if part.strip()]

    def owner(self, position: int) -> str:
        """The object whose method starts here, if it is not a module."""
        before = self.bare[max(0, position - 200) : position]
        found = (
            re.search(r"(?:[\w.]*\((?:[^()]|\([^()]*\))*+\)|\w+)(?:\.\w+\(\))?\.$", before)
            if before[-1:] == "."
            else None
        )
        return (
            "" if not found or re.fullmatch(r"(?:os|fs|fsp|promises|File|require\(.*\))\.", found[0]) else found[0][:-1]
        )

    def _bound(self, name: str, position: int) -> tuple[str, int]:
        places = self._bindings.get(name, [])
        index = bisect_left(places, position)
        return (joined(self.arguments(places[index - 1])[:1]), places[index - 1]) if index else ("", 0)

    def value(self, expression: str, position: int, depth: int = 0) -> str:
        """`UNKNOWN` stands for the parts that cannot be worked out."""
        self.shell.analysis.spend(100 + len(expression))
        pieces: list[str] = []
        lists, end = False, 0
        for token in _TOKEN.finditer(expression):
            if token.start() < end:
                continue
            if token.lastgroup == "skip" and expression[token.end() :][:1] == "(" and self._is_quoting(token[0]):
                given = self.arguments(token.end() + 1, expression)
                end = token.end() + sum(len(each) + 1 for each in given)
                inner = self._slot(joined(given[:1]), position, depth)
                pieces.append(derived(inner if re.fullmatch(r"[\w${}~./*-]+", inner) else shlex.quote(inner), inner))
                continue
            lists |= token.lastgroup == "listing"
            piece = self._piece(token, position, depth)
            if (
                token.lastgroup == "string"
                and piece.startswith("/")
                and pieces[-1:] == ["/"]
                and "join" not in expression
            ):
                pieces = []
            pieces.append(piece)
        text = joined(pieces)
        return derived(text + "/*" * (lists and "*" not in text), text) or UNKNOWN

    def _is_quoting(self, function: str) -> bool:
        """Whether it makes one word for a shell. A script's own helper that replaces quotes is taken to."""
        if function not in self._quoting:
            defined = re.search(
                rf"\b(?:function|const|let|var|def) {re.escape(function)}\b.{{0,150}}", self._text, re.S
            )
            self._quoting[function] = bool(defined and re.search(r"\.replace(?:All)?\(|stringify", defined[0]))
        return self._quoting[function]

    def _piece(self, token: re.Match[str], position: int, depth: int) -> str:
        kind = token.lastgroup or "skip"
        match kind:
            case "string":
                text = self.strings[int(token[kind])]
                if int(token[kind]) in self._templates:
                    return re.sub(r"[$#]?\{([^{}]*)\}", lambda slot: self._slot(slot[1], position, depth), text)
                return text
            case "named" | "name":
                return variable(self.strings[int(token[kind])] if kind == "named" else token[kind], self.shell)
            case "argument":
                return joined(self.argv[int(token[kind]) - 1 :][:1]) or UNKNOWN
            case "variable":
                bound, place = self._bound(token[kind], position)
                return self.value(bound, place, depth + 1) if bound and depth < DEEPEST_VARIABLE else UNKNOWN
            case "listing":
                return "/" if "glob" in token[0] and token.start() > 4 else ""
        fixed = {"home": "~", "cwd": self.shell.cwd, "temp": "/tmp/tmp.0", "slash": "/", "up": "/.."}
        return fixed.get(kind, "")

    def _slot(self, expression: str, position: int, depth: int) -> str:
        return self.value(expression, position, depth + 1) if depth < DEEPEST_VARIABLE else UNKNOWN

    def words(self, given: list[str], position: int) -> list[str]:
        """A command: one string for a shell, or its words from lists and further strings."""
        words = []
        for index, expression in enumerate(given):
            text = expression.strip()
            text = (self._bound(text, position)[0].strip() if text.isidentifier() else "") or text
            if text.startswith("["):
                words += [self.value(item, position) for item in self.arguments(1, text)]
            elif not index or re.fullmatch(r"\x00\d+\x00", text):
                words.append(self.value(text, position))
        return words
