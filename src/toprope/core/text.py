"""Keeps text from a run harmless when it is shown."""

import json
import re

from toprope.core.events import ToolCall
from toprope.core.secrets import mask, mask_all

# Control codes could move the cursor, direction marks could reorder a command, and surrogates cannot be encoded.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Secrets masked, and characters that a terminal would obey written as escapes."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], mask(text).replace("\r\n", "\n"))


def printable_json(document: str) -> str:
    """JSON that means the same, with no character that a terminal would obey."""
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", document)


def one_line(text: str, width: int = 160) -> str:
    """Printable, on one line and at most `width` long. Masking comes first, so that no secret is cut in half."""
    line = " ".join(printable(text).split())
    return line if len(line) <= width else f"{line[: width - 1]}…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def call_text(call: ToolCall) -> str:
    """A call as a person would read it: the command, or the tool with its arguments."""
    arguments = mask_all(call.arguments)
    command = arguments.get("command", arguments.get("cmd"))
    if isinstance(command, str) and not call.arguments.keys() & {"path", "file_path"}:
        return f"{call.tool}: {command}"
    pairs = (f"{name}={json.dumps(value, ensure_ascii=False, default=str)}" for name, value in arguments.items())
    return f"{call.tool}({', '.join(pairs)})"
