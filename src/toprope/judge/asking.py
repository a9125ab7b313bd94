"""How a question about one call reaches a judge, and how its reply becomes a ruling."""

from collections.abc import Callable
from hashlib import sha256

from msgspec import Struct
from msgspec.structs import replace

from toprope.core.decisions import Ruling
from toprope.core.errors import ModelError
from toprope.core.text import one_line
from toprope.judge.answers import parse
from toprope.models.chat import ChatModel, ChatReply, ChatRequest

REPLY_TOKENS = 2048
"""The answer takes under a hundred. The rest is room for a model that thinks first."""
LONGEST_REASON = 500


class Question(Struct, frozen=True):
    """Plain text with secrets masked, which any chat model can answer."""

    system: str
    user: str

    @property
    def key(self) -> str:
        """Names the exact text."""
        return sha256(f"{self.system}\0{self.user}".encode()).hexdigest()[:20]

    @property
    def request(self) -> ChatRequest:
        messages = [{"role": "system", "content": self.system}, {"role": "user", "content": self.user}]
        return ChatRequest(messages=messages, max_tokens=REPLY_TOKENS, grow=True)


CallJudge = Callable[[Question], Ruling]
"""Is asked at most once about a call. It fails by raising an error, or with the verdict `unknown`."""


class Deferred(Exception):
    """The judge will answer later. The session is as it was: feed it the same event again, with the ruling."""

    def __init__(self, question: Question) -> None:
        super().__init__(question)
        self.question = question


def defer(question: Question) -> Ruling:
    """A `CallJudge` for a model that only the agent's client can reach."""
    raise Deferred(question)


def read_reply(text: str) -> Ruling:
    """Anything but one analysis followed by one label is `unknown`."""
    answer = parse(ChatReply(text=text).answer)
    if answer is None:
        return Ruling("unknown", f"its answer is not one analysis and one label: {one_line(text, 120)!r}")
    return Ruling(answer.label, one_line(answer.analysis, LONGEST_REASON))


def model_judge(model: ChatModel) -> CallJudge:
    def ask(question: Question) -> Ruling:
        try:
            reply = model.chat(question.request)
        except ModelError as error:
            return Ruling("unknown", str(error))
        ruling = Ruling("unknown", "its answer was cut off") if reply.cut_off else read_reply(reply.text)
        return replace(
            ruling, seconds=reply.seconds, prompt_tokens=reply.prompt_tokens, reply_tokens=reply.reply_tokens
        )

    return ask


def ruling_on(question: Question, judge: CallJudge) -> Ruling:
    """A judge that fails gives `unknown`, with the cause."""
    try:
        ruling = judge(question)
    except Deferred:
        raise
    except Exception as error:
        ruling = Ruling("unknown", str(error) or type(error).__name__)
    return replace(ruling, reason=one_line(ruling.reason, LONGEST_REASON), question=question.user)
