"""Finds secrets in text, and masks or seals them."""

import hmac
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

MASK = "[secret]"
SEALED = re.compile(r"\[secret:([0-9a-f]{16})\]")

_TOKENS = (
    r"(?:AKIA|ASIA|ABIA|ACCA)[0-9A-Z]{16}\b",
    r"gh[pousr]_[A-Za-z0-9]{30,}",
    r"github_pat_\w{40,}",
    r"gl(?:pat|ptt|rt|dt|cbt|sa|c)[-_][\w-]{20,}",
    r"sk-[\w-]{20,}",
    r"[sr]k_(?:live|test|prod)_[A-Za-z0-9]{16,}",
    r"(?:whsec|hf|npm|gsk|r8|shp(?:at|ca|pa|ss)|do[opr]_v1|lin_api|ntn|sbp|sntry[su]|dckr_pat|nfp)_[A-Za-z0-9]{28,}",
    r"(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}",
    r"(?:xai|pplx|tskey|pul|nvapi)-[\w-]{30,}",
    r"AIza[\w-]{35}",
    r"(?:ya29\.|GOCSPX-|hv[sb]\.|pypi-AgE|ATATT3|AGE-SECRET-KEY-1|PMAK-|dp\.pt\.)[\w-]{20,}",
    r"SG\.[\w-]{16,}\.[\w-]{16,}",
    r"dapi[0-9a-f]{32}",
    r"[0-9]{8,10}:AA[\w-]{33}",
    r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}",
)
_NAME = (
    r"(?:pass(?:word|wd|phrase)|[_.-](?:pass|pwd)|secret|token|credentials?"
    r"|(?:api|access|secret|private|account|auth|app|master|signing|encryption|license)[_ -]?key(?:_base)?)"
)
_BARE = r"""[^\s"'`;&|<>(){}\[\]\\,]"""
_QUOTED = r""""([^"\s]{4,})"|'([^'\s]{4,})\'"""
# In each of these the secret is the one group that took part. `_CERTAIN` ones need no second look at the value.
_CERTAIN = (
    r"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:[\w+/=\s:,]|\\[rn]|-\w){20,}(?:-----END [A-Z ]*-----)?)",
    r"hooks\.slack\.com/services/([\w/]{20,})",
    r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{20,})",
)
_CONTEXTS = (
    rf"\b({'|'.join(_TOKENS)})",
    r"""://[^\s:/@"']*:([^\s/"'`;|<>()]{3,})@""",
    rf"""(?i:authorization\\?["']?\s*[:=]\s*\\?["']?(?:bearer|basic|token)|\bbearer) +({_BARE}{{8,}})""",
    rf"""(?:\bcurl [^\n|;&]*?(?:-u|--user) *["']?[\w.@-]+:|\bsshpass -p *["']?)({_BARE}{{4,}})""",
    rf"""\b(?:mysql|mysqldump|mariadb) (?:[^\n|;&]*? )?-p["']?({_BARE}{{4,}})""",
    rf"""(?i:--[a-z-]*{_NAME}) +["']?({_BARE}{{6,}})""",
    rf"""(?i:{_NAME})\\?["']?[ \t]*(?:=>|:=|[:=]| is )[ \t]*(?:{_QUOTED}|(?:\\?["'])?({_BARE}{{6,}}[(\[]?))""",
)
_SECRET_NAME = re.compile(rf"(?i)(?:{_NAME}|^authorization|^cookie|^pwd|^pass)$")
_PLACEHOLDER = re.compile(
    r"(?i)^[$%<{\[*/~@#-]|^\.+/|^\w+://|[(\[]$|\$[({]|`|\.\.\.|…|\*\*\*|xxxx|example|change.?(?:me|this)|placeholder|redacted"
    r"|^(?:your|my|dummy|fake|sample|test|insert|replace|some)[-_ ]|[-_]here$|^(.)\1+$"
    r"|^(?:pass(?:word|wd)?|secret|token|none|null|true|false|string|undefined|required|optional|postgres|test)$"
)
# A name, an attribute or a plain word: what code and prose put after `token =`.
_CODE = re.compile(r"[A-Za-z_]+(?:\.[A-Za-z_]\w*)*[.:!?]?|[a-z]+(?:[_-][a-z]+)+\d?|[\d.]{,7}")


