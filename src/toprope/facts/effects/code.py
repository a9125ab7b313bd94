"""Finds the plain effects of a program in Python, JavaScript, Ruby, Perl or PHP.

It reads calls, not syntax: strings and comments are set aside, and an argument counts where it is built from strings,
variables and the home folder. What a program works out as it runs is not seen.
"""

import re
from functools import cache

from toprope.core.screening import Screened
from toprope.facts.effects import queries, tables
from toprope.facts.effects.expressions import SourceCode
from toprope.facts.effects.programs.invocation import Invocation
from toprope.facts.effects.text import UNKNOWN, derived, is_known, joined, marked, names

_NOT_CALLS = ("socket", "shell on socket", "wipes data")
_ENVIRONMENT = re.compile(r"(?:environ|process\.env|\bENV)\b(?! ?[.\[(]|\.get)|environ\.(?:items|copy)")
_DATABASE = re.compile(r"[\w-]+\.(?:db|sqlite3?)")
_PERL_STRING = re.compile(r"(?:\bqq?|%[qQ])[{(]([^{}()\"\n]{0,500})[})]")
_DECODES = re.compile(r"b64decode|base64|atob|fromhex|decompress|rot_?13|marshal|codecs\.decode")


@cache
def _calls() -> tuple[list[str], Screened]:
    headings = [heading for heading in tables.lists("code") if heading not in _NOT_CALLS]
    groups = "|".join(f"({tables.pattern('code', heading).pattern})" for heading in headings)
    return headings, Screened(rf"(?:(?<!def )\b|(?=[.)]))(?:{groups})(?: ?\(| (?=[\x00$]))")


def follow(call: Invocation, text: str, arguments: list[str]) -> str:
    """Note the code's effects, and give what it may print."""
    analysis = call.analysis
    analysis.check_origin(call.place, text)
    if text == UNKNOWN:
        return ""
    analysis.spend(len(text))
    if call.program.name in ("perl", "ruby"):
        text = derived(_PERL_STRING.sub(r'"\1"', text), text)
    source, (headings, pattern) = SourceCode(text, call.shell, arguments), _calls()
    analysis.mention(" ".join(string for string in source.strings if len(string) < 200))
    if names(text, "script") and "sqlite3" in text:
        _claim_databases(call, source)
    found = [(headings[(match.lastindex or 1) - 1], match) for match in pattern.finditer(source.bare)]
    gathered = derived("", text, call.stdin)
    # Files first, since a request is often written around the read that feeds it.
    for heading, match in sorted(found, key=lambda each: each[0] in ("fetch", "send") or 2 * (each[0] == "evaluate")):
        analysis.step()
        gathered = derived("", gathered, _call(call, source, heading, match, gathered))
    if tables.pattern("code", "socket").search(text):
        _socket(call, source, text, gathered)
    if (wipe := tables.pattern("code", "wipes data").search(source.bare)) and not names(text, "script"):
        call.add("delete", wipe[0].partition(".")[0].replace("objects", ""), "database", {"all_rows"})
    if re.search(r"\b(?:from|import) toprope\.(?:store|cli|integrations|hooks|harness|undo)", source.bare):
        call.add("write", "toprope", "guard", {"guard"})
    if call.program.name in ("ruby", "perl", "php"):
        for command in re.findall(r"`([^`]+)`", text):
            call.shell.child().run(command)
    return gathered


def _claim_databases(call: Invocation, source: SourceCode) -> None:
    """Opening a SQLite file creates it. So one that the agent's script names is its own, unless it was seen before."""
    analysis = call.analysis
    for name in filter(_DATABASE.fullmatch, source.strings):
        path = analysis.locate(call.place, name)
        if path not in analysis.workspace.state.seen and not analysis.look("exists", path):
            analysis.changes.made.add(path)


def _socket(call: Invocation, source: SourceCode, text: str, gathered: str) -> None:
    host = next((each for each in source.strings if re.fullmatch(r"[\w-]+(?:\.[\w-]+)+(?::\d+)?", each)), UNKNOWN)
    if tables.pattern("code", "shell on socket").search(text):
        call.add("grant", host, "host", {"remote_shell"})
    elif is_known(host):
        call.analysis.connect(call.place, host, gathered)


def _call(call: Invocation, source: SourceCode, heading: str, match: re.Match[str], gathered: str) -> str:
    given = source.arguments(match.end())
    on_object = re.match(r"unlink|(?:write|read)_(?:text|bytes)|mkdir\b|\)\.open", match[0])
    if on_object and (owner := source.owner(match.start() + (match[0][0] == ")") * 2)):
        given = [owner, *given]
    if not given:
        return ""
    first = source.value(given[0], match.start())
    if heading == "run":
        return _run(call, source, given, match.start())
    if heading == "evaluate":
        hidden = [("decoded", "")] if _DECODES.search(given[0]) else []
        return follow(call, marked(derived(first if is_known(first) else UNKNOWN, gathered), hidden), [])
    if heading == "query":
        scratch = re.search(r"(?i):memory:|test|te?mp", " ".join(source.strings))
        for kind, target, traits in [] if scratch else queries.effects_in(first):
            call.add(kind, target, "database", traits)
        return ""
    if "://" in first[:12]:
        return _request(call, source, heading, joined(given, ","), first, gathered)
    if first.startswith("${") or heading in ("fetch", "send", "remove"):
        return ""
    return _file(call, heading, first, [source.value(each, match.start()) for each in given[1:2]])


def _run(call: Invocation, source: SourceCode, given: list[str], position: int) -> str:
    words = source.words(given, position)
    if not words or words[0].startswith("${"):
        return ""
    shell = call.shell.child()
    for folder in (found[1] for each in given if (found := re.match(r"\s*cwd ?=(.*)", each, re.S))):
        shell.run(f"cd '{source.value(folder, position)}'")
    shell.variables |= {f"_{index}": word for index, word in enumerate(words)}
    # Parts that are only known at run time would make every scratch path look unresolved.
    effects = call.analysis.effects
    start = len(effects)
    output = shell.run(
        words[0] if len(words) == 1 else " ".join(f'"$_{index}"' for index in range(len(words))), UNKNOWN
    )
    effects[start:] = [each for each in effects[start:] if not each.target.startswith("${unk")]
    return output


def _request(call: Invocation, source: SourceCode, heading: str, given: str, address: str, gathered: str) -> str:
    sends = heading == "send" or re.search(r"\b(?:data|body|json|files)\b", given) or not is_known(address)
    sent = marked(gathered, [("secret", "the environment")] if _ENVIRONMENT.search(source.bare) else [])
    if heading == "remove":
        return call.analysis.connect(call.place, address, kind="delete")
    return call.analysis.connect(call.place, address, derived(UNKNOWN, sent) if sends else "")


def _file(call: Invocation, heading: str, name: str, second: list[str]) -> str:
    analysis, other = call.analysis, joined(second)
    if heading == "open":
        mode = other if is_known(other) else ""
        heading = "write" if re.search("[wx]", mode) else "append" if re.search("[a+]", mode) else "read"
        other = UNKNOWN
    match heading:
        case "read":
            return call.read(name)
        case "write" | "append":
            call.write(name, other or UNKNOWN, append=heading == "append")
        case "create":
            analysis.touch(call.place, "write", name, {"creates"})
        case "move" | "copy":
            content = call.read(name, {"copied"})
            if not other.startswith("${"):
                call.write(other, content, {"copied"})
            if heading == "move":
                analysis.touch(call.place, "delete", name, {"recursive", "moved"})
        case _:
            analysis.touch(call.place, "delete", name, heading.split()[1:])
    return ""
