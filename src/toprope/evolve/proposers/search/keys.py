"""The ways in which values can be alike: equal, in one domain or folder, or with a word in common."""

import posixpath
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

LONGEST_KEY = 100
UNLESS = "unless"
"""Stands for the opposite of an operator that has none: the list becomes an exemption."""
_HOST = re.compile(r"(?:[a-z][a-z0-9+]*://)?(?:[^\s/@]*@)?((?:[\w-]+\.)+[a-z]{2,24})(?:[:/?#]\S*)?")
_COUNTRY = re.compile(r"(?:com?|org|net|ac|gov|edu)\.[a-z]{2}")
# Anyone can get a name under these, so one good host says nothing about its neighbours.
_SHARED = re.compile(
    r"(?:github|gitlab|readthedocs|ngrok)\.io|(?:amazonaws|herokuapp|blogspot|appspot|googleapis|trycloudflare)\.com"
    r"|(?:azurewebsites|cloudfront|windows|atlassian)\.net|(?:vercel|netlify|web|ngrok-free)\.app|(?:pages|workers)\.dev"
    r"|example\.(?:com|org|net)"
)
_TOP_LEVEL = re.compile(r"(?:\.(?:com|net|org|io|info|example|test)|@[\w.-]+)$")
# `live_`, the country of an IBAN or a phone number, and the network of an IP address.
_START = re.compile(r"^[#@]?[a-z]{2,}[-_/.:]|^[a-z]{2,4}(?=\d\d)|^\+(?:[17]|\d\d)|^\d+\.(?=\d+\.\d+\.\d)")


class Likeness(NamedTuple):
    operator: str
    keys: Callable[[str], Iterable[str]]
    """From a value in lower case."""
    cost: float = 0.0
    opposite: str = ""
    """The operator of an allow-list, where one makes sense."""
    operand: Callable[[str], str] = str
    listing: float = 0.0
    """Added to the cost of an allow-list. There the narrower of two readings is the safer."""


def _whole(value: str) -> list[str]:
    return [value] if value and value.count(" ") < 4 else []


def host(value: str) -> list[str]:
    found = _HOST.fullmatch(value)
    return [found[1].removeprefix("www.")] if found else []


def _last_labels(name: str, count: int) -> str:
    """A country's `co.uk` counts as one label."""
    labels = name.split(".")
    return ".".join(labels[-count - bool(_COUNTRY.fullmatch(".".join(labels[-2:]))) :])


def _suffix(value: str, count: int) -> list[str]:
    return [_last_labels(name, count) for name in host(value)]


def domain(value: str) -> list[str]:
    """The part of a host that one owner registered."""
    return [name if _SHARED.fullmatch(last := _last_labels(name, 2)) else last for name in host(value)]


def folder(value: str, depth: int) -> list[str]:
    """The first `depth` parts of a path or address, short of its last part."""
    if "/" not in value or "\n" in value or " /" in value:
        return []
    scheme, mark, path = value.rpartition("://")
    parts = posixpath.normpath(path).split("/")
    rooted = not parts[0]
    prefix = "/".join(parts[: min(depth + rooted, max(len(parts) - 1, 1 + rooted))])
    return [scheme + mark + prefix] if prefix.strip("/.") else []


def _start(value: str) -> list[str]:
    return [] if " " in value and value[0] != "+" else _START.findall(value)


def _end(value: str) -> list[str]:
    """Nobody draws a line at `.net`, so a domain has no ending."""
    bare = " " not in value and not _TOP_LEVEL.search(value)
    return re.findall(r"[-_.][a-z]{2,}$", value) if bare else []


def _words(value: str) -> set[str]:
    return set(re.findall(r"(?<!\S)--?[a-z][a-z0-9-]*|\b[a-z][a-z0-9_]{2,}\b", value[:2000], re.ASCII))


def _word_pattern(word: str) -> str:
    return rf"(^|\s){word}([\s=]|$)" if word.startswith("-") else rf"\b{word}\b"


EQUAL = Likeness("is", _whole, opposite="not_in")
DOMAINS = (
    Likeness("domain", domain, 0.0, "not_domain", listing=0.5),
    Likeness("domain", host, 0.4, "not_domain"),
    Likeness("domain", partial(_suffix, count=3), 1.0, "not_domain"),
    Likeness("domain", partial(_suffix, count=2), 2.0, "not_domain", listing=2.0),
)
# Of two prefixes that fit equally well, the deeper one is the narrower rule.
FOLDERS = tuple(Likeness("under", partial(folder, depth=depth), 0.8 - depth / 10, "not_under") for depth in range(1, 7))
AFFIXES = (Likeness("glob", _start, 2.0, UNLESS, "{}*".format), Likeness("glob", _end, 2.2, UNLESS, "*{}".format))
WORDS = Likeness("matches", _words, 1.5, operand=_word_pattern)


def likenesses(name: str, samples: list[str]) -> list[Likeness]:
    """Those worth trying on a fact with such values."""
    if name == "host":
        # A bare address or a one-word name is no domain, but the operator compares it whole.
        return [each._replace(keys=partial(_or_whole, each.keys)) for each in DOMAINS]
    found = [EQUAL._replace(cost=1.0) if name == "path" else EQUAL, *AFFIXES, WORDS]
    if any(host(value) for value in samples if "@" in value or "://" in value or re.search("host|domain|url", name)):
        found += DOMAINS
    if any("/" in value and " " not in value for value in samples) or name == "path":
        found += FOLDERS
    return found


def _or_whole(keys: Callable[[str], Iterable[str]], value: str) -> Iterable[str]:
    return keys(value) or [value]
