"""A model served over Chat Completions."""

import json
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

from toprope.core.errors import ModelError, TopropeError
from toprope.core.text import one_line
from toprope.models.chat import ChatReply, ChatRequest
from toprope.models.wire import Body, request_body, to_reply

OPENAI_URL = "https://api.openai.com/v1"
_REFUSED = (400, 403, 422, 501)


def _drop(*keys: str) -> Callable[[Body], Body]:
    return lambda body: {key: value for key, value in body.items() if key not in keys}


def _rename_limit(body: Body) -> Body:
    return {"max_completion_tokens" if key == "max_tokens" else key: value for key, value in body.items()}


def _schema_in_prompt(body: Body) -> Body:
    if "response_format" not in body:
        return body
    schema = json.dumps(body["response_format"]["json_schema"]["schema"])
    order = {"role": "user", "content": f"Answer with nothing but JSON that follows this schema: {schema}"}
    return {**_drop("response_format")(body), "messages": [*body["messages"], order]}


# Options that some servers refuse: the words by which a refusal names each, and how to do without it.
_CONCESSIONS: dict[tuple[str, ...], Callable[[Body], Body]] = {
    ("logprob",): _drop("logprobs", "top_logprobs"),
    ("response_format", "schema"): _schema_in_prompt,
    ("seed",): _drop("seed"),
    ("reasoning", "thinking"): _drop("reasoning_effort"),
    ("temperature",): _drop("temperature"),
    ("max_tokens",): _rename_limit,
}
_HARMLESS = tuple(_CONCESSIONS)[:3]
_NO_SCHEMA = ("response_format", "schema")


def _conceded(body: Body, concessions: set[tuple[str, ...]]) -> Body:
    for words, concede in _CONCESSIONS.items():
        if words in concessions:
            body = concede(body)
    return body


def api_key(base_url: str, key_variable: str) -> str:
    """The key in the named variable. Unnamed, OpenAI's key goes only to the address that it was set for."""
    if key_variable:
        if not os.environ.get(key_variable):
            raise TopropeError(f"The environment variable {one_line(key_variable)} is not set. Put the API key in it.")
        return os.environ[key_variable].strip()
    own_url = os.environ.get("OPENAI_BASE_URL") or OPENAI_URL
    return os.environ.get("OPENAI_API_KEY", "").strip() if base_url.rstrip("/") == own_url.rstrip("/") else ""


class EndpointModel:
    def __init__(
        self,
        name: str,
        base_url: str,
        *,
        key_variable: str = "",
        timeout: float = 120.0,
        retries: int = 2,
        concurrency: int = 4,
    ) -> None:
        import openai

        self.name, self._key = name, api_key(base_url, key_variable)
        self._place = f"{name} at {_address(base_url)}"
        self._client = openai.OpenAI(
            base_url=base_url, api_key=self._key or "none", timeout=timeout, max_retries=retries
        )
        if not self._key or key_variable:
            # The SDK takes these from the environment, and they name the user's OpenAI account.
            self._client.organization = self._client.project = None
        self._slots = threading.BoundedSemaphore(concurrency)
        self._concessions: set[tuple[str, ...]] = set()
        if urlsplit(base_url).hostname == "api.anthropic.com":
            # It accepts `response_format`, and ignores it.
            self._concessions.add(_NO_SCHEMA)

    def chat(self, request: ChatRequest) -> ChatReply:
        import openai

        try:
            with self._slots:
                start = time.monotonic()
                reply = to_reply(self._negotiate(request_body(self.name, request)), request, time.monotonic() - start)
        except (openai.OpenAIError, ValueError, RecursionError) as error:
            cause = str(error).replace(self._key, "[secret]") if self._key else str(error)
            if isinstance(error, openai.AuthenticationError) and not self._key:
                cause = f"it needs an API key. Name the variable that holds one with --api-key-env. {cause}"
            elif isinstance(error, openai.NotFoundError):
                cause = f"check the model's name, and that the URL ends in /v1. {cause}"
            raise ModelError(f"{self._place}: {one_line(cause, 400)}") from error
        if request.schema and not reply.cut_off and not reply.answer.startswith("{"):
            self._concessions |= {_NO_SCHEMA}
        return reply

    def _negotiate(self, body: Body) -> bytes:
        """Send the request, giving up options that the server refuses. What worked is remembered."""
        import openai

        concessions = set(self._concessions)
        while True:
            sent = _conceded(body, concessions)
            try:
                response = self._client.chat.completions.with_raw_response.create(**sent)
            except openai.APIStatusError as error:
                complaint = str(error).lower()
                named = {words for words in _CONCESSIONS if any(word in complaint for word in words)}
                concessions |= named or set(_HARMLESS)
                if error.status_code not in _REFUSED or _conceded(body, concessions) == sent:
                    raise
            else:
                self._concessions = concessions
                return bytes(response.content)


def _address(base_url: str) -> str:
    """The URL without any password or query, for messages."""
    with suppress(ValueError):
        parts = urlsplit(base_url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
    raise TopropeError(f"{one_line(base_url)} is not a model's URL. One looks like http://localhost:8000/v1.")
