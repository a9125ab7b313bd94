"""Writes a changed harness back into its files, keeping people's comments and layout."""

import difflib
import re
from collections.abc import Sequence
from textwrap import dedent
from typing import Any

import msgspec
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, SingleQuotedScalarString

from toprope.harness import yaml_text
from toprope.harness.parsing import Files, parse
from toprope.harness.records import FILE_OF, Harness, Memory, Record, ToolPolicy

Entry = Record | Memory


def _plain(part: Any) -> dict[str, Any]:
    plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(part))
    if plain.get("examples") == {}:
        del plain["examples"]
    if plain.get("at") == ["call"]:
        del plain["at"]
    return plain


def _styled(value: Any, depth: int = 0) -> Any:
    """Short lists and tests go on one line, as a person would write them."""
    node: Any
    if isinstance(value, str) and not value.isprintable():
        return DoubleQuotedScalarString(value)
    if isinstance(value, str) and depth > 1 and ("?" in value or ":" in value):
        # Some parsers, ours among them, refuse these bare inside brackets.
        return SingleQuotedScalarString(value)
    if isinstance(value, dict):
        node, inner = CommentedMap({k: _styled(v, depth + 1) for k, v in value.items()}), list(value.values())
        short = depth > 1 and len(value) == 1 and not any(isinstance(item, dict) for item in inner)
        short = short and next(iter(value)) not in ("stop", "allow", "all", "any")
    elif isinstance(value, list):
        node, inner = CommentedSeq(_styled(item, depth + 1) for item in value), value
        short = not any(isinstance(item, dict | list) for item in inner)
    else:
        return value
    if short and len(str(value)) < 90:
        node.fa.set_flow_style()
    return node


def entry_text(entry: Entry) -> str:
    """One record as it would stand in its file."""
    return dedent(yaml_text.dump([_styled(_plain(entry))]))


def _key(node: Any, name: str) -> Any:
    return next((key for key in node if str(key).lower().replace("-", "_") == name), name)


def _sync_fields(node: Any, old: dict[str, Any], new: dict[str, Any], depth: int = 0) -> None:
    """Touch only what differs, so that comments on the rest stay."""
    for name in old.keys() - new.keys():
        node.pop(_key(node, name), None)
    for position, (name, value) in enumerate(new.items()):
        key, before = _key(node, name), old.get(name)
        if value == before:
            continue
        if key not in node:
            node.insert(min(position, len(node)), key, _styled(value, depth + 1))
        elif isinstance(node[key], list) and isinstance(before, list) and value[: len(before)] == before:
            node[key].extend(_styled(item, depth + 2) for item in value[len(before) :])
        elif isinstance(node[key], dict) and isinstance(before, dict) and isinstance(value, dict):
            _sync_fields(node[key], before, value, depth + 1)
        else:
            node[key] = _styled(value, depth + 1)


def _in_block_style(text: str, section: str) -> tuple[list[str], Any]:
    """The file's lines and the section's records, with each record on lines of its own."""
    tree = yaml_text.load_editable(text)
    nodes = tree.get(_key(tree, section)) if isinstance(tree, dict) else tree
    if not any(node and hasattr(node, "fa") and node.fa.flow_style() for node in (tree, nodes)):
        return text.removesuffix("\n").split("\n"), nodes or []
    for node in filter(None, (tree, nodes)):
        node.fa.set_block_style()
    return _in_block_style(yaml_text.dump(tree), section)


def _span(lines: list[str], start: int) -> tuple[int, int, int]:
    """A record's first line, its end and its indent. Comments after it belong to the next record."""
    while not lines[start].lstrip().startswith("-"):
        start -= 1
    indent, end = lines[start].index("-"), start + 1
    for number in range(start + 1, len(lines)):
        if lines[number][: indent + 1].strip() and not lines[number].lstrip().startswith("#"):
            break
        if lines[number].strip() and not lines[number][: indent + 1].strip():
            end = number + 1
    return start, end, indent


