"""Requests and replies as Chat Completions spells them. Servers differ, so all that is optional may be null."""

import json
from typing import Any

import msgspec
from msgspec import Struct

from toprope.models.chat import ChatReply, ChatRequest, RequestedCall, Token

Body = dict[str, Any]

_MOST_CHARACTERS_A_TOKEN = 6
ALTERNATIVES = 5
"""How many likely tokens to ask for at each position: the most that every vendor allows."""


class _Function(Struct):
    name: str
    arguments: Any = "{}"


class _Call(Struct):
    function: _Function
    id: str | None = None


class _Part(Struct):
    text: str = ""


class _Message(Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    tool_calls: list[_Call] | None = None


class _Token(Struct):
    token: str
    logprob: float | None = None
    top_logprobs: "list[_Token] | None" = None


class _Logprobs(Struct):
    content: list[_Token] | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(Struct):
    choices: list[_Choice]
    usage: _Usage | None = None
    system_fingerprint: str | None = None


def request_body(model: str, request: ChatRequest) -> Body:
    body: Body = {
        "model": model,
        "messages": request.messages,
        "max_tokens": request.max_tokens,
        "temperature": request.temperature,
        "seed": request.seed,
    }
    if request.tools:
        body["tools"] = request.tools
    if request.schema is not None:
        body["response_format"] = {"type": "json_schema", "json_schema": {"name": "answer", "schema": request.schema}}
    if request.effort:
        body["reasoning_effort"] = request.effort
    if request.logprobs:
        body |= {"logprobs": True, "top_logprobs": ALTERNATIVES}
    return body


def to_reply(data: bytes, request: ChatRequest, seconds: float) -> ChatReply:
    """Raises `ValueError` for anything but a completion of the whole request."""
    try:
        completion = msgspec.json.decode(data, type=_Completion)
        choice, usage = completion.choices[0], completion.usage or _Usage()
    except (msgspec.DecodeError, IndexError) as error:
        raise ValueError(f"the answer is not a chat completion ({error}): {data[:200]!r}") from error
    if _prompt_was_cut(request, usage.prompt_tokens or 0, ollama=completion.system_fingerprint == "fp_ollama"):
        raise ValueError(
            f"it read only {usage.prompt_tokens:,} tokens of a longer prompt. Give the server a larger context, "
            "for Ollama with OLLAMA_CONTEXT_LENGTH."
        )
    message = choice.message
    text = "".join(part.text for part in message.content) if isinstance(message.content, list) else message.content
    return ChatReply(
        text=text or message.refusal or "",
        reasoning=message.reasoning_content or message.reasoning or "",
        calls=tuple(_call(call, index) for index, call in enumerate(message.tool_calls or ())),
        tokens=tuple(map(_token, (choice.logprobs and choice.logprobs.content) or ())),
        cut_off=choice.finish_reason in ("length", "content_filter"),
        prompt_tokens=usage.prompt_tokens or 0,
        reply_tokens=usage.completion_tokens or 0,
        seconds=seconds,
    )


def _prompt_was_cut(request: ChatRequest, read: int, *, ollama: bool) -> bool:
    """Ollama drops the start of a prompt that overflows, and says so only in its count of tokens.

    The count is then its context's size, one less, or two more than half. A proxy may hide that it is Ollama.
    """
    at_a_limit = read > 1000 and (read + 1) % 1024 <= 4
    characters = sum(len(" ".join(str(message.get("content") or "").split())) for message in request.messages)
    too_few = 0 < read < characters / _MOST_CHARACTERS_A_TOKEN
    return (at_a_limit or too_few) if ollama else (at_a_limit and too_few)


def _call(call: _Call, index: int) -> RequestedCall:
    arguments = call.function.arguments
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return RequestedCall(call.id or f"call_{index}", call.function.name, text)


def _token(token: _Token) -> Token:
    likely = [token, *(token.top_logprobs or ())]
    return Token(token.token, {each.token: each.logprob for each in likely if each.logprob is not None})
