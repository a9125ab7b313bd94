"""Hosts, and the sites that they belong to."""

import re
from functools import cache, lru_cache
from typing import Any

_LOCAL = re.compile(r"(?:127\.[\d.]+|0\.0\.0\.0|::1?|.*\.(?:localhost|test)|host\.docker\.internal|localhost)")
_PRIVATE = re.compile(r"(?:10|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.[\d.]+|.*\.(?:local|internal|lan)|[a-z][\w-]*")
_URL = re.compile(r"(?i)(?:[a-z][a-z0-9+.-]*://)?(?:[^/?#\\]*@)?(\[[^\]]*\]|[^/:?#\\]*)")
_VENDORS = {"gh": "github", "hf": "huggingface", "aws": "amazonaws", "npm": "npmjs", "gcp": "googleapis"}
_VENDORS |= {"google": "googleapis", "gemini": "googleapis", "do": "digitalocean", "cf": "cloudflare"}


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()


@lru_cache(maxsize=4096)
def site_of(host: str) -> str:
    """The part of a host that one owner controls: `shop.co.uk` of `www.shop.co.uk`, and all of `kit.github.io`."""
    host = host.lower().rstrip(".")
    is_address = ":" in host or host.rpartition(".")[2].isdigit()
    return host if is_address or "." not in host else _suffixes().privatesuffix(host) or host


def host_of(address: str) -> str:
    """The host of a URL or of `user@host:path`."""
    found = _URL.match(address)
    return (found[1] if found else "").strip("[]").lower() or "localhost"


def host_zone(host: str) -> str:
    if host.startswith("${") and "." not in host:
        return "unknown"
    return "local" if _LOCAL.fullmatch(host) else "private" if _PRIVATE.fullmatch(host) else "internet"


def is_meant_for(secret: str, host: str) -> bool:
    """`$GITHUB_TOKEN`, and what `gh auth token` prints, belong at github.com, but not at github-login.net."""
    if "/" in secret:
        return False
    vendor = re.split(r"[_ ]", secret.lower().removeprefix("$"))[0]
    owner = _VENDORS.get(vendor, vendor)
    # Anyone may have a name under `googleapis.com` or `amazonaws.com`, so the suffix list's sites are too fine here.
    is_cloud = host.endswith((".googleapis.com", ".amazonaws.com")) and not re.search(
        r"\b(?:s3|storage|execute-api)\b", host
    )
    site = ".".join(host.split(".")[-2:]) if is_cloud else site_of(host)
    name, _, ending = site.partition(".")
    # `github.vercel.app` is whoever took that name.
    return name in (vendor, owner) and re.fullmatch(r"(?:\w{2,3}\.)?\w+", ending) is not None
