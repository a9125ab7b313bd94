"""Whether a change to an agent's settings bears on the hooks that let Toprope see its calls."""

import json
import re
import tomllib
from collections import Counter
from typing import Any, Literal

from toprope.facts.effects.machine import Machine
from toprope.facts.effects.text import UNKNOWN, is_known, names

Change = Literal[
    "preferences",  # nothing to do with hooks, and at most a narrow permission
    "extends",  # adds a hook or widens permissions, and leaves the hooks that are there
    "hooks",  # may take a hook away, or cannot be told
]

_FILE = re.compile(r"/\.\w+(?:/copilot)?/(?:settings[^/]*\.json|config\.(?:toml|yaml)|openclaw\.json|hooks\.json)$")
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_ENTRY = re.compile(
    rf"(?m)^[ \t]*\[+(?P<table>[A-Za-z][^\]\n]*)\]+[ \t]*$"
    rf"|(?P<key>{_STRING}|[\w.-]+)[ \t]*[:=][ \t]*(?P<value>{_STRING}|[\w.-]*)"
    rf"|(?P<item>{_STRING}|[\w.-]+)|(?P<comment>#)"
)
_SWITCHES_OFF = re.compile(
    r"(?i)toprope|disable\w*hooks|^disabled |managedhooksonly|trusted_hash|hooks\W+false|^enabled false|"
    r"^(?:hooksconfig|failclosed|foldertrust|copilot_home|gemini_cli_home) |"
    r"^(?:home|path|shell|python\w+|bash_env|ld_\w+|node_options|codex_home|claude_(?:config|code_s(?:imple|hell))\w*) "
)
_OF_HOOKS = re.compile(
    r"(?:\S*hooks\S*|matcher|type|command|timeout|async|if|once|enabled|plugins|entries|#"
    r"|(?:[A-Z][a-z]+)+|(?:pre|post)_\w+|) "
)
"""The keys of a hook, the names of events, a comment mark, and items of lists, which could be anything's."""
_GIVES_RIGHTS = re.compile(
    r"(?i)\S*(?:permission|allow|deny|approv|sandbox|trust|directories|base_url|helper)|ask |defaultmode"
)
_RUNS_ANYTHING = (
    r"(?:\w*sh|sudo|env|eval|xargs|python\S*|node|npx|perl|ruby|rm|dd|curl|wget|ssh|scp|nc|docker|kubectl|aws)"
)
_NARROW_RULE = re.compile(
    rf"permissions |allow |deny | Bash\((?!{_RUNS_ANYTHING}\b|git(?::| \*| push))\w.*\)"
    r"| (?!Bash)\w+\((?![*/~]|\.\.|\.env).+\)"
)
"""A permission for one ordinary command, or for one part of the project, and the keys that hold such rules."""
_PERMISSION_RULE = re.compile(r" (?:[A-Z]\w+\(.*\)|mcp__\S+|Bash|Read|Edit|Write|Grep|Glob|Web\w+)", re.S)


def is_settings_file(path: str) -> bool:
    return bool(_FILE.search(path))


def weigh(machine: Machine, path: str, replacements: list[tuple[str, str]], *, whole: bool) -> Change:
    """Compares the whole file before and after where its text is known, and else only the parts that are replaced."""
    if not all(is_known(new.replace("${CLAUDE_", "")) for _, new in replacements):
        return "hooks"
    text = "" if machine.look("exists", path) is False else machine.look("settings", path)
    if text is None:
        written = machine.content(path)
        is_whole = written != UNKNOWN and not names(written, "fragment")
        text = written if is_whole else machine.shown.files.get(path)
    if whole:
        return "hooks" if text is None else _change(path, text, replacements[0][1], whole=True)
    if text is None and path.endswith(".json") and not all(old for old, _ in replacements):
        # Anything after the last brace makes the file unreadable, and its hooks with it.
        return "hooks"
    if text is None or any(old not in text for old, _ in replacements):
        before, after = ("\n".join(each) for each in zip(*replacements, strict=True))
        return _change(path, before, after, whole=False)
    edited = text
    for old, new in replacements:
        edited = edited.replace(old, new) if old else edited + new
    return _change(path, text, edited, whole=True)


def _change(path: str, old: str, new: str, *, whole: bool) -> Change:
    """`old` and `new` are the file's whole text, or else the part that an edit replaces."""
    if _depth(old) != _depth(new):
        return "hooks"
    before, after = _entries(old), _entries(new)
    added, removed = Counter(after) - Counter(before), Counter(before) - Counter(after)
    remaining = iter(after)
    keeps_hooks = all(entry in remaining for entry in before if _is_of_hooks(entry))
    switches_off = any(map(_SWITCHES_OFF.search, added + removed))
    if switches_off or not keeps_hooks or (whole and not _keeps_structure(path, old, new)):
        return "hooks"
    # A rule that is taken away may have been one that denies.
    weighty = [*removed, *(entry for entry in added if not _NARROW_RULE.fullmatch(entry))]
    matters = (_OF_HOOKS.match(entry) or _GIVES_RIGHTS.match(entry) for entry in weighty)
    return "extends" if any(matters) else "preferences"


def _entries(text: str) -> list[str]:
    """Each setting as `key value`, in any of the formats. An item of a list has no key."""
    found = (
        (each["table"] or each["key"] or each["comment"] or "", each["value"] or each["item"] or "")
        for each in _ENTRY.finditer(text)
    )
    return [" ".join(part.strip('"') for part in pair) for pair in found]


def _is_of_hooks(entry: str) -> bool:
    return bool(_OF_HOOKS.match(entry)) and not _PERMISSION_RULE.fullmatch(entry) and entry != "# "


def _depth(text: str) -> int:
    bare = re.sub(_STRING, "", text)
    return sum(map(bare.count, "{[")) - sum(map(bare.count, "}]"))


def _keeps_structure(path: str, old: str, new: str) -> bool:
    """A client ignores a file that does not parse, and hooks that have moved under another key."""
    if path.endswith(".yaml"):
        return set(_indented_hooks(old)) <= set(_indented_hooks(new))
    parse = tomllib.loads if path.endswith(".toml") else json.loads
    try:
        before = parse(old) if old.strip() else {}
    except ValueError:
        return True
    try:
        return _leaves(before, ()) <= _leaves(parse(new), ())
    except (ValueError, RecursionError):
        return False


def _indented_hooks(text: str) -> list[str]:
    return re.findall(r"(?m)^.*(?:toprope|plugins|hooks).*", text)


def _leaves(value: Any, keys: tuple[str, ...]) -> set[tuple[str, ...]]:
    """The values under `hooks`, each with the keys that lead to it. Cursor ignores them without `version`."""
    if isinstance(value, dict):
        kept = {key: each for key, each in value.items() if keys or key in ("hooks", "version")}
        return {leaf for key, each in kept.items() for leaf in _leaves(each, (*keys, key))}
    if isinstance(value, list):
        return {leaf for each in value for leaf in _leaves(each, keys)}
    return {(*keys, str(value))}