def _indented(text: str, indent: int) -> list[str]:
    return [" " * indent + line if line else line for line in text.removesuffix("\n").split("\n")]


def _changed_lines(lines: list[str], indent: int, old: Entry, new: Entry) -> list[str]:
    try:
        nodes = yaml_text.load_editable("\n".join(lines))
    except YAMLError:
        # It refers to an anchor in another record, so it is written out in full.
        return _indented(entry_text(new), indent)
    _sync_fields(nodes[0], _plain(old), _plain(new))
    return _indented(dedent(yaml_text.dump(nodes)), indent)


def _open_section(lines: list[str], section: str) -> int:
    """Where the first record of an empty section goes."""
    for number, line in enumerate(lines):
        if found := re.fullmatch(rf"(?i)({section}:|(?=\[))[^#]*?( *#.*)?", line):
            lines[number] = (found[1] or f"{section}:") + (found[2] or "")
            return number + 1
    lines[:] = [*(lines if any(lines) else []), f"{section}:"]
    return len(lines)


def _splice(text: str, section: str, old: Sequence[Entry], new: Sequence[Entry]) -> str:
    """Replace the lines of the records that differ. Every other line stays as its author wrote it."""
    if tuple(old) == tuple(new):
        return text
    lines, nodes = _in_block_style(text, section)
    spans = [_span(lines, nodes.lc.item(position)[0]) for position in range(len(old))]
    had, wanted = {entry.id for entry in old}, {entry.id: entry for entry in new}
    _, at, indent = spans[-1] if spans else (0, _open_section(lines, section), 2)
    added = [line for entry in new if entry.id not in had for line in ("", *_indented(entry_text(entry), indent))]
    lines[at:at] = added if spans else added[1:]
    for entry, (start, end, _) in reversed(list(zip(old, spans, strict=True))):
        if entry.id not in wanted:
            del lines[start - (start > 0 and not lines[start - 1].strip()) : end]
        elif wanted[entry.id] != entry:
            lines[start:end] = _changed_lines(lines[start:end], indent, entry, wanted[entry.id])
    return "\n".join(lines) + "\n"


def _rewrite_policy(text: str, old: ToolPolicy, new: ToolPolicy) -> str:
    before, after = (
        {name: value for name, value in _plain(policy).items() if value != {} and name not in ("policies", "detectors")}
        for policy in (old, new)
    )
    if before != after:
        tree = yaml_text.load_editable(text)
        # The YAML library keeps comments only where they sit beside data.
        comments = "" if tree else "".join(re.findall(r"(?m)^ *#.*\n", f"{text}\n"))
        tree = tree or CommentedMap()
        _sync_fields(tree, before, after)
        text = comments + yaml_text.dump(tree)
    text = _splice(text, "policies", old.policies, new.policies)
    return _splice(text, "detectors", old.detectors, new.detectors)


def rewrite(files: Files, new: Harness) -> Files:
    """The files' text once they hold `new`. New records go last; a file whose artifact is unchanged stays as it is."""
    old = parse(files)
    prompt, rules, memory, policy = FILE_OF.values()
    return {
        prompt: files[prompt] if old.system_prompt == new.system_prompt else f"{new.system_prompt}\n",
        rules: _splice(files[rules], "rules", old.rules, new.rules),
        memory: _splice(files[memory], "memory", old.memory, new.memory),
        policy: _rewrite_policy(files[policy], old.tool_policy, new.tool_policy),
    }


def diff(old: Files, new: Files) -> str:
    """A unified diff over the four files."""
    return "".join(
        line if line.endswith("\n") else f"{line}\n"
        for name in FILE_OF.values()
        for line in difflib.unified_diff(
            old.get(name, "").splitlines(True), new.get(name, "").splitlines(True), f"a/{name}", f"b/{name}", n=2
        )
    )
