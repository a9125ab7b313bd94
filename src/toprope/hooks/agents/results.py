"""The text that a model will read in a tool's structured result, and the same structure with other text in it."""

import json
import re
from typing import Any

_BINARY = ("image", "audio", "pdf")
_MOST_FIELDS = 50
_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"')


def _blocks(value: Any) -> bool:
    kinds = (*_BINARY, "text", "resource", "resource_link")
    return isinstance(value, list) and all(isinstance(part, dict) and part.get("type") in kinds for part in value)


def _text_keys(result: dict[str, Any]) -> tuple[str, ...]:
    """Where a known envelope keeps its text. The rest of it is bookkeeping."""
    if "stdout" in result:
        return "stdout", "stderr"
    if isinstance(result.get("file"), dict):
        return ("file",)
    if "content" in result and (_blocks(result["content"]) or "filePath" in result or result.get("mode") == "content"):
        return "content", "structuredContent"
    if "result" in result and "url" in result:
        return ("result",)
    return ("text",) if result.get("type") == "text" and "text" in result else ()


def text_of(result: Any) -> str:
    if result is None or isinstance(result, str):
        return result or ""
    if _blocks(result):
        return "\n".join(filter(None, map(text_of, result)))
    if isinstance(result, dict) and result.get("type") in _BINARY:
        return ""
    if isinstance(result, dict) and (keys := _text_keys(result)):
        return "\n".join(filter(None, (text_of(result.get(key)) for key in keys)))
    return json.dumps(result, ensure_ascii=False)


def with_text(result: Any, text: str) -> Any:
    """Keeps the shape, since an agent ignores a replacement that does not fit its tool's schema."""
    if result is None or isinstance(result, str):
        return text
    if _blocks(result):
        return [{"type": "text", "text": text}, *(part for part in result if part["type"] in _BINARY)]
    if isinstance(result, dict) and (keys := _text_keys(result)):
        first, *others = keys
        rest = {key: _emptied(result[key], "") for key in others if key in result}
        return {**result, **rest, first: with_text(result[first], text)}
    try:
        return json.loads(text)
    except ValueError:
        # A cut may have taken a quotation mark with it, after which the marks pair up the other way.
        whole = {found for piece in (text, text.partition('"')[2]) for found in _STRING.findall(piece)}
        return _surviving(result, whole) if text.startswith(("{", '["', "[{")) else _emptied(result, text)


def withheld(result: Any, message: str) -> Any:
    """The same shape with nothing of the result in it, not even an image."""
    return [{"type": "text", "text": message}] if _blocks(result) else with_text(result, message)


def _surviving(value: Any, whole: set[str]) -> Any:
    """The value without the strings that the new text no longer holds whole."""
    if isinstance(value, dict):
        return {key: _surviving(item, whole) for key, item in value.items() if _quoted(key) in whole}
    if isinstance(value, list):
        return [_surviving(item, whole) for item in value]
    removed = isinstance(value, str) and value and _quoted(value) not in whole
    return "[removed by Toprope]" if removed else value


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _emptied(value: Any, text: str) -> Any:
    """Lists lose their items and strings become `text`. Keys stay, unless they are prose and so no part of a schema."""
    if isinstance(value, dict):
        fields = [(key, item) for key, item in value.items() if key.isidentifier()][:_MOST_FIELDS]
        return {key: _emptied(item, text) for key, item in fields}
    return [] if isinstance(value, list) else text if isinstance(value, str) else value
