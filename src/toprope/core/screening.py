"""Makes a pattern that seldom matches cheap to search for.

`re` tries most patterns at every position, at 50 to 300 ns a character. RE2 takes about 3 ns, but lacks lookarounds.
So RE2 first searches for a looser form of the pattern, and `re` sees only the texts that pass.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?<?[=!]|(?:[*+?]|\{\d*,\d*\})[+?]?|\(\??|.", re.S)
_LOOKAROUNDS = ("(?=", "(?!", "(?<=", "(?<!")
_DISPUTED = r"[^\x00-\x0a\x0c-\x1b -~\x{2010}-\x{2027}\x{2190}-\x{23ff}\x{2500}-\x{2775}\x{1f300}-\x{1faff}]"
"""All but ASCII, dashes, quotes, arrows and pictures. The engines disagree on other letters, digits and spaces."""


def _loosened(source: str) -> str:
    """Matches wherever the source does: it has no lookarounds, no upper bounds, and any text for a back reference."""
    kept, skipping = [], 0
    for token in _TOKEN.findall(source):
        if skipping or token in _LOOKAROUNDS:
            skipping += (token[0] == "(") - (token == ")")
        elif token[0] in "*+?":
            kept.append(token[0])
        elif token[0] == "{" and "," in token:
            kept.append(f"{{{token[1:].partition(',')[0] or 0},}}")
        else:
            kept.append("(?:.*)" if re.fullmatch(r"\\[1-9]", token) else r"\z" if token == r"\Z" else token)
    return "".join(kept)


class Screened:
    """Gives the answers of `re`. Nothing is compiled until it is needed."""

    def __init__(self, source: str, flags: int = 0) -> None:
        self.pattern, self._flags = source, flags

    @cached_property
    def _exact(self) -> re.Pattern[str]:
        return re.compile(self.pattern, self._flags)

    @cached_property
    def _screen(self) -> Any:
        import re2

        options = re2.Options()
        options.never_capture, options.log_errors = True, False
        flags = "msi" if self._flags & re.I else "ms"
        return re2.compile(f"(?{flags}:{_loosened(self.pattern)})|{_DISPUTED}".encode(), options)

    def may_match(self, text: str) -> bool:
        try:
            return self._screen.search(text.encode()) is not None
        except UnicodeEncodeError:
            return True

    def search(self, text: str, start: int = 0) -> re.Match[str] | None:
        """Only a search from the very start is screened, so that a loop over one text stays linear."""
        return self._exact.search(text, start) if start or self.may_match(text) else None

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self._exact.finditer(text) if self.may_match(text) else iter(())

    def findall(self, text: str) -> list[Any]:
        return self._exact.findall(text) if self.may_match(text) else []
