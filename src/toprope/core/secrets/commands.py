"""Passwords that programs take on their command line, under an option that does not say so."""

import re
from collections.abc import Iterator

from toprope.core.secrets.values import Span, is_secret

_LONGEST_COMMAND = 600
_USER = r"""["']?[\w.@\\$-]*"""
# The program, and what comes directly before the password.
_OPTIONS = {
    r"curl|https?|xh": rf"""(?:(?:-[uUa]|--(?:proxy-)?user|--auth)[ =]*{_USER}:|-b +["']?\w+=)""",
    r"mysql\w*|mariadb[\w-]*|7za?|unrar|rar": r"-p",
    r"(?:docker|podman|buildah|skopeo|nerdctl|oras|registry|az|oc|cf) login|sshpass|mongo\w*|neo4j|cqlsh": r"-p[ =]*",
    r"(?:redis|valkey|keydb)-cli": r"(?:-a|AUTH|auth) +",
    r"sqlcmd|bcp|(?:un)?zip|mosquitto_[ps]ub|ipmitool": r"-P *",
    r"ldap(?:search|add|modify|delete|whoami)|security add-[a-z-]+": r"-w +",
    r"smbclient|rpcclient": rf"-U *{_USER}%",
    r"openssl": r"(?:-k +|-pass(?:in|out)? +[\"']?pass:)",
    r"htpasswd": r"-\w*b\w*(?: +[^\s-]\S*){1,2} +(?=\S+\s*(?:$|[;&|]))",
    r"vault login": r"(?=[^-])",
    r"gh secret set": r"(?:-b|--body)[ =]+",
}
_READS_INPUT = r"\| *(?:sudo +(?:-k +)?-S|(?:sudo +)?chpasswd|[a-z]+ (?:[a-z]+ )?login|gh secret set)"
CUE = rf"\b(?:{'|'.join(_OPTIONS)}) |{_READS_INPUT}"

_VALUE = r"""(?:"(?P<double>[^"\n]+)"|'(?P<single>[^'\n]+)'|(?P<bare>[^\s"'`;|<>()]+))"""
_PROGRAMS = [
    (re.compile(rf"(?:{program}) "), re.compile(rf"(?<= ){option}{_VALUE}")) for program, option in _OPTIONS.items()
]
_COMMAND = re.compile(r"""(?:"[^"\n]*"|'[^'\n]*'|\\\r?\n|&(?![& ])|[^\n;|&])*""")
_ECHO = re.compile(rf"""\b(?:echo(?: -n)?|printf(?: ['"]?%s['"]?)?) +(?:["']?\w+:)?{_VALUE}["']? *\Z""")


def read(text: str, start: int, end: int) -> Iterator[Span]:
    """The passwords in the command that `CUE` found."""
    if text[start] == "|":
        matches = list(_ECHO.finditer(text, max(0, start - 200), start))
    else:
        option = next(option for program, option in _PROGRAMS if program.match(text, start))
        command = _COMMAND.match(text, end, end + _LONGEST_COMMAND)
        matches = list(option.finditer(text, end, command.end() if command else end))
    for found in matches:
        assert found.lastgroup
        value = found[found.lastgroup]
        value = value.partition("&&")[0] if found.lastgroup == "bare" else value
        if is_secret(value, "password", literal=True):
            yield Span(found.start(found.lastgroup), found.start(found.lastgroup) + len(value))
