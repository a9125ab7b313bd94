"""The values in a file of secrets, where the names give nothing away."""

import re
from collections.abc import Iterator

from toprope.core.screening import Screened
from toprope.core.secrets import forms
from toprope.core.secrets.values import Span, is_generated, is_placeholder, is_plain, is_secret, joined, promise_of

_FILE = (
    r"[\w-]*\.env(?:rc|\.[\w.*-]+|\*)?|\.dev\.vars|[\w.-]+\.(?:tfvars|key)|/run/secrets/[\w.-]+"
    r"|\.(?:netrc|pgpass|npmrc|pypirc|git-credentials|vault-token|s3cfg|my\.cnf)"
    r"|credentials|kubeconfig|\.kube/config|\.docker/config\.json|gh/hosts\.yml"
    r"|[\w.-]*(?:secrets?|credentials|passwords?|token|api_?keys?)\.(?:json|ya?ml|toml|txt|ini|properties)"
)
_NAMED = Screened(rf"""(?<![\w.-])(?:{_FILE})(?![^\s"'`;|&)>:,])""")
_NOT_SECRET = re.compile(r"example|sample|template|\.dist|\.tpl|defaults|schema|^(?:process|meta|os)\.|\.[jt]s$")
_PRINTS_ONE = re.compile(
    r"\b(?:echo|printenv) +\"?\$?\{?(\w+)\}?\"?\s*$|\b(?:auth token|print-access-token|get-login-password)\s*$"
)
_LINE = re.compile(
    r"(?m)^(?:(?P<file>[^\s:=]{1,300}?)[:-](?:\d{1,7}[:-])?(?=[A-Z_]\w*=|export )"
    r"|[ \t]{0,12}\d{1,7}(?:→|[\t:|│-] ?)|[+<>-] ?)?"
    r"""[ \t]{0,40}(?:# ?)?(?:export +)?["']?(?P<name>[A-Za-z_][\w.-]{0,100})["']?(?P<sign>=| {0,20}[=:] {1,20})"""
    r"""(?:"(?P<double>(?:[^"\\]|\\.){1,8192})"|'(?P<single>[^']{1,8192})'|(?P<bare>[^\r\n]+))"""
)
_LONE_VALUE = re.compile(r"\s*(?:\d+[→\t])?(\S{6,4096})\s*")
_ADDRESS = re.compile(
    r"(?:\w[\w+:]*://[^/?#\s]*|(?:[\w.+-]+@)?[a-z\d-]+(?:\.[a-z\d-]+)*(?:\.[a-z]{2,12}(?::\d+)?|:\d+)(?=$|/))"
)
_PIECE = re.compile(r"[\w+.~%-]{16,}")


def names_secret_file(text: str) -> bool:
    """Whether a command or a path is about a file of secrets, or prints one secret and nothing else."""
    if (printed := _PRINTS_ONE.search(text[-200:])) and (not printed[1] or promise_of(printed[1])):
        return True
    words = (word for word in text.split() if len(word) < 400) if _NAMED.may_match(text) else ()
    return any(not _NOT_SECRET.search(found[0]) for word in words for found in _NAMED.finditer(word))


def file_values(text: str, *, only_named: bool = False) -> list[Span]:
    """Where the values are in what a file such as `.env` holds, but for flags, ports, plain words and hosts.

    Args:
        only_named: Only in lines that start with such a file's name, as those from a search do.
    """
    shown, original = forms.without_colour(text)
    spans = [] if only_named else list(forms.find(shown))
    lines = list(_LINE.finditer(shown))
    for line in lines:
        if names_secret_file(line["file"]) if line["file"] else not only_named:
            spans += _values(line)
    lone = None if only_named or len(shown) > 5000 else _LONE_VALUE.fullmatch(shown)
    if (
        lone
        and not spans
        and (not lines or lone[1].endswith("="))
        and not is_plain(lone[1])
        and "[secret" not in lone[1]
    ):
        spans.append(Span(*lone.span(1)))
    return [original(span) for span in joined(spans)]


def _values(line: re.Match[str]) -> Iterator[Span]:
    assert line.lastgroup
    value, start, promise = line[line.lastgroup], line.start(line.lastgroup), promise_of(line["name"])
    if line.lastgroup == "bare":
        value = value.partition(" #")[0].rstrip()
    if not value or "[secret" in value or value in ('""', "''"):
        return
    whole = Span(start, start + len(value))
    if promise and is_secret(value, promise, literal=line["sign"] == "=" or line.lastgroup != "bare"):
        yield whole
    elif address := _ADDRESS.match(value):
        pieces = _PIECE.finditer(value, address.end())
        yield from (Span(start + piece.start(), start + piece.end()) for piece in pieces if is_generated(piece[0]))
    elif is_placeholder(value) or is_plain(value):
        if not is_placeholder(value) and is_generated(value) and " " not in value:
            yield whole
    # The same result may hold code too, whose lines are spaced as those of a settings file seldom are.
    elif line["sign"] == "=" or (re.fullmatch(r"[^\s(]+", value) and is_generated(value, 10)):
        yield whole
