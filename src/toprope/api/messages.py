"""Reads and rewrites single messages in the forms of the OpenAI and Anthropic APIs."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar, cast

from toprope.core.errors import TopropeError
from toprope.core.events import Event, Observation, ToolCall, ToolSpec

Message = dict[str, Any]
_T = TypeVar("_T")

_MEDIA = ("image", "image_url", "input_image", "input_audio", "file", "input_file")


def copied(value: _T) -> _T:
    """Later edits to the original do not show in the copy. Strings and SDK objects are shared, so it compares fast."""
    if isinstance(value, dict):
        return cast(_T, {key: copied(item) for key, item in value.items()})
    return cast(_T, [copied(item) for item in value]) if isinstance(value, list) else value


def plain(value: Any) -> Any:
    """A copy with the SDKs' objects turned into JSON data."""
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value.model_dump(mode="json", exclude_none=True, warnings=False) if hasattr(value, "model_dump") else value


def from_model(message: Message) -> bool:
    kind = str(message.get("type"))
    return message.get("role") == "assistant" or kind == "reasoning" or kind.endswith("_call")


def parsed(value: Any, number: int) -> Message:
    message = plain(value)
    if not isinstance(message, dict) or not message.keys() & {"role", "type"}:
        raise TopropeError(
            f"message {number} is a {type(value).__name__} with no role. Pass messages in OpenAI or Anthropic form; "
            "of a completion that is `choices[0].message`, and a stream's pieces must be joined first."
        )
    return message


def has_id(event: ToolCall | Observation, call_id: Any) -> bool:
    """Whether the messages know the event by this id. A missing or repeated one was numbered when it was read."""
    return call_id == event.call_id or (call_id or "call") == event.call_id.rpartition("#")[0]


def described(value: Any) -> Iterator[dict[str, Any]]:
    """Every part of a JSON schema that carries a description."""
    if isinstance(value, dict) and isinstance(value.get("description"), str):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from described(item)


def torn_calls(message: Message, specs: Mapping[str, ToolSpec]) -> list[Any]:
    """Ids of the calls whose arguments are not one whole JSON object, as when a stream broke off."""
    calls = [(call.get("id"), call["function"]) for call in message.get("tool_calls") or () if call.get("function")]
    if message.get("type") == "function_call":
        calls.append((message.get("call_id"), message))
    calls += [
        (block.get("id"), {"name": block.get("name"), "arguments": block.get("input")})
        for block in _blocks(message.get("content"))
        if block.get("type") == "tool_use"
    ]
    return [id for id, call in calls if not _whole(call.get("arguments"), specs.get(call.get("name")))]


def _whole(arguments: Any, spec: ToolSpec | None) -> bool:
    if arguments in (None, ""):
        # Some servers send nothing for a tool without parameters.
        return spec is not None and not spec.parameters.get("required")
    try:
        return isinstance(json.loads(arguments) if isinstance(arguments, str) else arguments, dict)
    except (ValueError, RecursionError):
        return False


def rewritten(message: Message, events: Sequence[Event], texts: Mapping[int, str], withheld: bool) -> Message:
    """The message with new texts for some of its events, by position. What is `withheld` loses its media too."""
    message = copied(message)
    results = (block for block in _blocks(message.get("content")) if block.get("type") == "tool_result")
    own: dict[int, str] = {}
    for position, event in enumerate(events):
        block = next(results, None) if isinstance(event, Observation) else None
        if block is None:
            own[position] = texts.get(position, getattr(event, "text", ""))
        elif position in texts:
            _set_text(block, texts[position], withheld)
    if own.keys() & texts.keys():
        _set_text(message, "\n".join(own.values()), withheld)
    return message


def with_note(content: Any, note: str) -> Any:
    """A system prompt, as a string or as blocks, with more text after it."""
    if isinstance(content, list) and content and note:
        return [*content, {"type": content[0].get("type", "text"), "text": note}]
    return "\n\n".join(filter(None, [content, note])) if note else content


def _set_text(holder: Message, text: str, withheld: bool) -> None:
    key = "output" if "output" in holder else "content"
    blocks = _blocks(holder.get(key))
    kept = [block for block in blocks if block.get("type") in ("tool_result", *(() if withheld else _MEDIA))]
    kind = "input_text" if any(block.get("type") == "input_text" for block in blocks) else "text"
    holder[key] = [*kept, {"type": kind, "text": text}] if kept else text


def _blocks(content: Any) -> list[Message]:
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []
