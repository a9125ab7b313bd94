"""Hosts, and the sites that they belong to."""

from functools import cache, lru_cache
from typing import Any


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
