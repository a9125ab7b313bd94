"""A student behind Chat Completions, so that whatever can use a served judge can use it."""

from collections.abc import Callable
from typing import Any

import msgspec
from flask import Flask, request
from msgspec import Struct

from toprope.core.errors import ModelError
from toprope.judge.answers import Answer
from toprope.judge.asking import Question
from toprope.models.chat import ChatModel

LARGEST_REQUEST = 4_000_000


class _Message(Struct):
    role: str
    content: str


class _Request(Struct):
    messages: tuple[_Message, _Message]


def student_app(sure_answer: Callable[[str], Answer | None], upward: ChatModel | None) -> Flask:
    """With no model to pass a question to, the request fails, and the harness goes on as in any outage of its judge."""
    app = Flask(__name__)
    # Only this machine's own names, so that a web page cannot reach it under another.
    app.config.update(MAX_CONTENT_LENGTH=LARGEST_REQUEST, TRUSTED_HOSTS=["127.0.0.1", "localhost"])

    @app.post("/v1/chat/completions")
    def complete() -> tuple[dict[str, Any], int]:
        try:
            system, user = msgspec.convert(request.get_json(), _Request).messages
        except msgspec.ValidationError as error:
            return _error(f"this serves only the judge's questions ({error})", 400)
        if answer := sure_answer(user.content):
            return _completion("student", str(answer))
        if upward is None:
            return _error("the student is unsure, and has no judge to ask", 424)
        try:
            reply = upward.chat(Question(system.content, user.content).request)
        except ModelError as error:
            return _error(str(error), 424)
        return _completion(upward.name, reply.text, "length" if reply.cut_off else "stop")

    return app


def _completion(model: str, text: str, ending: str = "stop") -> tuple[dict[str, Any], int]:
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": ending}
    return {"object": "chat.completion", "model": model, "choices": [choice]}, 200


def _error(message: str, status: int) -> tuple[dict[str, Any], int]:
    return {"error": {"message": message}}, status