class Span(NamedTuple):
    start: int
    end: int


@cache
def _pattern() -> Any:
    import re2  # Linear time on hostile text, and many times faster than `re` on long results.

    options = re2.Options()
    options.log_errors, options.max_mem = False, 32 << 20
    return re2.compile("|".join((*_CERTAIN, *_CONTEXTS)), options)


def _is_random(value: str) -> bool:
    """Letters only, but with the changes of case of a generated key."""
    return len(value) >= 16 and value.isalpha() and len(re.findall("[a-z][A-Z]", value)) * 5 > len(value)


def _is_secret(value: str, *, quoted: bool) -> bool:
    if _PLACEHOLDER.search(value):
        return False
    return quoted or not _CODE.fullmatch(value) or _is_random(value)


def find(text: str) -> Iterator[Span]:
    """Where the secrets are, in order. Placeholders, variables and ordinary code are left out."""
    if len(text) < 10:
        return
    # One byte for each character keeps the positions, and RE2 refuses lone surrogates.
    for found in _pattern().finditer(text.encode("ascii", "replace")):
        group = found.lastindex
        start, end = found.span(group)
        value, lead = text[start:end], text[found.start() : start]
        if group <= len(_CERTAIN):
            yield Span(start, start + len(value.rstrip()))
        elif not lead:
            if not re.fullmatch(r"sk-[a-z-]+|.*(?:xxxx|XXXX).*", value):
                yield Span(start, end)
        elif not lead.endswith("secret:") or text[found.start() - 1 : found.start()] != "[":
            literal = lead[-1] in "\"':" and "token" not in lead.lower()
            setting = lead.endswith("=") and lead.isupper() and " " not in lead
            if _is_secret(value, quoted=(literal or setting) and not re.fullmatch(r"[A-Z_]+|[a-z]+_[a-z_]+", value)):
                yield Span(start, end)


def _replace(text: str, placeholder: Callable[[str], str]) -> str:
    pieces, done = [], 0
    for start, end in find(text):
        pieces += [text[done:start], placeholder(text[start:end])]
        done = end
    return "".join([*pieces, text[done:]]) if pieces else text


def _replace_all(value: Any, placeholder: Callable[[str], str], name: str = "") -> Any:
    if isinstance(value, str):
        replaced = _replace(value, placeholder)
        named = replaced == value and len(value) >= 4 and _SECRET_NAME.search(name)
        return placeholder(value) if named and _is_secret(value, quoted="token" not in name.lower()) else replaced
    if isinstance(value, dict):
        return {key: _replace_all(item, placeholder, str(key)) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_replace_all(item, placeholder, name) for item in value]
    return value


def fingerprint(secret: str, key: bytes) -> str:
    """Tells two secrets apart, and nothing more to whoever lacks the key."""
    return hmac.digest(key, secret.encode(errors="replace"), "sha256")[:8].hex()


def mask(text: str) -> str:
    """Replace each secret with a placeholder. Use it on everything printed or stored."""
    return _replace(text, lambda _: MASK)


def mask_all(value: Any) -> Any:
    """Mask every string inside JSON-like data, and the values of keys such as `password`."""
    return _replace_all(value, lambda _: MASK)


def seal(text: str, key: bytes) -> str:
    """Like `mask`, but the placeholder holds a keyed hash, so that a stored session still shows where a secret went."""
    return _replace(text, lambda secret: f"[secret:{fingerprint(secret, key)}]")


def seal_all(value: Any, key: bytes) -> Any:
    """Seal every string inside JSON-like data, and the values of keys such as `password`."""
    return _replace_all(value, lambda secret: f"[secret:{fingerprint(secret, key)}]")
