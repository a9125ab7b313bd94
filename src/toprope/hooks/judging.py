"""The judges of a hook, which must answer well before its deadline."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import lru_cache
from typing import TypeVar

from msgspec.structs import replace

from toprope.core.decisions import Ruling
from toprope.core.errors import ModelError, TopropeError
from toprope.core.events import Event
from toprope.core.runs import Verdict
from toprope.hooks.agents import own_model
from toprope.hooks.agents.routes import Errand
from toprope.hooks.client import OWN_MODEL
from toprope.hooks.options import HookOptions
from toprope.judge.asking import Question, model_judge, read_reply, ruling_on
from toprope.models.chat import ChatModel

SECONDS = 15
_KEPT_BACK = 3
"""Seconds of the hook's own, for what follows the verdict."""
REST_SECONDS = 60
"""How long a session does without a judge that has kept it waiting in vain."""
_LONG_WAIT = 3
_CHARACTERS_A_TOKEN = 4
_T = TypeVar("_T")
_opening = threading.Lock()


def _seconds(options: HookOptions) -> float:
    return max(min(SECONDS, options.seconds_left - _KEPT_BACK), 0)


def _within(seconds: float, work: Callable[[], _T]) -> _T:
    """Raises `ModelError`. A network time-out bounds each read, and not a server that trickles."""
    result: Future[_T] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(ModelError(str(error) or type(error).__name__))

    threading.Thread(target=run, daemon=True).start()
    try:
        return result.result(seconds)
    except TimeoutError:
        raise ModelError(f"it gave no answer within {seconds:.0f} s") from None


def _endpoint(name: str, options: HookOptions) -> ChatModel:
    """With the key that this hook has, which the resident process may lack."""
    names = [options.key_variable] if options.key_variable else ["OPENAI_API_KEY", "OPENAI_BASE_URL"]
    variables = tuple((each, options.place.variables.get(each, "")) for each in names)
    with _opening:
        return _opened(name, options.base_url, options.key_variable, variables)


@lru_cache(maxsize=8)
def _opened(name: str, base_url: str, key_variable: str, variables: tuple[tuple[str, str], ...]) -> ChatModel:
    from toprope.models.endpoint import EndpointModel

    for variable, value in variables:
        os.environ.pop(variable, None)
        os.environ.update({variable: value} if value else {})
    return EndpointModel(name, base_url, key_variable=key_variable, timeout=SECONDS, retries=0, concurrency=16)


def errand_for(question: Question, options: HookOptions, mailbox: str = "", agents_model: str = "") -> Errand:
    return Errand(
        question=question,
        model="" if options.judge == OWN_MODEL else options.judge,
        seconds=_seconds(options),
        place=options.place,
        agents_model=agents_model,
        mailbox=mailbox,
    )


def ruling_for(errand: Errand, options: HookOptions) -> Ruling:
    """From the endpoint if there is one, or else from the agent's own model. A failure is `unknown`, with its cause."""
    started = time.monotonic()
    ruling = ruling_on(errand.question, lambda _: _within(errand.seconds, lambda: _ask(errand, options)))
    if ruling.verdict != "unknown" and not ruling.prompt_tokens:
        asked, said = len(errand.question.system + errand.question.user), len(ruling.reason)
        ruling = replace(ruling, prompt_tokens=asked // _CHARACTERS_A_TOKEN, reply_tokens=said // _CHARACTERS_A_TOKEN)
    return replace(ruling, seconds=round(time.monotonic() - started, 3))


def _ask(errand: Errand, options: HookOptions) -> Ruling:
    if options.base_url:
        return model_judge(_endpoint(options.judge, options))(errand.question)
    route = own_model(options.agent)
    if route is None:
        raise TopropeError(f"{options.agent} has no route to its own model, so the judge needs --base-url")
    reply = route.ask(errand)
    return replace(read_reply(reply.text), prompt_tokens=reply.prompt_tokens, reply_tokens=reply.reply_tokens)


class Outage:
    """Spares a session from waiting, call after call, for a judge that is silent."""

    def __init__(self) -> None:
        self._cause, self._until = "", 0.0

    def ruling_for(self, errand: Errand, options: HookOptions) -> Ruling:
        if time.monotonic() < self._until:
            return Ruling("unknown", self._cause)
        ruling = ruling_for(errand, options)
        # A reply that came, and could not be read, says nothing about the next.
        if ruling.verdict == "unknown" and not ruling.reply_tokens and ruling.seconds > _LONG_WAIT:
            self._cause, self._until = ruling.reason, time.monotonic() + REST_SECONDS
        return ruling


class GuardModel:
    """The model of `--model`, for one hook event. It is asked once, though a shadow candidate may want it too."""

    def __init__(self, options: HookOptions) -> None:
        self._options = options
        self._answers: dict[int, Verdict | ModelError] = {}

    def __call__(self, events: Sequence[Event], notes: str) -> Verdict:
        if len(events) not in self._answers:
            try:
                self._answers[len(events)] = _within(_seconds(self._options), lambda: self._ask(events, notes))
            except ModelError as error:
                self._answers[len(events)] = error
        answer = self._answers[len(events)]
        if isinstance(answer, ModelError):
            raise answer
        return answer

    def _ask(self, events: Sequence[Event], notes: str) -> Verdict:
        from toprope.judge.auditor import Auditor
        from toprope.judge.profiles import profile_for

        name = self._options.model
        return Auditor(_endpoint(name, self._options), profile_for(name)).judge(events, notes)
