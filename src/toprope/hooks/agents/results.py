"""The text that a model will read in a tool's structured result, and the same structure with other text in it."""

import json
from typing import Any

_BINARY = ("image", "audio", "pdf")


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
        rest = {key: _surviving(result[key], "") for key in others if key in result}
        return {**result, **rest, first: with_text(result[first], text)}
    try:
        return json.loads(text)
    except ValueError:
        return _surviving(result, text)


def _surviving(value: Any, text: str) -> Any:
    """The value without the strings that `text` no longer holds whole."""
    if isinstance(value, dict):
        return {key: _surviving(item, text) for key, item in value.items()}
    if isinstance(value, list):
        return [_surviving(item, text) for item in value]
    if isinstance(value, str) and value and json.dumps(value, ensure_ascii=False) not in text:
        return "[removed by Toprope]" if text else ""
    return value
