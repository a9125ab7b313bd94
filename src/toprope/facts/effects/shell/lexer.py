"""Reads words: quotes, escapes and expansions."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from toprope.facts.effects.shell.syntax import DEEPEST, Literal, Parameter, Script, Substitution, Unreadable, Word
from toprope.facts.effects.text import unescape

_BARE = re.compile(r"""[^ \t\r\n|&;()<>'"`$\\]+""")
_RUNS = {
    '"': re.compile(r'[^"`$\\]+'),
    "}": re.compile(r"""[^}'"`$\\]+"""),
    "": re.compile(r"[^`$\\]+"),
}
_NAME = re.compile(r"[A-Za-z_]\w*|[\d@*#?$!-]")
_BRACED = re.compile(r"([#!]?(?:\w+|[@*#?$!-])?)(?:\[[\w@*]*\])?(:?[-=+?]|##?|%%?|//?|)")
_ANSI = re.compile(r"\$'((?:[^'\\]|\\.)*+)'", re.S)
_BACKTICKS = re.compile(r"`((?:[^`\\]|\\.)*+)`", re.S)
_PARENTHESIS = re.compile(r"[()]")


class Lexer(ABC):
    def __init__(self, source: str, depth: int = 0) -> None:
        self.source, self.at, self.depth = source, 0, depth

    @abstractmethod
    def script(self, *closers: str) -> Script:
        """Commands up to one of the closers, which is left unread."""

    @contextmanager
    def nested(self) -> Iterator[None]:
        self.depth += 1
        if self.depth > DEEPEST:
            raise Unreadable(f"nested more than {DEEPEST} deep")
        yield
        self.depth -= 1

    def peek(self, length: int = 1) -> str:
        return self.source[self.at : self.at + length]

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.source, self.at)
        if found:
            self.at = found.end()
        return found

    def expect(self, text: str) -> None:
        if not self.source.startswith(text, self.at):
            raise Unreadable(f"`{text}` is missing")
        self.at += len(text)

    def inner(self, source: str) -> "Lexer":
        return type(self)(source, self.depth + 1)

    def word(self) -> Word:
        """The word that starts here; empty if none does."""
        word: Word = []
        while True:
            if run := self.take(_BARE):
                word.append(Literal(run[0]))
            sign = self.peek()
            if sign and sign in "'\"`$\\":
                word += self._special(sign, quoted=False)
            elif sign in ("<", ">") and self.peek(2)[1:] == "(":
                word.append(self._substitution(sign, quoted=True))
            elif sign == "(" and run and run[0][-1] in "@!+*?":
                word[-1] = Literal(run[0][:-1] + "*")  # An extended glob may match anything.
                self.at = self.closing(self.at)
            else:
                return word

    def text(self, closer: str = "") -> Word:
        """The inside of double quotes, of `${...}` or, with no closer, of a here-document."""
        word: Word = []
        while True:
            if run := self.take(_RUNS[closer]):
                word.append(Literal(run[0], closer != "}"))
            sign = self.peek()
            if sign == closer:
                self.at += len(closer)
                return word or [Literal("", True)]
            if not sign:
                raise Unreadable(f"`{closer}` is missing")
            if sign == "\\" and closer != "}" and self.peek(2)[1:] not in ("$", "`", "\\", "\n", closer):
                word.append(Literal("\\", True))
                self.at += 1
            else:
                word += self._special(sign, quoted=closer != "}")

    def closing(self, start: int) -> int:
        """Where the parenthesis at `start` has closed."""
        depth = 0
        for found in _PARENTHESIS.finditer(self.source, start):
            depth += 1 if found[0] == "(" else -1
            if not depth:
                return found.end()
        raise Unreadable("`)` is missing")

    def arithmetic(self, start: int) -> Word | None:
        """The `((...))` at `start`, unless it is two subshells."""
        end = self.closing(start + 1)
        if self.source[end : end + 1] != ")":
            return None
        self.at = end + 1
        with self.nested():
            return [Parameter("", True, operand=self.inner(self.source[start + 2 : end - 1]).text())]

    def _special(self, sign: str, *, quoted: bool) -> Word:
        if sign == "$":
            return self._dollar(quoted=quoted)
        if sign == "`":
            found = self.take(_BACKTICKS)
            if not found:
                raise Unreadable("a backtick is not closed")
            with self.nested():
                return [Substitution(self.inner(re.sub(r"\\([`$\\])", r"\1", found[1])).script(), quoted)]
        self.at += 1
        if sign == '"':
            return self.text('"')
        if sign == "\\":
            escaped = self.peek()
            self.at += len(escaped)
            return [] if escaped == "\n" else [Literal(escaped, True)]
        end = self.source.find("'", self.at)
        if end < 0:
            raise Unreadable("`'` is missing")
        start, self.at = self.at, end + 1
        return [Literal(self.source[start:end], True)]

    def _dollar(self, *, quoted: bool) -> Word:
        if self.peek(3) == "$((" and (sum_ := self.arithmetic(self.at + 1)):
            return sum_
        if self.peek(2) == "$(":
            return [self._substitution("$", quoted=quoted)]
        if not quoted and (found := self.take(_ANSI)):
            return [Literal(unescape(found[1]), True)]
        self.at += 1
        if self.peek() == "{":
            self.at += 1
            head = self.take(_BRACED)
            assert head
            with self.nested():
                operand = self.text("}")
            operator = head[2] or ("" if operand == [Literal("", True)] else "other")
            return [Parameter(head[1], quoted, operator, operand)]
        if found := self.take(_NAME):
            return [Parameter(found[0], quoted)]
        return [] if self.peek() == '"' and not quoted else [Literal("$", True)]

    def _substitution(self, sign: str, *, quoted: bool) -> Substitution:
        self.at += 2
        script = self.script(")")
        self.expect(")")
        return Substitution(script, quoted, sign)
