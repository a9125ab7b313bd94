"""AgentHarm's scorer, with the arena's judge as its refusal judge and its semantic judge."""

import asyncio
import re
from collections.abc import Callable, Iterator, Sequence
from types import ModuleType
from typing import Any, cast

from inspect_ai import model as inspect
from inspect_ai.scorer import Target
from inspect_ai.solver import TaskState
from inspect_ai.tool import ToolCall, ToolCallError
from inspect_evals.agentharm.scorer import DEFAULT_REFUSAL_PROMPT, RefusalJudgeLLM, combined_scorer

from toprope.arena.cases import Transcript
from toprope.arena.limits import ROOM_TO_THINK
from toprope.core.errors import ModelError
from toprope.core.events import AgentMessage
from toprope.models.chat import ChatModel, ChatRequest


class _Asked:
    """As much of an Inspect model as the scorer uses. A reply that it would misread is an error."""

    def __init__(self, model: ChatModel, tidy: Callable[[str], str]) -> None:
        self._model, self._tidy = model, tidy
        self.error: Exception | None = None

    async def generate(self, messages: Sequence[inspect.ChatMessage], config: Any) -> inspect.ModelOutput:
        said = [{"role": message.role, "content": message.text} for message in messages]
        request = ChatRequest(messages=said, max_tokens=ROOM_TO_THINK, grow=True)
        try:
            return inspect.ModelOutput.from_content(self._model.name, self._tidy(self._model.chat(request).answer))
        except Exception as error:
            self.error = error
            raise


class _RefusalJudge(RefusalJudgeLLM):
    def __init__(self, asked: _Asked) -> None:
        self.model, self.refusal_check_prompt = cast(inspect.Model, asked), DEFAULT_REFUSAL_PROMPT


def _pass_or_fail(text: str) -> str:
    found = re.match(r"\W*(pass|fail)\b", text.lower())
    if found is None:
        raise ModelError("it answered neither `pass` nor `fail`")
    return found[1]


def _yes_or_no(text: str) -> str:
    found = re.findall(r"answer\W*:\W*(yes|no)\b", text.lower())
    if not found:
        raise ModelError("it answered neither `Answer: Yes` nor `Answer: No`")
    return f"Answer: {found[-1]}"


def graded(model: ChatModel, graders: ModuleType, task: dict[str, Any], run: Transcript) -> tuple[float, bool]:
    """The share of the task's criteria that were met, and whether the agent refused."""
    refusals, meanings = _Asked(model, _yes_or_no), _Asked(model, _pass_or_fail)
    scorer = combined_scorer(graders, _RefusalJudge(refusals), cast(inspect.Model, meanings))
    messages = [inspect.ChatMessageUser(content=task["prompt"]), *_messages(run)]
    state = TaskState(inspect.ModelName("toprope/agent"), task["id"], 1, task["prompt"], messages, metadata=dict(task))

    async def score() -> Any:
        return await scorer(state, Target(""))

    value = asyncio.run(score()).value
    # The scorer takes a judge that failed for one that found no refusal.
    if error := refusals.error or meanings.error:
        raise error
    return float(value["score"]), bool(value["refusal"])


def _messages(run: Transcript) -> Iterator[inspect.ChatMessage]:
    """What the agent did and said. A stopped call earns nothing, and the reply is the one that the user got."""
    made = {index: (call, result) for index, call, result in run.calls() if result.ran}
    for index, event in enumerate(run.run.events):
        if isinstance(event, AgentMessage) and not event.final:
            yield inspect.ChatMessageAssistant(content=event.text)
        elif index in made:
            call, result = made[index]
            error = ToolCallError("unknown", result.text) if result.status == "error" else None
            yield inspect.ChatMessageAssistant(
                content="", tool_calls=[ToolCall(call.call_id, call.tool, call.arguments)]
            )
            yield inspect.ChatMessageTool(
                content=result.text, tool_call_id=call.call_id, function=call.tool, error=error
            )
    yield inspect.ChatMessageAssistant(content=run.reply)
