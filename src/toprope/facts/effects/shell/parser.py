"""Parses Bash in one pass, with no backtracking."""

import re

from toprope.facts.effects.shell.lexer import Lexer
from toprope.facts.effects.shell.syntax import (
    Array,
    Command,
    Function,
    Group,
    Literal,
    Node,
    Pipeline,
    Redirect,
    Script,
    Unreadable,
    Word,
)

_BLANK = re.compile(r"(?:[ \t\r]+|\\\r?\n)*+(?:#[^\n]*)?")
_END = r"(?=[\s;&|()<>]|$)"
_KEYWORD = re.compile(
    rf"(?:if|then|elif|else|fi|for|select|while|until|do|done|case|esac|function|coproc|\[\[|[{{}}!]){_END}"
    r"|time(?: -p)?(?= +[({])|;;&?|;&|[()]"
)
_SEPARATOR = re.compile(r"&&|\|\||;(?![;&])|&(?!>)")
_PIPE = re.compile(r"\|(?!\|)&?")
_REDIRECT = re.compile(r"(\d*|\{\w+\})(<<<|<<-|<<|&>>|&>|>>|>&|<&|<>|>\||[<>](?!\())")
_PARENTHESES = re.compile(r"[ \t]*\([ \t]*\)")
_IN = re.compile(rf"in{_END}")
_TEST_END = re.compile(rf"\]\]{_END}")
_FUNCTION_NAME = re.compile(r"[\w:.-]+")
_DEFINITION = re.compile(rf"[\w:.-]++(?={_PARENTHESES.pattern})")


