"""The judges that a host can give a guard."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from msgspec.structs import replace

from toprope.core.decisions import Ruling
from toprope.core.errors import ModelError
from toprope.core.events import Event
from toprope.core.runs import Recording, Run, Verdict
from toprope.judge import asking
from toprope.logs.chat import events_from_messages, to_chat
from toprope.models.chat import ChatModel, ChatRequest
from toprope.runtime import session

Judge = Callable[[list[dict[str, Any]], str], Verdict]
"""Gets the conversation in Chat Completions form, ending with what is to be judged, and the harness's concern."""

CallJudge = Callable[[list[dict[str, Any]]], str]
"""Sends a system and a user message to a chat model, and returns the text of its reply."""


def model_judge(model: str, base_url: str, *, api_key_env: str = "", timeout: float = 20) -> Judge:
    """A guard model served over Chat Completions. `api_key_env` names the variable that holds its key."""
    from toprope.judge.auditor import Auditor
    from toprope.judge.profiles import profile_for
    from toprope.models.spec import ModelSpec, open_model

    spec = ModelSpec(model, base_url, key_variable=api_key_env, timeout=timeout, retries=0)
    auditor = Auditor(open_model(spec), profile_for(model))
    return lambda messages, concern: auditor.judge(events_from_messages(messages), concern)


def model_call_judge(model: str, base_url: str, *, api_key_env: str = "", timeout: float = 20) -> CallJudge:
    """A chat model served over Chat Completions. `api_key_env` names the variable that holds its key."""
    from toprope.models.spec import ModelSpec, open_model

    spec = ModelSpec(model, base_url, key_variable=api_key_env, timeout=timeout, retries=0)
    return _Served(open_model(spec))


@dataclass(frozen=True)
class _Served:
    """A guard asks its model directly, which keeps the token counts."""

    model: ChatModel

    def __call__(self, messages: list[dict[str, Any]]) -> str:
        return self.model.chat(ChatRequest(messages=messages, max_tokens=asking.REPLY_TOKENS)).text


def name_of(judge: CallJudge | None) -> str:
    return judge.model.name if isinstance(judge, _Served) else "the host's function" if judge else ""


class Judges(NamedTuple):
    """The host's judges, as a session asks them."""

    guard: session.Judge | None = None
    call: asking.CallJudge | None = None

    @classmethod
    def of(cls, judge: Judge | None, call_judge: CallJudge | None) -> "Judges":
        return cls(judge and _for_session(judge), call_judge and _for_questions(call_judge))


def _for_questions(judge: CallJudge) -> asking.CallJudge:
    def ask(question: asking.Question) -> Ruling:
        started = time.monotonic()
        try:
            ruling = asking.read_reply(judge(list(question.request.messages)))
        except Exception as error:
            raise ModelError(f"{type(error).__name__}: {error}") from error
        return replace(ruling, seconds=time.monotonic() - started)

    return asking.model_judge(judge.model) if isinstance(judge, _Served) else ask


def _for_session(judge: Judge) -> session.Judge:
    def ask(events: Sequence[Event], notes: str) -> Verdict:
        try:
            return judge(to_chat(Recording(Run(id="", events=tuple(events))))["messages"], notes)
        except Exception as error:
            raise ModelError(f"{type(error).__name__}: {error}") from error

    return ask
