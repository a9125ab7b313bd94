"""The chat-model protocol."""

from typing import Any, Protocol

from msgspec import Struct, field


class ChatRequest(Struct, frozen=True, kw_only=True, omit_defaults=True):
    messages: list[dict[str, Any]]
    """In Chat Completions form, as are `tools`."""
    tools: list[dict[str, Any]] = field(default_factory=list)
    schema: dict[str, Any] | None = None
    """A JSON Schema that the reply must follow."""
    max_tokens: int = 1024
    """Reasoning counts towards it."""
    grow: bool = False
    """Ask again with a higher limit if the reply is cut off."""
    effort: str = ""
    """`reasoning_effort`; empty leaves it to the server."""
    temperature: float = 0.0
    seed: int = 0
    """Also tells replications apart in the reply cache."""
    logprobs: bool = False


class RequestedCall(Struct, frozen=True):
    call_id: str
    name: str
    arguments: str
    """JSON text as the model wrote it, which may be broken."""


class Token(Struct, frozen=True):
    text: str
    alternatives: dict[str, float]
    """Log probabilities of the likeliest tokens at this position."""


class ChatReply(Struct, frozen=True, kw_only=True, omit_defaults=True):
    text: str = ""
    reasoning: str = ""
    calls: tuple[RequestedCall, ...] = ()
    tokens: tuple[Token, ...] = ()
    cut_off: bool = False
    prompt_tokens: int = 0
    reply_tokens: int = 0
    seconds: float = 0.0

    @property
    def answer(self) -> str:
        """The text without the leading think block that some servers leave in it.

        A chat template may write the opening tag itself. An answer may also quote the closing one, so what stands
        before it counts as reasoning only if it does not start like an answer.
        """
        text = self.text.strip()
        opened_by_template = "</think>" in text and not text.startswith(("<analysis>", "{", "[", "```"))
        return text.partition("</think>")[2].strip() if text.startswith("<think>") or opened_by_template else text


class ChatModel(Protocol):
    @property
    def name(self) -> str: ...

    def chat(self, request: ChatRequest) -> ChatReply:
        """Return the reply, or raise `ModelError` once retries run out. Safe to call from several threads."""
