"""A secret behind its name: in a settings file, code, an option, a query string, markup or a sentence."""

import re
from collections.abc import Iterator

from toprope.core.secrets.values import LONGEST, Promise, Span, is_generated, is_plain, is_secret, promise_of

_ENDING = (
    r"(?i:pass(?:word|wd|phrase|code)?\d?|pwd|pw|secret|token|credentials?|key(?:[_-]?(?:base|data))?|authorization"
    r"|auth|salt|sig|signature|pat|psk|jwt|session_?id|sid)|(?:PASSWORD|SECRET|TOKEN|KEY)_[A-Z0-9_]+"
)
CUE = (
    rf"""(?:{_ENDING})(?:\\?["'`*\]]{{1,2}}[ \t]*[:=,]|["'] value=|[ \t]*[:=]|>|\s+(?:- +)?value:| is[ :]"""
    r"|[ \t]+[^\sa-z]|[ \t]+[a-z]+[^\sa-z,.)])"
)

_NAME_END = re.compile(_ENDING.replace("|(?:PASSWORD", "(?![A-Za-z0-9_])|(?:PASSWORD"))
_NAME_BACKWARDS = re.compile(
    rf"(?i) (?:{'|'.join(word[::-1] for word in ('api', 'access', 'secret', 'private', 'license'))})\b|[\w.-]*"
)
_SEPARATOR = re.compile(
    r"""(?P<pair>\\?["']?,?\s+(?:- +)?\\?["']?value\\?["']? ?[:=] *|\\?["'], *(?=\\?["']))"""
    r"""|(?P<sign>\\?["'`*\]]{0,2}(?:: ?(?:&?str|[Ss]tring) (?==))?"""
    r"""[ \t]*(?:=>|:=|=(?!=)|:(?!:)\*{0,2})[ \t]*(?:[|>]-?\s+)?)"""
    r"|(?P<tag>>)|(?P<said> is:? )|(?P<space>[ \t]+)"
)
_QUOTED = re.compile(
    r"""[bru]?(?:\\"(?P<escaped>[^"\n]+)\\"|"(?P<double>(?:[^"\\\n]|\\.)+)"|'(?P<single>[^'\n]+)'|`(?P<tick>[^`\s]+)`)"""
)
_BARE = re.compile(r"""[^\s"'`\\]+""")
_TAGGED = re.compile(r"[^<\n]+(?=</)")
_NEXT_SETTING = re.compile(r"[&;,](?:amp;)?[A-Za-z_][\w-]*=")
_NEXT_COMMAND = re.compile(r"&&|\|\||(?<![;&|<>])[;&|<>]++[a-z./~&\d-]*+$")
_EXPRESSION = re.compile(r"[&*!]?[A-Za-z_][\w.:?!]*[(\[<{]|[(\[{]")
_MORE_WORDS = re.compile(r"(?: [^\s\"'`#;&|<>=()-][^\s\"'`;|<>=()]*){1,7}(?=[ \t]*(?:\r?\n|\Z))")
_SETS = re.compile(r"""(?i)(?:set\w*|put\w*|define|env\w*|header)\(\\?["']\Z""")
_BEFORE_SPACE = re.compile(r"(?:\blogin\s+\S+\s+|\b(?:ENV|set|setx|setenv|-x|-gx) +|(?:^|[\n→\t:])[ \t]*)\Z")
# These names are also a verb, a test's outcome, a folder and a product.
_ASSIGNS = re.compile(r"""(?i:pass|pwd?)(?:\\?["']? ?=|\\?["']:)|(?:pass|pwd?): """)
_LINE_END = re.compile(r"[ \t]*(?:\r?\n|\Z| #)")


def read(text: str, start: int, _: int, command: bool = False) -> Iterator[Span]:
    """The value of the name whose ending `CUE` found at `start`."""
    ending = _NAME_END.match(text, start, start + 80)
    separator = ending and _SEPARATOR.match(text, ending.end(), ending.end() + 80)
    if not ending or not separator:
        return
    head = _NAME_BACKWARDS.match(text[max(0, start - 60) : start][::-1])
    first = start - len(head[0]) if head else start
    name, before = text[first : ending.end()], text[max(0, first - 80) : first]
    promise = promise_of(name) or ("maybe" if name == "key" and before.endswith(("?", "&")) else None)
    if promise is None or (name == "secret" and before.endswith("[")):
        return
    kind, at = separator.lastgroup, separator.end()
    if name.lower() in ("pass", "pwd", "pw", "1password") and not _ASSIGNS.match(text, start, start + 12):
        return
    if kind == "pair" and "value" not in separator[0] and not _SETS.search(before):
        return
    if kind == "space" and not name.startswith("-") and not _BEFORE_SPACE.search(before):
        # In a sentence, only what no word looks like.
        kind = "said"
    if kind == "tag":
        found = _TAGGED.match(text, at, at + LONGEST)
        if found and is_secret(found[0], promise, literal=True):
            yield Span(*found.span())
    elif quoted := _QUOTED.match(text, at, at + LONGEST):
        assert quoted.lastgroup
        value = quoted[quoted.lastgroup]
        literal = quoted.lastgroup != "tick" and (
            kind in ("sign", "pair") or name.startswith("-") or " is" in separator[0]
        )
        if is_secret(value, promise, literal=literal) and not (command and _could_run(value)):
            yield Span(*quoted.span(quoted.lastgroup))
    else:
        setting = separator[0] == "=" and (name.isupper() or name.startswith("-"))
        netrc = kind == "space" and "login" in before
        span = _bare(text, at, promise, setting=setting or netrc, command=command)
        if span and not (kind in ("said", "space") and not netrc and _is_wording(text[span.start : span.end], promise)):
            yield span


def _could_run(value: str) -> bool:
    """A quote that seems to open a value may really close one, and then what follows is a command."""
    return " " in value and bool(re.search(r"^\s|[;|&] ", value))


def _is_wording(value: str, promise: Promise) -> bool:
    if promise != "password":
        return not is_generated(value)
    return is_plain(value) or not re.search(r"\d|[!#$%&@^]", value)


def _bare(text: str, at: int, promise: Promise, *, setting: bool, command: bool) -> Span | None:
    """A value with no quotes. In a `setting`, such as `NAME=value`, it is not the name of a variable."""
    at += len(opening[0]) if (opening := re.compile(r"""\\?["']""").match(text, at)) else 0
    found = _BARE.match(text, at, at + LONGEST)
    if not found:
        return None
    value, alone = found[0], bool(_LINE_END.match(text, found.end()))
    if following := _NEXT_SETTING.search(value):
        value, alone = value[: following.start()], False
    if (command or not alone) and (following := _NEXT_COMMAND.search(value)):
        value, alone = value[: following.start()], False
    if _EXPRESSION.match(value) and not (setting and alone and not value.endswith((")", "]", ",", "("))):
        return None
    if not (setting and alone):
        value = value.rstrip(".,;:)]}>")
    end = at + len(value)
    if promise == "password" and not command and (more := _MORE_WORDS.match(text, end, end + 200)):
        phrase = value + more[0]
        if not any(map(is_plain, more[0].split())) and is_secret(phrase, promise, literal=True):
            return Span(at, more.end())
    return Span(at, end) if is_secret(value, promise, literal=setting) else None