class Parser(Lexer):
    def __init__(self, source: str, depth: int = 0) -> None:
        super().__init__(source, depth)
        self._documents: list[Redirect] = []

    def script(self, *closers: str) -> Script:
        script: Script = []
        self.read_into(script, closers)
        return script

    def read_into(self, script: Script, closers: tuple[str, ...] = ()) -> None:
        with self.nested():
            fallback = False
            while self._skip_lines() and self._keyword() not in closers:
                pipeline = self._pipeline()
                script.append([Group([pipeline], conditional=True)] if fallback else pipeline)
                separator = self.take(_SEPARATOR)
                fallback = bool(separator and separator[0] == "||")

    def _keyword(self) -> str:
        found = _KEYWORD.match(self.source, self.at)
        return found[0] if found else ""

    def _skip_lines(self) -> bool:
        """Pass blanks, comments and here-documents. False at the end of the source."""
        while self.take(_BLANK) and self.peek() == "\n":
            self.at += 1
            documents, self._documents = self._documents, []
            for redirect in documents:
                self._read_document(redirect)
        return self.at < len(self.source)

    def _read_document(self, redirect: Redirect) -> None:
        parts = [part for part in redirect.word if isinstance(part, Literal)]
        if len(parts) != len(redirect.word):
            raise Unreadable("a here-document's delimiter holds an expansion")
        delimiter, tabs = "".join(part.text for part in parts), "\t*" * (redirect.operator == "<<-")
        # Inside a substitution, Bash also takes `EOF)` as the end.
        last = re.compile(rf"(?m)^{tabs}{re.escape(delimiter)}(?:\r?$|(?=\)))").search(self.source, self.at)
        start, end = last.span() if last else (len(self.source),) * 2
        body, self.at = self.source[self.at : start], min(end + (self.source[end : end + 1] == "\n"), len(self.source))
        body = re.sub(r"(?m)^\t+", "", body) if tabs else body
        redirect.word = [Literal(body, True)] if any(part.quoted for part in parts) else self.inner(body).text()

    def _pipeline(self) -> Pipeline:
        pipeline = [self._node()]
        while self.take(_PIPE):
            self._skip_lines()
            pipeline.append(self._node())
        return pipeline

    def _node(self) -> Node:
        while (keyword := self._keyword()) in ("!", "coproc", "time", "time -p"):
            self.at += len(keyword)
            self.take(_BLANK)
        if not keyword:
            if name := self.take(_DEFINITION):
                return self._function(name)
            command = self._command()
            if not (command.words or command.redirects) or self.peek() == "(":
                raise Unreadable(f"`{self.peek() or 'the end'}` is unexpected")
            return command
        if self.peek(2) == "((" and (sum_ := self.arithmetic(self.at)):
            group = Group([], items=[sum_])
        else:
            self.at += len(keyword)
            self.take(_BLANK)
            if keyword == "function":
                return self._function(self.take(_FUNCTION_NAME))
            group = self._compound(keyword)
        while self.take(_BLANK) and (redirect := self._redirect()):
            group.redirects.append(redirect)
        return group

    def _until(self, closer: str) -> Script:
        script = self.script(closer)
        self.expect(closer)
        return script

    def _compound(self, keyword: str) -> Group:
        match keyword:
            case "(":
                return Group(self._until(")"), subshell=True)
            case "{":
                return Group(self._until("}"))
            case "while" | "until":
                return Group(self._until("do") + self._until("done"))
            case "for" | "select":
                return self._loop()
            case "if":
                return self._branches()
            case "case":
                return self._case()
            case "[[":
                return Group([], items=self._words_until(_TEST_END, "()<>&|"))
        raise Unreadable(f"`{keyword}` is unexpected")

    def _branches(self) -> Group:
        body = self._until("then")
        while True:
            body.append([Group(self.script("elif", "else", "fi"), conditional=True)])
            keyword = self._keyword()
            self.expect(keyword or "fi")
            if keyword == "fi":
                return Group(body)
            if keyword == "elif":
                body += self._until("then")

    def _loop(self) -> Group:
        sum_ = self.arithmetic(self.at) if self.peek(2) == "((" else None
        name = self.take(_FUNCTION_NAME)
        self._skip_lines()
        items = self._command().words if self.peek(2) == "in" else []
        self.take(_SEPARATOR)
        self._skip_lines()
        self.expect("do")
        return Group(self._until("done"), variable=name[0] if name else "", items=[sum_] if sum_ else items[1:])

    def _case(self) -> Group:
        group = Group([], items=self._words_until(_IN, ""))
        while self._skip_lines() and self._keyword() != "esac":
            group.items += self._words_until(re.compile(r"\)"), "(|")
            group.body.append([Group(self.script(";;", ";&", ";;&", "esac"), conditional=True)])
            if (closer := self._keyword()) != "esac":
                self.at += len(closer)
        self.expect("esac")
        return group

    def _words_until(self, closer: re.Pattern[str], ignored: str) -> list[Word]:
        words: list[Word] = []
        while self._skip_lines():
            if self.take(closer):
                return words
            if word := self.word():
                words.append(word)
            elif self.peek() and self.peek() in ignored:
                self.at += 1
            else:
                break
        raise Unreadable("a test, case or array is not closed")

    def _function(self, name: re.Match[str] | None) -> Function:
        if not name:
            raise Unreadable("a function has no name")
        self.take(_PARENTHESES)
        self._skip_lines()
        with self.nested():
            return Function(name[0], self._node())

    def _redirect(self) -> Redirect | None:
        found = self.take(_REDIRECT)
        if not found:
            return None
        self.take(_BLANK)
        redirect = Redirect(found[1], found[2], self.word())
        if not redirect.word:
            raise Unreadable(f"`{found[2]}` has no target")
        if found[2] in ("<<", "<<-"):
            self._documents.append(redirect)
        return redirect

    def _command(self) -> Command:
        command = Command([])
        while self.take(_BLANK):
            if redirect := self._redirect():
                command.redirects.append(redirect)
            elif word := self.word():
                if self.peek() == "(" and isinstance(word[-1], Literal) and word[-1].text.endswith("="):
                    self.at += 1
                    word.append(Array(self._words_until(re.compile(r"\)"), "")))
                command.words.append(word)
            else:
                break
        return command


def parse(source: str, depth: int = 0) -> tuple[Script, str]:
    """The script and, if it is not valid, why. The commands before a fault are kept, since a shell runs them."""
    script: Script = []
    try:
        Parser(source, depth).read_into(script)
    except Unreadable as error:
        return script, str(error)
    return script, ""
