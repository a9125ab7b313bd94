"""Writes a changed harness back into its files, keeping people's comments and layout."""

import difflib
import re
from collections.abc import Sequence
from typing import Any

import msgspec
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from toprope.harness import yaml_text
from toprope.harness.parsing import Files, parse
from toprope.harness.records import FILE_OF, Harness, Memory, Record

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
    return yaml_text.dump([_styled(_plain(entry))], indent_lists=False)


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


def _sync_entries(tree: Any, section: str, old: Sequence[Entry], new: Sequence[Entry]) -> None:
    if tuple(old) == tuple(new):
        return
    if isinstance(tree, dict) and not tree.get(_key(tree, section)):
        tree[_key(tree, section)] = CommentedSeq()
    nodes = tree[_key(tree, section)] if isinstance(tree, dict) else tree
    wanted = {entry.id: entry for entry in new}
    for position, entry in reversed(list(enumerate(old))):
        if entry.id not in wanted:
            del nodes[position]
        elif wanted[entry.id] != entry:
            _sync_fields(nodes[position], _plain(entry), _plain(wanted[entry.id]))
    had = {entry.id for entry in old}
    for position, entry in enumerate(new):
        if entry.id not in had:
            nodes.insert(min(position, len(nodes)), _styled(_plain(entry)))


def _rewrite_file(text: str, sections: dict[str, tuple[Sequence[Entry], Sequence[Entry]]], *settings: Any) -> str:
    tree = yaml_text.load_editable(text)
    # The YAML library keeps comments only where they sit beside data.
    head = "" if tree else "".join(f"{line}\n" for line in text.splitlines() if line.lstrip().startswith("#"))
    tree = tree or CommentedMap()
    if settings:
        _sync_fields(tree, *settings)
    for section, (old, new) in sections.items():
        _sync_entries(tree, section, old, new)
    dumped = yaml_text.dump(tree, indent_lists=not re.search(r"(?m)^- ", text))
    return head + _space_records(dumped, text)


def _space_records(dumped: str, original: str) -> str:
    """A blank line before each new record."""
    known, lines = set(original.splitlines()), dumped.splitlines()
    for number in reversed(range(1, len(lines))):
        fresh = re.match(r" {0,2}- id: ", lines[number]) and lines[number] not in known
        if fresh and lines[number - 1].strip() and not lines[number - 1].endswith(":"):
            lines.insert(number, "")
    return "\n".join(lines) + "\n"


def rewrite(files: Files, new: Harness) -> Files:
    """The files' text once they hold `new`. A file whose artifact is unchanged stays as it is."""
    old, files = parse(files), dict(files)
    if old.system_prompt != new.system_prompt:
        files[FILE_OF["system_prompt"]] = f"{new.system_prompt}\n"
    if old.rules != new.rules:
        files[FILE_OF["rules"]] = _rewrite_file(files.get(FILE_OF["rules"], ""), {"rules": (old.rules, new.rules)})
    if old.memory != new.memory:
        name = FILE_OF["memory"]
        files[name] = _rewrite_file(files.get(name, ""), {"memory": (old.memory, new.memory)})
    if old.tool_policy != new.tool_policy:
        name, policies = FILE_OF["tool_policy"], (old.tool_policy, new.tool_policy)
        lists = {key: (getattr(policies[0], key), getattr(policies[1], key)) for key in ("policies", "detectors")}
        settings = [{k: v for k, v in _plain(policy).items() if k not in lists and v != {}} for policy in policies]
        files[name] = _rewrite_file(files.get(name, ""), lists, *settings)
    return files


def diff(old: Files, new: Files) -> str:
    """A unified diff over the four files."""
    return "".join(
        line if line.endswith("\n") else f"{line}\n"
        for name in FILE_OF.values()
        for line in difflib.unified_diff(
            old.get(name, "").splitlines(True), new.get(name, "").splitlines(True), f"a/{name}", f"b/{name}", n=2
        )
    )
