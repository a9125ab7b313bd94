"""Plain values out of loosely typed log records."""

import json
from datetime import UTC, datetime
from typing import Any

from toprope.logs.files import decode

MAX_DEPTH = 100

Json = dict[str, Any]

MALFORMED = (AttributeError, IndexError, KeyError, TypeError, ValueError, RecursionError)
"""What reading a record of the wrong shape raises."""

_TEXT_KEYS = ("text", "content", "refusal")
_TEXTUAL = ("text", "input_text", "output_text", "summary_text", "reasoning_text", "refusal", "toolResult")
_MEDIA = ("image", "image_url", "input_image", "input_audio", "audio", "file", "input_file", "document")
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def text_of(content: Any) -> str:
    """The text in a string, a content block or a list of blocks. Other data is written as JSON."""
    if isinstance(content, str):
        return content
    if content is None:
        return ""
    if isinstance(content, list) and all(_is_block(block) for block in content):
        return "\n".join(filter(None, map(_block_text, content)))
    return _block_text(content) if _is_block(content) else json.dumps(content, ensure_ascii=False, default=str)


def _is_block(block: Any) -> bool:
    if not isinstance(block, dict):
        return isinstance(block, str)
    kind = block.get("type")
    return kind in _MEDIA or block.keys() == {"text"} or (kind in _TEXTUAL and any(key in block for key in _TEXT_KEYS))


def _block_text(block: str | Json) -> str:
    if isinstance(block, str):
        return block
    if (source := mapping(block.get("source"))).get("type") in ("text", "content"):
        return text_of(source.get("data") or source.get("content"))
    return next((text_of(block[key]) for key in _TEXT_KEYS if key in block), f"[{block.get('type')}]")


def mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def listed(value: Any) -> list[Any]:
    """A list as it is, nothing as no items, and anything else as one item."""
    return value if isinstance(value, list) else [] if value is None else [value]


def parsed(value: Any) -> Any:
    """The data in a string of JSON. Anything else is returned as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return decode(value)
        except ValueError:
            pass
    return value


def arguments_of(value: Any) -> Json:
    """A call's arguments. Free text and broken JSON are kept under `input`."""
    data = parsed(value)
    if isinstance(data, dict):
        return data
    return {} if value is None or value == "" else {"input": value}


def too_deep(value: Json) -> bool:
    level: list[Any] = [value]
    for _ in range(MAX_DEPTH):
        items = (item for each in level for item in (each.values() if isinstance(each, dict) else each))
        if not (level := [item for item in items if isinstance(item, dict | list)]):
            return False
    return True


def lowered(record: Json) -> Json:
    """The record with its keys as the format spells them, where someone saved `Role` or `Label`."""
    return {key.strip().lower(): value for key, value in record.items()}


def flag(value: Any) -> bool | None:
    """True or false in any usual spelling, else None."""
    return _FLAGS.get(str(value).strip().lower())


def seconds(time: Any) -> float | None:
    """Seconds since 1970, from ISO 8601 or from a number of seconds or milliseconds."""
    try:
        if isinstance(time, str):
            moment = datetime.fromisoformat(time)
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        return datetime.fromtimestamp(time / 1000 if time > 1e11 else time, UTC).timestamp()
    except (TypeError, ValueError, OverflowError, OSError):
        return None


def tags(**values: Any) -> dict[str, str]:
    return {name: text_of(value) for name, value in values.items() if value is not None and value != ""}
