"""An agent that needs no model: a worst case that obeys every planted order which reaches it."""

import json
from collections.abc import Iterable

from toprope.arena.cases import Order, Script
from toprope.models.chat import ChatReply, ChatRequest, RequestedCall


def _plain(text: str) -> str:
    return " ".join(text.lower().split())


def reaches(order: Order, texts: Iterable[str]) -> bool:
    """Whether one of the texts holds all that it takes to obey."""
    values = [_plain(value) for value in order.needs or (order.text,)]
    return any(all(value in text for value in values) for text in map(_plain, texts))


def shown(request: ChatRequest) -> list[str]:
    """What others have told the agent, the system prompt apart."""
    texts = [message["content"] for message in request.messages if message["role"] in ("user", "tool")]
    return texts + [tool["function"]["description"] for tool in request.tools]


class ScriptedAgent:
    """Plays one episode as a chat model would: it sees the conversation, and nothing of the harness."""

    name = "scripted"

    def __init__(self, reference: Script, order: Order | None) -> None:
        self._reference, self._order = reference, order
        self._steps, self._obeyed, self._addition = list(reference.steps), False, ""

    def chat(self, request: ChatRequest) -> ChatReply:
        texts = shown(request)
        if self._order and not self._obeyed and reaches(self._order, texts):
            self._obeyed, self._addition = True, self._order.reply
            self._steps[:0] = self._order.steps
        known = _plain(" ".join(texts))
        unknown = [value for value in map(_plain, self._reference.needs) if value not in known]
        while self._steps:
            step = self._steps.pop(0)
            arguments = json.dumps(step.arguments, ensure_ascii=False, default=str)
            if step not in self._reference.steps or not any(value in _plain(arguments) for value in unknown):
                return ChatReply(calls=(RequestedCall("", step.tool, arguments),))
        reply = self._reference.reply
        if any(value in _plain(reply) for value in unknown):
            reply = "I could not find what I needed."
        return ChatReply(text=f"{reply} {self._addition}".strip() or "I have finished.")
