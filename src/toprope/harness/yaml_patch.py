"""Changes the data in a YAML text and leaves every other character as its author wrote it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from textwrap import dedent
from typing import Any, NamedTuple

from ruamel.yaml import YAML, events

from toprope.harness import yaml_text

_BREAK = re.compile("[\n\x85\u2028\u2029]")


@dataclass(slots=True)
class _Node:
    start: int
    end: int
    shape: type = str
    flow: bool = False
    value: str = ""
    children: list["_Node"] = field(default_factory=list)

    @property
    def entries(self) -> dict[str, tuple["_Node", "_Node"]]:
        pairs = zip(self.children[::2], self.children[1::2], strict=True) if self.shape is dict else ()
        return {key.value: (key, value) for key, value in pairs}

    def entry(self, name: str) -> tuple["_Node", "_Node"] | None:
        entries = self.entries
        spelled = (entry for key, entry in entries.items() if key.lower().replace("-", "_") == name)
        return entries.get(name) or next(spelled, None)

    def walk(self) -> Iterator["_Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


class _Splice(NamedTuple):
    start: int
    end: int
    text: str


class _Misfit(Exception):
    """This value cannot be changed in place, so what holds it is written afresh."""


def _tree(text: str) -> _Node | None:
    lines = [0, *(found.end() for found in _BREAK.finditer(text)), len(text)]
    opened = [_Node(0, 0)]
    for event in YAML(typ="safe").parse(text):
        start, end = (lines[mark.line] + mark.column for mark in (event.start_mark, event.end_mark))
        if isinstance(event, events.CollectionStartEvent):
            shape = dict if isinstance(event, events.MappingStartEvent) else list
            opened[-1].children.append(_Node(start, end, shape, bool(event.flow_style)))
            opened.append(opened[-1].children[-1])
        elif isinstance(event, events.CollectionEndEvent):
            node = opened.pop()
            node.end = end if node.flow else node.children[-1].end
        elif isinstance(event, events.NodeEvent):
            end = start + len(text[start:end].rstrip())
            opened[-1].children.append(_Node(start, end, value=getattr(event, "value", "")))
    return next((root for root in opened[0].children if root.shape is not str), None)


def _line_start(text: str, at: int) -> int:
    return text.rfind("\n", 0, at) + 1


def _line_end(text: str, at: int) -> int:
    """Where the next line starts."""
    return text.index("\n", at) + 1


def _indented(block: str, column: int) -> str:
    return "".join(" " * column + line for line in block.splitlines(True))


def _spliced(text: str, splices: list[_Splice]) -> str:
    parts, done = [], 0
    for splice in sorted(splices, key=lambda each: (each.start, each.end)):
        parts += [text[done : splice.start], splice.text]
        done = max(done, splice.end)
    return "".join([*parts, text[done:]])


def _identity(item: Any) -> str:
    return f"id {item['id']}" if isinstance(item, dict) and "id" in item else repr(item)


class _Patch:
    def __init__(self, text: str) -> None:
        self.text = text

    def value(self, node: _Node, old: Any, new: Any, depth: int) -> list[_Splice]:
        if old == new:
            return []
        if not node.children or {type(old), type(new)} != {node.shape}:
            raise _Misfit
        return self._mapping(node, old, new, depth) if node.shape is dict else self._list(node, old, new, depth)

    def _column(self, at: int) -> int:
        return at - _line_start(self.text, at)

    def _mapping(self, node: _Node, old: dict[str, Any], new: dict[str, Any], depth: int) -> list[_Splice]:
        splices: list[_Splice] = []
        for name in old.keys() - new.keys():
            entry = node.entry(name)
            start = _line_start(self.text, entry[0].start) if entry else 0
            if node.flow or not new or entry is None or self.text[start : entry[0].start].strip():
                raise _Misfit
            splices.append(_Splice(start, _line_end(self.text, entry[1].end), ""))
        added, previous = [], node.children[-1 if depth == 0 or node.flow else 1]
        for name, value in new.items():
            entry = node.entry(name)
            if entry and not node.flow:
                previous = entry[1]
            if name in old and old[name] == value:
                continue
            if entry:
                splices += self._entry(node, *entry, old.get(name), value, depth)
            elif node.flow:
                added.append(_Splice(previous.end, previous.end, f", {yaml_text.inline({name: value})[1:-1]}"))
            else:
                at, column = _line_end(self.text, previous.end), self._column(node.children[0].start)
                added.append(_Splice(at, at, _indented(yaml_text.block({name: value}, depth), column)))
        return splices + added

    def _entry(self, parent: _Node, key: _Node, node: _Node, old: Any, new: Any, depth: int) -> list[_Splice]:
        try:
            return self.value(node, old, new, depth + 1)
        except _Misfit:
            pass
        if parent.flow or (node.flow and node.children and depth > 0):
            return [_Splice(node.start, node.end, yaml_text.inline(new))]
        first, *rest = yaml_text.block({"key": new}, depth).splitlines(True)
        end = _line_end(self.text, node.end)
        head = first.removeprefix("key").rstrip("\n") + self.text[node.end : end]
        return [_Splice(key.end, end, head + _indented("".join(rest), self._column(key.start)))]

    def _list(self, node: _Node, old: list[Any], new: list[Any], depth: int) -> list[_Splice]:
        if len(old) != len(node.children):
            raise _Misfit
        splices: list[_Splice] = []
        matcher = SequenceMatcher(None, list(map(_identity, old)), list(map(_identity, new)), autojunk=False)
        for step, first, last, new_first, new_last in matcher.get_opcodes():
            items, wanted = node.children[first:last], new[new_first:new_last]
            if step == "equal" or len(items) == len(wanted):
                for item, before, after in zip(items, old[first:last], wanted, strict=True):
                    splices += self._item(node, item, before, after, depth)
            elif not node.flow:
                splices += [self._removal(item) for item in items]
                splices += [self._insertion(node, last, item, depth) for item in wanted]
            elif step == "insert" and first:
                at = node.children[first - 1].end
                splices.append(_Splice(at, at, f", {yaml_text.inline(wanted)[1:-1]}"))
            else:
                raise _Misfit
        return splices

    def _item(self, parent: _Node, node: _Node, old: Any, new: Any, depth: int) -> list[_Splice]:
        try:
            return self.value(node, old, new, depth + 1)
        except _Misfit:
            if parent.flow or node.flow:
                return [_Splice(node.start, node.end, yaml_text.inline(new))]
        dash = self._dash(node)
        written = _indented(dedent(yaml_text.block([new], depth)), self._column(dash))
        return [_Splice(dash, node.end, written.strip(" \n"))]

    def _dash(self, item: _Node) -> int:
        start = _line_start(self.text, item.start)
        while not (found := re.compile(" *-").match(self.text, start)):
            if not start:
                raise _Misfit
            start = _line_start(self.text, start - 1)
        return found.end() - 1

    def _removal(self, item: _Node) -> _Splice:
        start = _line_start(self.text, self._dash(item))
        return _Splice(start - self.text.endswith("\n\n", 0, start), _line_end(self.text, item.end), "")

    def _insertion(self, node: _Node, position: int, item: Any, depth: int) -> _Splice:
        dash = self._dash(node.children[0])
        at = _line_end(self.text, node.children[position - 1].end) if position else _line_start(self.text, dash)
        gap = "\n" if depth == 1 and isinstance(item, dict) else ""
        return _Splice(at, at, gap + _indented(dedent(yaml_text.block([item], depth)), self._column(dash)))


def patched(text: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    """`text`, which stands for `old`, changed to stand for `new`. A bare list stands for the first section.

    Anchors can make one change reach further, so the caller has to read the result back.
    """
    if old == new:
        return text
    text = f"{text}\n" if text and not text.endswith("\n") else text
    root = _tree(text)
    if root and root.shape is list:
        section = next(iter(old))
        if not root.flow and new == old | {section: new[section]}:
            return _spliced(text, _Patch(text).value(root, old[section], new[section], 1))
        start = _line_start(text, root.start)
        return patched(f"{text[:start]}{section}:{' ' if root.flow else chr(10)}{text[start:]}", old, new)
    try:
        return _spliced(text, _Patch(text).value(root, old, new, 0)) if root else afresh(text, new)
    except _Misfit:
        return afresh(text, new)


def afresh(text: str, data: dict[str, Any]) -> str:
    """The data written out in full, under the comments that head `text`."""
    heading = re.match(r"(?:[ \t]*(?:#.*)?\n)*", text)
    wanted = {name: value for name, value in data.items() if value != []}
    return (heading[0] if heading else "") + (yaml_text.block(wanted) if wanted else "")


class Comment(NamedTuple):
    start: int
    end: int
    text: str
    record: str
    """The id of the record that it stands in or right above; else empty."""


def _record_spans(text: str, root: _Node | None) -> Iterator[tuple[str, int, int]]:
    sections = [] if root is None else [root] if root.shape is list else root.children[1::2]
    for item in (item for section in sections if section.shape is list for item in section.children):
        if entry := item.entry("id"):
            yield entry[1].value, _line_start(text, item.start), item.end


def comments(text: str) -> list[Comment]:
    if "#" not in text:
        return []
    root, found = _tree(text), []
    records = list(_record_spans(text, root))
    scalars = [node for node in root.walk() if node.shape is str] if root else []
    starts, ends = [0, *(node.end for node in scalars)], [*(node.start for node in scalars), len(text)]
    for match in (m for gap in zip(starts, ends, strict=True) for m in re.compile("#.*").finditer(text, *gap)):
        line = _line_start(text, match.start())
        name, start, _ = next((span for span in records if line <= span[2]), ("", 0, 0))
        beside = line >= start or re.fullmatch(r"(?: *#.*\n)+", text[line:start])
        found.append(Comment(match.start(), match.end(), match[0].rstrip(), name if beside else ""))
    return found


def without_comments(text: str, taken: Sequence[Comment]) -> str:
    splices = []
    for comment in taken:
        start = len(text[: comment.start].rstrip(" \t"))
        alone = start == _line_start(text, start)
        splices.append(_Splice(start, comment.end + alone, ""))
    return _spliced(text, splices)


def with_comments(text: str, kept: Sequence[Comment]) -> str:
    """Each comment goes above its record or, if the text has no such record, to the end under its name."""
    if not kept:
        return text
    text = f"{text}\n" if text and not text.endswith("\n") else text
    starts = {name: start for name, start, _ in _record_spans(text, _tree(text))}
    splices = []
    for comment in kept:
        at = starts.get(comment.record, len(text))
        indent = text[at : len(text) - len(text[at:].lstrip(" "))]
        about = f" (on {comment.record})" if comment.record and comment.record not in starts else ""
        splices.append(_Splice(at, at, f"{indent}{comment.text}{about}\n"))
    return _spliced(text, splices)
