"""YAML in and out, within stated limits."""

from io import StringIO
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.events import AliasEvent, CollectionEndEvent, CollectionStartEvent, NodeEvent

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


def _editor() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def load_editable(text: str) -> Any:
    """A tree that keeps comments, layout and line numbers. Only for text that `load` has accepted."""
    return _editor().load(text)


def dump(tree: Any) -> str:
    out = StringIO()
    _editor().dump(tree, out)
    return out.getvalue()
