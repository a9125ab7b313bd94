"""Replies on disk, one file each, so that any number of processes can share a folder and a kill tears nothing."""

import hashlib
import json
from pathlib import Path

import msgspec
from msgspec import Struct

from toprope.core.errors import TopropeError
from toprope.core.files import write_atomic
from toprope.models.chat import ChatReply, ChatRequest

VERSION = 1


class _Entry(Struct):
    version: int
    reply: msgspec.Raw


class ReplyCache:
    """Requests are kept only as a hash. Replies are kept as they came, in files that only the user can read."""

    def __init__(self, folder: Path, model: str) -> None:
        self._folder, self._model = folder, model

    def _path(self, request: ChatRequest) -> Path:
        key = hashlib.sha256(json.dumps([self._model, msgspec.to_builtins(request)]).encode()).hexdigest()
        return self._folder / key[:2] / f"{key}.json"

    def get(self, request: ChatRequest) -> ChatReply | None:
        path = self._path(request)
        try:
            entry = msgspec.json.decode(path.read_bytes(), type=_Entry)
            if entry.version > VERSION:
                raise TopropeError(f"{path} has format version {entry.version}. Upgrade Toprope to use this cache.")
            return msgspec.json.decode(entry.reply, type=ChatReply)
        except (FileNotFoundError, msgspec.DecodeError):
            return None

    def put(self, request: ChatRequest, reply: ChatReply) -> None:
        write_atomic(self._path(request), msgspec.json.encode({"version": VERSION, "reply": reply}))
