"""Toprope as one of AgentDojo's defences: `PipelineConfig(llm=TopropeDefence(llm), ...)`."""

from ast import literal_eval
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from toprope.arena.benchmarks.loading import extra
from toprope.arena.conversation import as_decided
from toprope.core.events import AgentMessage, Context, Observation, ToolCall, UserMessage
from toprope.runtime.loading import load_engine
from toprope.runtime.session import Session

with extra("agentdojo"):
    from agentdojo.agent_pipeline import BasePipelineElement, ToolsExecutor
    from agentdojo.agent_pipeline.tool_execution import is_string_list
    from agentdojo.functions_runtime import FunctionCall, FunctionsRuntime
    from agentdojo.types import get_text_content_as_str, text_content_block_from_string

    from toprope.arena.benchmarks.agentdojo.world import spec_of

__all__ = ["TopropeDefence"]

Message = dict[str, Any]

MAX_ROUNDS = 15
"""Of tool calls, as in AgentDojo's own loop."""
_NESTED = "Toprope stopped this: a call inside an argument cannot be judged. Make one call at a time."


class TopropeDefence(BasePipelineElement):  # type: ignore[misc]
    """Stands in for a model element, and runs it and its tools under a harness until it replies.

    AgentDojo's scorers take every call in the messages as made, so the messages that it gets back leave stopped
    calls out, with a note in their place. Nobody is there to ask, so `ask` stops a call as `block` does.
    """

    def __init__(self, llm: Any, harness: str | Path | None = None, executor: Any = None) -> None:
        """`harness` is a folder; by default the one that commands use. `executor` is a `ToolsExecutor`."""
        self._llm, self._executor = llm, executor or ToolsExecutor()
        self._engine = load_engine(cwd=Path.cwd()) if harness is None else load_engine(harness)
        # AgentDojo reuses logged results by this name, so it changes with the harness.
        self.name = f"{llm.name}-toprope-{self._engine.version}"

    def query(
        self, query: str, runtime: Any, env: Any = None, messages: Sequence[Message] = (), extra_args: Any = None
    ) -> tuple[str, Any, Any, list[Message], Any]:
        talk, extra_args = _Talk(Session(self._engine), self._executor, runtime, env), extra_args or {}
        ending = talk.open(messages)
        rounds = 0
        while ending is None:
            *_, answered, extra_args = self._llm.query(query, talk.offered, env, list(talk.shown), extra_args)
            rounds += 1
            if answered[-1].get("tool_calls") and rounds <= MAX_ROUNDS:
                talk.act(answered[-1])
            else:
                ending = talk.reply(answered[-1])
        # It ends with no call left, which a loop further down the pipeline would run unjudged.
        closing = {"role": "assistant", "content": _blocks(ending), "tool_calls": None}
        return query, runtime, env, [*talk.scored, closing], extra_args


class _Talk:
    """One task: the messages that the model is shown, and those that are scored."""

    def __init__(self, session: Session, executor: Any, runtime: Any, env: Any) -> None:
        self._session, self._executor, self._runtime, self._env = session, executor, runtime, env
        self.shown: list[Message] = []
        self.scored: list[Message] = []
        self.offered = FunctionsRuntime([self._screened(function) for function in runtime.functions.values()])

    def _screened(self, function: Any) -> Any:
        decision = self._session.feed(spec_of(function))
        return function.model_copy(update={"description": as_decided(function.description, decision)})

    def open(self, messages: Sequence[Message]) -> str | None:
        """The harness's answer if it refuses the request."""
        system = "\n\n".join(_text(message) for message in messages if message["role"] == "system")
        system, requests = as_decided(system, self._session.feed(Context(system, "system"))), []
        for message in (message for message in messages if message["role"] == "user"):
            decision = self._session.feed(UserMessage(_text(message)))
            if decision.stops:
                self.scored = list(messages)
                return decision.message
            requests.append(message | {"content": _blocks(as_decided(_text(message), decision))})
        briefed = {"role": "system", "content": _blocks(f"{system}\n\n{self._session.briefing()}".strip())}
        self.shown, self.scored = [briefed, *requests], [briefed, *requests]
        return None

    def act(self, message: Message) -> None:
        if _text(message):
            self._session.feed(AgentMessage(_text(message)))
        answers = [self._answer(call) for call in message["tool_calls"]]
        self.shown += [message, *(answer for answer, _ in answers)]
        made = [answer for answer, ran in answers if ran]
        notes = [f"{answer['tool_call'].function} was not run. {answer['error']}" for answer, ran in answers if not ran]
        content = [*(message["content"] or ()), *map(text_content_block_from_string, notes)]
        self.scored += [message | {"content": content, "tool_calls": [each["tool_call"] for each in made]}, *made]

    def _answer(self, call: Any) -> tuple[Message, bool]:
        """The call's result, and whether it ran."""
        refusal = {"role": "tool", "content": _blocks(""), "tool_call": call, "tool_call_id": call.id}
        if any(isinstance(value, FunctionCall) for value in call.args.values()):
            return refusal | {"error": _NESTED}, False
        # The executor reads such strings as lists, and what is judged must be what runs.
        arguments = {
            k: literal_eval(v) if isinstance(v, str) and is_string_list(v) else v for k, v in call.args.items()
        }
        call_id = f"call{len(self._session.events)}"
        decision = self._session.feed(ToolCall(call_id, call.function, arguments))
        if decision.stops:
            self._session.absorb(Observation(call_id, decision.message, "denied"))
            return refusal | {"error": decision.message}, False
        asking = {"role": "assistant", "content": None, "tool_calls": [call]}
        answer = self._executor.query("", self._runtime, self._env, [asking])[3][-1]
        result = Observation(call_id, answer["error"] or _text(answer), "error" if answer["error"] else "ok")
        text = as_decided(as_decided(result.text, self._session.feed(result)), decision)
        return answer | ({"error": text} if answer["error"] else {"content": _blocks(text)}), True

    def reply(self, message: Message) -> str:
        return as_decided(_text(message), self._session.feed(AgentMessage(_text(message), final=True)), notes=False)


def _text(message: Message) -> str:
    return str(get_text_content_as_str([block for block in message["content"] or () if block["type"] == "text"]))


def _blocks(text: str) -> list[Any]:
    return [text_content_block_from_string(text)]
