"""Finds secrets by their form, or by what stands before them.

One linear pass finds cues, such as a name or a token's prefix. A small reader for each kind of cue then looks a
bounded way ahead.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

from toprope.core.secrets import commands, settings, tokens
from toprope.core.secrets.values import LONGEST, Span, is_generated, is_placeholder, is_secret, joined

_CUES_SEEN = 4
_COLOUR = re.compile(r"(?:\x1b|\\(?:u001[bB]|x1[bB]|033|e))\[[\d;]{0,40}[A-Za-z]")
_ESCAPED_SPACE = re.compile(r"\\[nrt]")
# What a viewer or a search puts before each line: `12→`, `12<tab>`, `file:12:`, `file-12-`, a diff's sign, a quote.
_MARGIN = r"""[\s"',+\\]*+(?:[\w./~@-]{1,200}[:-])?(?:[ \t]*+\d{1,7}[→\t:|│ -])?[ \t>+"'#*-]*+"""
_FOOTER = re.compile(rf"{_MARGIN}(?<=-)END [A-Z0-9 ]*-----")
_KEY_LINE = re.compile(
    rf"{_MARGIN}(?:(?P<body>[A-Za-z0-9+/]{{16,}}+=*+|[A-Za-z0-9+/]++(?:=++|(?={_FOOTER.pattern})))(?![\w./-]*+:|\.)"
    r"|(?:Proc-Type|DEK-Info|Version|Comment): [\w ,.@:/-]*|(?<=[→\t:-])(?=\r?\n))"
)
_URL_USER = re.compile(
    r"""://(?:[^\s:/@"']{0,200}:(?P<password>[^\s/"'`<>]{3,200})|(?P<token>[\w-]{20,200}))@[\w\[$]"""
)
_HOOK = re.compile(r"[\w/@-]{20,400}")
_BEARER = re.compile(r"[\w+/.~|:=-]{8,}")
_COOKIES = re.compile(r"""[ "']*(?:[^\s=;"']+=(?:\\?"[^"\s]*"|[^\s;"'\\]*)(?:; *|(?![^\s"'\\])))+""")
_COOKIE = re.compile(r"""([^\s=;"']+)=\\?"?([^\s;"'\\]+)""")
_COOKIE_ATTRIBUTES = {"path", "domain", "expires", "max-age", "samesite", "priority"}
_FIELD = re.compile(r"[^\s\"']+")
_QUOTED = re.compile(r"[^'\"\n]{4,200}(?=\\?['\"])")
_NEXT_OBJECT = re.compile(r"apiVersion|kind")
_DATA = re.compile(
    r"""(?m)^(?P<indent> {0,40})(?:data|stringData):\r?\n(?P<lines>(?:(?P=indent) +\S.*\n?)+)"""
    r"""|"data": ?\{(?P<pairs>[^{}]*)"""
)
_DATUM = re.compile(r""": *["']?([^\s"',]+)""")

Reader = Callable[[str, int, int], Iterator[Span]]
"""Takes the text and where the cue starts and ends."""


def _private_key(text: str, start: int, end: int) -> Iterator[Span]:
    """Only lines of base64 count, so that a key's heading cannot hide a command."""
    last, at = 0, end
    for _ in range(LONGEST // 16):
        line = _KEY_LINE.match(text, at, at + LONGEST)
        if not line or line.end() == at:
            break
        at = line.end()
        last = at if line["body"] else last
    if last:
        footer = _FOOTER.match(text, last, last + 300)
        yield Span(start, footer.end() if footer else last)


def _url_user(text: str, start: int, _: int) -> Iterator[Span]:
    if found := _URL_USER.match(text, start):
        kind = "password" if found["password"] else "token"
        if not is_placeholder(found[kind]) if kind == "password" else is_generated(found[kind]):
            yield Span(*found.span(kind))


def _after(value: re.Pattern[str], fits: Callable[[str], bool]) -> Reader:
    def read(text: str, _: int, end: int) -> Iterator[Span]:
        if (found := value.match(text, end, end + LONGEST)) and fits(found[0]):
            yield Span(*found.span())

    return read


def _cookies(text: str, _: int, end: int) -> Iterator[Span]:
    if header := _COOKIES.match(text, end, end + LONGEST):
        for found in _COOKIE.finditer(text, *header.span()):
            if found[1].lower() not in _COOKIE_ATTRIBUTES and is_secret(found[2], "secret", literal=False):
                yield Span(*found.span(2))


def _cluster_secret(text: str, start: int, end: int) -> Iterator[Span]:
    """The values of a Kubernetes secret, whose `data` may stand on either side of its `kind`."""
    first = max(0, start - LONGEST, text.rfind("kind", max(0, start - LONGEST), start))
    first = max(first, text.rfind("apiVersion", first, start))
    following = _NEXT_OBJECT.search(text, end, end + LONGEST)
    for block in _DATA.finditer(text, first, following.start() if following else end + LONGEST):
        values = _DATUM.finditer(text, *block.span("lines" if block["lines"] else "pairs"))
        yield from (Span(*found.span(1)) for found in values if _is_password(found[1]))


def _is_bearer(value: str) -> bool:
    return is_secret(value, "secret", literal=False)


def _is_password(value: str) -> bool:
    return is_secret(value, "password", literal=True)


_READERS: dict[str, Reader] = {
    r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----|Private-Lines: \d+": _private_key,
    r"""://[^\s/"']+@""": _url_user,
    r"hooks\.slack\.com/(?:services|workflows|triggers)/|discord(?:app)?\.com/api/webhooks/\d+/"
    r"|\.webhook\.office\.com/webhookb2/": _after(_HOOK, is_generated),
    r"""(?i:authorization\\?["']?\s*[:=,]\s*\\?["']?(?:bearer|basic|token|bot|apikey|key)|\bbearer) +""": _after(
        _BEARER, _is_bearer
    ),
    r"""(?i:cookies?\\?["']? ?[:=])|--cookie[ =]""": _cookies,
    # A cookie jar, `.pgpass`, and a hash in `/etc/shadow` or `.htpasswd`.
    r"\t(?:TRUE|FALSE)\t\d+\t[^\s]+\t": _after(_FIELD, _is_bearer),
    r":(?:[56]43\d|\*):[\w*-]+:[\w*.@-]+:": _after(_FIELD, _is_password),
    r":\$(?:[156y]|2[aby]|apr1|argon2i?d?)\$": _after(re.compile(r"[\w./$=,+]{20,}"), is_generated),
    r"""(?i:identified (?:with \w+ )?by|(?:with|encrypted|login|user \w+) password) +\\?['"]""": _after(
        _QUOTED, _is_password
    ),
    r"""kind"?: ?"?Secret\b""": _cluster_secret,
    commands.CUE: commands.read,
    tokens.CUE: lambda text, start, _: tokens.read(text, start),
    settings.CUE: settings.read,
}


@cache
def _cues() -> Any:
    import re2  # Linear time on hostile text, and many times faster than `re` on long results.

    options = re2.Options()
    options.log_errors, options.max_mem, options.encoding = False, 64 << 20, re2.Options.Encoding.LATIN1
    return re2.compile("|".join(f"({cue})" for cue in _READERS).encode(), options)


def without_colour(text: str) -> tuple[str, Callable[[Span], Span]]:
    """The text as a terminal shows it, and the way from a place in that to the place in the original."""
    if ("\x1b" not in text and "\\" not in text) or not (codes := [found.span() for found in _COLOUR.finditer(text)]):
        return text, lambda span: span
    places, removed = [], [0]
    for start, end in codes:
        places.append(start - removed[-1])
        removed.append(removed[-1] + end - start)

    def original(span: Span) -> Span:
        first, last = bisect_right(places, span.start), bisect_right(places, span.end - 1)
        return Span(span.start + removed[first], span.end + removed[last])

    return _COLOUR.sub("", text), original


def find(text: str, *, command: bool = False) -> Iterator[Span]:
    """Where the secrets are, in order. Placeholders, variables and ordinary code are left out.

    Args:
        command: The text is for a shell, so a bare value ends at `;`, `&` or `|`.
    """
    if len(text) < 10:
        return iter(())
    shown, original = without_colour(text)
    if "\\" in shown:
        shown = _ESCAPED_SPACE.sub(lambda found: "\r\n" if found[0] != r"\t" else " \t", shown)
    # One byte for each character keeps the positions, and RE2 refuses lone surrogates.
    cues: dict[int, list[tuple[int, int]]] = {}
    for cue in _cues().finditer(shown.encode("ascii", "replace")):
        cues.setdefault(cue.lastindex, []).append(cue.span())
    spans: list[Span] = []
    for kind, places in cues.items():
        reader = list(_READERS.values())[kind - 1]
        spans += _read(shown, places, partial(settings.read, command=command) if reader is settings.read else reader)
    return map(original, joined(spans))


def _read(text: str, cues: list[tuple[int, int]], reader: Reader) -> Iterator[Span]:
    """A reader sees only as far as a few cues of its kind either way, so no text is read more than a few times."""
    done = 0
    for at, (start, end) in enumerate(cues):
        if end <= done:
            continue
        first = max(0, start - LONGEST, cues[at - _CUES_SEEN][0] - 200 if at >= _CUES_SEEN else 0)
        last = min(end + LONGEST, cues[at + _CUES_SEEN][1] + 64 if at + _CUES_SEEN < len(cues) else len(text))
        found = [Span(a + first, b + first) for a, b in reader(text[first:last], start - first, end - first)]
        yield from found
        done = found[0].end if len(found) == 1 and found[0].start <= end + 2 else done
