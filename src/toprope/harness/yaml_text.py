"""YAML in and out, within stated limits."""

from io import StringIO
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.events import AliasEvent, CollectionEndEvent, CollectionStartEvent, NodeEvent
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, SingleQuotedScalarString

from toprope.core.errors import HarnessError

LARGEST_FILE = 5_000_000
DEEPEST = 40
MOST_VALUES = 500_000


def load(text: str, where: str) -> Any:
    try:
        _check_size(text, where)
        return YAML(typ="safe").load(text)
    except (YAMLError, ValueError, TypeError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = " ".join(str(getattr(error, "problem", None) or error).split())
        fix = "Check the indentation, and put quotes around text that holds `: `, `#`, `*` or a backslash."
        if "duplicate key" in problem:
            fix = "Give each key once; to test one fact twice, list both tests under `all`."
        elif "unexpected ':'" in problem:
            fix = "Inside brackets, put quotes around a value that holds a colon, as in ['localhost:8000']."
        elif mark and "\t" in "".join(text.split("\n")[mark.line : mark.line + 1]):
            fix = "Indent with spaces, not tabs."
        elif mark and "\xa0" in "".join(text.split("\n")[max(mark.line - 1, 0) : mark.line + 1]):
            fix = "There is a no-break space here or on the line above. Type a plain space in its place."
        raise HarnessError(f"{where}{f':{mark.line + 1}' if mark else ''}: not valid YAML: {problem}. {fix}") from error


def _check_size(text: str, where: str) -> None:
    """Counts values with aliases expanded, before anything is built."""
    sizes: dict[str, int] = {}
    opened: list[tuple[str | None, int]] = []
    values = 0
    for event in YAML(typ="safe").parse(text):
        if isinstance(event, AliasEvent):
            looped = any(anchor == event.anchor for anchor, _ in opened)
            values += MOST_VALUES + 1 if looped else sizes.get(event.anchor, 1)
        elif isinstance(event, NodeEvent):
            if isinstance(event, CollectionStartEvent):
                opened.append((event.anchor, values))
            values += 1
        elif isinstance(event, CollectionEndEvent):
            anchor, start = opened.pop()
            if anchor:
                sizes[anchor] = values - start
        if len(opened) > DEEPEST or values > MOST_VALUES:
            limit = f"{DEEPEST} levels of nesting" if len(opened) > DEEPEST else f"{MOST_VALUES:,} values"
            raise HarnessError(
                f"{where}:{event.start_mark.line + 1}: past the limit of {limit}, aliases expanded. Write it out flat."
            )


def _styled(value: Any, depth: int, *, flow: bool = False) -> Any:
    """Short lists and tests go on one line, as a person would write them. A record stands at depth 2."""
    node: Any
    if isinstance(value, str) and not value.isprintable():
        return DoubleQuotedScalarString(value)
    if isinstance(value, str) and flow and ("?" in value or ":" in value):
        # Some parsers, ours among them, refuse these bare inside brackets.
        return SingleQuotedScalarString(value)
    if isinstance(value, dict):
        short = depth > 3 and len(value) == 1 and not any(isinstance(item, dict) for item in value.values())
        short = short and next(iter(value)) not in ("stop", "allow", "all", "any")
    elif isinstance(value, list):
        short = not any(isinstance(item, dict | list) for item in value)
    else:
        return value
    flow = flow or (short and len(str(value)) < 90)
    if isinstance(value, dict):
        node = CommentedMap({_styled(k, 0, flow=flow): _styled(v, depth + 1, flow=flow) for k, v in value.items()})
    else:
        node = CommentedSeq(_styled(item, depth + 1, flow=flow) for item in value)
    if flow:
        node.fa.set_flow_style()
    return node


def _dump(tree: Any) -> str:
    yaml, out = YAML(), StringIO()
    yaml.width = LARGEST_FILE
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(tree, out)
    return out.getvalue()


def block(data: dict[str, Any] | list[Any], depth: int = 0) -> str:
    """Plain data as lines of their own, in the style of data that stands `depth` levels down in a file."""
    tree = _styled(data, depth)
    tree.fa.set_block_style()
    return _dump(tree)


def inline(data: Any) -> str:
    """Plain data on one line, fit to stand inside brackets."""
    # The library would drop the braces of a single pair in a list.
    if isinstance(data, dict):
        return f"{{{', '.join(f'{inline(key)}: {inline(value)}' for key, value in data.items())}}}"
    if isinstance(data, list):
        return f"[{', '.join(map(inline, data))}]"
    return _dump(_styled([data], 0, flow=True)).strip()[1:-1]
