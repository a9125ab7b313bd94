"""Rewrites PowerShell and cmd as POSIX shell, near enough that the same tables serve. Every block is taken to run."""

import re
from collections.abc import Iterator

from toprope.facts.effects.shell.syntax import DEEPEST, Unreadable
from toprope.facts.effects.text import derived

_TOKEN = re.compile(
    r"""(?P<blank>[ \t\r]+|`\r?\n|<\#.*?(?:\#>|\Z)|(?<!\S)\#[^\n]*)"""
    r"""|@'(?P<raw>.*?)\n'@|@"(?P<here>.*?)\n"@|'(?P<single>(?:[^']|'')*+)'|"(?P<double>(?:[^"`]|`.|"")*+)\""""
    r"""|(?P<open>[$@]?\(|@?\{)|(?P<close>[)}])|(?P<redirect>[\d*]?>>?(?:&\d)?)|(?P<end>&&|\|\||[;\n&])|(?P<pipe>\|)"""
    r"""|(?P<comma>,)|(?P<word>(?:\$\{[^}]*\}|`.|[^\s'"(){};&|>,$@]|[$@](?![({]))++)|(?P<stray>.)""",
    re.S,
)
_VARIABLE = re.compile(r"\$(?:\w+:(?=\w))?(\w+)(?:\.\w+)*|\$\{(?:env:)?(\w+)\}|%(\w+)%")
_KNOWN = {"userprofile": "HOME", "homepath": "HOME", "home": "HOME", "temp": "TMPDIR", "tmp": "TMPDIR", "pwd": "PWD"}
_KEYWORDS = re.compile(r"(?i)if|elseif|else|for|foreach|while|do|until|switch|try|catch|finally|function|param|in")
_COMMAND = re.compile(r"[A-Za-z.~][^\[\]]*")
_TAKES_PATHS = ("remove-item", "ri", "rm", "del", "get-content", "gc")
_PASSES_ON = ("where-object", "where", "?", "select-object", "select", "sort-object")


def as_posix(source: str) -> str:
    """Raises `Unreadable` if it is nested too deep."""
    text = re.sub(r"(?i)\(new-object [\w.]*webclient\)\.download\w+\(([^()]*)\)", r"(irm \1)", source)
    text = re.sub(r"(?m)^(\s*\$[\w:]+)=", r"\1 = ", text)
    text = re.sub(r"(?i)\[(?:system\.)?io\.(?:directory|file)\]::delete\(([^(),]*)[^()]*\)", r"ri -r \1", text)
    return derived(_script(_TOKEN.finditer(text), 0), source)


def _script(tokens: Iterator[re.Match[str]], depth: int) -> str:
    """Up to the bracket that closes it."""
    if depth > DEEPEST:
        raise Unreadable(f"nested more than {DEEPEST} deep")
    statements: list[str] = []
    pipeline: list[list[tuple[str, str]]] = [[]]
    """Each command's words, as they were written (if bare) and as POSIX spells them."""
    for token in tokens:
        kind, words = token.lastgroup, pipeline[-1]
        if kind == "close":
            break
        if kind == "pipe":
            pipeline.append([])
        elif kind == "end" and token[0] == "&" and not words:
            # The call operator: a quoted path that follows is a program.
            words.append(("command", "command"))
        elif kind == "end" and (words or len(pipeline) == 1):
            statements.append(_pipeline(pipeline))
            pipeline = [[]]
        elif kind == "open":
            words.append(("", f'"$({_script(tokens, depth + 1)}\n)"'))
        elif kind == "redirect":
            words.append((">", token[0].replace("*", "")))
        elif kind in ("raw", "single"):
            words.append(("", "'" + token[kind].replace("\\", "/").replace("'", "'\\''") + "'"))
        elif kind in ("here", "double", "word"):
            words.append((token[0] if kind == "word" else "", _expanded(token[kind], depth, bare=kind == "word")))
    return "\n".join(filter(None, [*statements, _pipeline(pipeline)])) or ":"


def _expanded(text: str, depth: int, *, bare: bool) -> str:
    if text.lower() in ("$null", "nul"):
        return "/dev/null"
    # What a string's `$(...)` runs is followed too.
    inner = [] if bare else re.findall(r"\$\(([^()]*)\)", text)
    runs = "".join(f"$({_script(_TOKEN.finditer(each), depth + 1)}\n)" for each in inner)
    pieces = _VARIABLE.split(re.sub(r"\$\([^()]*\)", "", text).replace("\\", "/").replace("`", ""))
    spelt = ""
    for index, piece in enumerate(pieces):
        if index % 4 == 0:
            spelt += re.sub(r'["$]', r"\\\g<0>", piece)
        elif piece:
            spelt += f"${{{_KNOWN.get(piece.lower(), 'unknown' if piece == '_' else piece)}}}"
    return f'"{spelt}{runs}"'


def _pipeline(commands: list[list[tuple[str, str]]]) -> str:
    return " | ".join(_command(words, piped=index > 0) for index, words in enumerate(commands) if words)


def _command(words: list[tuple[str, str]], *, piped: bool) -> str:
    if words[-1][0] == ">" and "&" not in words[-1][1]:
        words = [*words, ("", "/dev/null")]
    name, spelt = words[0][0].lower(), [each for _, each in words]
    if (assigned := re.fullmatch(r"\$(?:\w+:)?(\w+)", words[0][0])) and words[2:] and words[1][0] == "=":
        return f'{assigned[1]}="$({_command(words[2:], piped=False)}\n)"'
    if name in _PASSES_ON:
        return f'cat <<< "$(: {" ".join(spelt[1:])}; cat)"'
    if not _COMMAND.fullmatch(name) or _KEYWORDS.fullmatch(name):
        return " ".join(["echo", *spelt])
    return " ".join(["xargs", *spelt] if piped and name in _TAKES_PATHS else spelt)
