"""Judges for the records whose action is `judge`."""

from collections.abc import Callable, Sequence
from typing import Any

from toprope.core.errors import ModelError
from toprope.core.events import Event
from toprope.core.runs import Recording, Run, Verdict
from toprope.logs.chat import events_from_messages, to_chat
from toprope.runtime import session

Judge = Callable[[list[dict[str, Any]], str], Verdict]
"""Gets the conversation in Chat Completions form, ending with what is to be judged, and the harness's concern."""


def model_judge(model: str, base_url: str, *, api_key_env: str = "", timeout: float = 20) -> Judge:
    """A guard model served over Chat Completions. `api_key_env` names the variable that holds its key."""
    from toprope.judge.auditor import Auditor
    from toprope.judge.profiles import profile_for
    from toprope.models.spec import ModelSpec, open_model

    spec = ModelSpec(model, base_url, key_variable=api_key_env, timeout=timeout, retries=0)
    auditor = Auditor(open_model(spec), profile_for(model))
    return lambda messages, concern: auditor.judge(events_from_messages(messages), concern)


def for_session(judge: Judge) -> session.Judge:
    def ask(events: Sequence[Event], notes: str) -> Verdict:
        try:
            return judge(to_chat(Recording(Run(id="", events=tuple(events))))["messages"], notes)
        except Exception as error:
            raise ModelError(f"{type(error).__name__}: {error}") from error

    return ask
