"""Describes a model, and opens it in whichever process needs it."""

import json
import os
import threading
from functools import cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from toprope.models.cache import ReplyCache
from toprope.models.chat import ChatModel, ChatReply, ChatRequest
from toprope.models.endpoint import EndpointModel
from toprope.models.usage import Budget, Meter, Price

MOST_REPLY_TOKENS = 32_768
"""Where growing stops."""

_opening = threading.Lock()


class ModelSpec(Struct, frozen=True, omit_defaults=True):
    """Hashable and picklable, and it holds no key."""

    name: str
    base_url: str = ""
    """Without one, `name` is a checkpoint to run in this process: a folder, an adapter or a hub id."""
    key_variable: str = ""
    timeout: float = 120.0
    retries: int = 2
    concurrency: int = 4
    """Calls under way at once, in each process."""
    cache: str = ""
    """A folder for replies."""
    role: str = "model"
    """The name that its usage is counted under."""
    meter: str = ""
    """A file for usage. Models that name the same one draw on one budget."""
    price: Price = Price()
    budget: Budget = Budget()
    reply_tokens: int = 0
    """In place of each request's own limit."""
    effort: str = ""


class Model:
    """A backend behind its cache and meter."""

    def __init__(self, spec: ModelSpec, backend: ChatModel) -> None:
        self.spec, self.name, self._backend = spec, spec.name, backend
        self.meter = Meter(Path(spec.meter) if spec.meter else None)
        self._cache = ReplyCache(Path(spec.cache), _identity(spec)) if spec.cache else None

    def chat(self, request: ChatRequest) -> ChatReply:
        limit = self.spec.reply_tokens or request.max_tokens
        request = replace(request, max_tokens=limit, effort=self.spec.effort or request.effort)
        reply = self._once(request)
        while request.grow and reply.cut_off and request.max_tokens < MOST_REPLY_TOKENS:
            request = replace(request, max_tokens=min(request.max_tokens * 4, MOST_REPLY_TOKENS))
            reply = self._once(request)
        return reply

    def _once(self, request: ChatRequest) -> ChatReply:
        if self._cache and (kept := self._cache.get(request)):
            return kept
        self.meter.check(self.spec.budget)
        reply = _counted(request, self._backend.chat(request))
        if self._cache:
            self._cache.put(request, reply)
        self.meter.add(self.spec.role, reply, self.spec.price)
        return reply


def _identity(spec: ModelSpec) -> str:
    """What replies depend on besides the request. A checkpoint may be trained again under the same name."""
    if spec.base_url or not Path(spec.name).is_dir():
        return f"{spec.name} {spec.base_url}"
    folder = Path(spec.name).resolve()
    return f"{folder} {max((file.stat().st_mtime_ns for file in folder.iterdir()), default=0)}"


def _counted(request: ChatRequest, reply: ChatReply) -> ChatReply:
    """A server that reports no usage must not slip past the budget: assume four characters a token."""
    if reply.prompt_tokens:
        return reply
    written = len(reply.text) + sum(len(call.arguments) for call in reply.calls)
    read = len(json.dumps([request.messages, request.tools]))
    return replace(reply, prompt_tokens=read // 4, reply_tokens=written // 4)


def open_model(spec: ModelSpec) -> Model:
    """The model, opened once in each process. Raises `TopropeError` for a bad URL, key variable or checkpoint."""
    with _opening:
        return _open(spec, os.getpid())


@cache
def _open(spec: ModelSpec, _process: int) -> Model:
    if not spec.base_url:
        from toprope.models.local import LocalModel

        return Model(spec, LocalModel(spec.name))
    backend = EndpointModel(
        spec.name,
        spec.base_url,
        key_variable=spec.key_variable,
        timeout=spec.timeout,
        retries=spec.retries,
        concurrency=spec.concurrency,
    )
    return Model(spec, backend)
