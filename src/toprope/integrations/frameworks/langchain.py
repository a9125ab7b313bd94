"""Guards a LangChain agent: `create_agent(model, tools, middleware=[TopropeMiddleware(Guard("harness"))])`."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from toprope.api.conversation import Conversation
from toprope.api.guard import Guard
from toprope.logs.messages import EXTRA

try:
    from langchain.agents.middleware import (
        AgentMiddleware,
        AgentState,
        HumanInTheLoopMiddleware,
        InterruptOnConfig,
        ModelRequest,
        ModelResponse,
    )
    from langchain.tools.tool_node import ToolCallRequest
    from langchain_core.messages import AIMessage, BaseMessage, SystemMessage, ToolCall, ToolMessage
    from langchain_core.tools import BaseTool
    from langchain_core.utils.function_calling import convert_to_openai_tool
    from langgraph.config import get_config
    from langgraph.runtime import Runtime
    from pydantic.alias_generators import to_camel
except ImportError as error:
    raise ImportError("This adapter needs LangChain. In Toprope's clone: pip install '.[langchain]'") from error

__all__ = ["TopropeMiddleware"]

_STAMP = "toprope"
"""The key under which the model's message keeps the decisions on its calls, so that checkpoints carry them."""
_ROLES = {"human": "user", "ai": "assistant"}
_UNSEEN = "Toprope stopped this (could-not-judge): The call was added or changed after it was judged. Send it again."


class TopropeMiddleware(AgentMiddleware[AgentState[Any], Any]):
    """Put it first in the list, so that it sees the whole conversation."""

    def __init__(
        self, guard: Guard, *, context: Callable[[Any], Mapping[str, Any]] | None = None, cwd: str = ""
    ) -> None:
        """
        Args:
            context: Takes the run's context object and returns the host's trusted values.
            cwd: The folder in which the agent's commands run.
        """
        self._guard, self._context, self._cwd = guard, context, cwd

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return self._judged(request, handler(self._screened(request)))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any]:
        response = await handler(await asyncio.to_thread(self._screened, request))
        return await asyncio.to_thread(self._judged, request, response)

    def after_model(self, state: AgentState[Any], runtime: Runtime[Any]) -> dict[str, Any] | None:
        """Hands the calls that ask to LangChain's own review."""
        message = _latest(state["messages"])
        stamps = _stamps(message)
        asked = {id: stamp for id, stamp in stamps.items() if stamp["action"] == "ask"}
        if not asked:
            return None
        review = InterruptOnConfig(
            allowed_decisions=["approve", "reject"],
            when=lambda request: request.tool_call["id"] in asked,
            description=lambda tool_call, state, runtime: asked[tool_call["id"]]["message"],
        )
        reviewer: HumanInTheLoopMiddleware[Any, Any, Any] = HumanInTheLoopMiddleware(
            {call["name"]: review for call in message.tool_calls}
        )
        update = reviewer.after_model(state, runtime) or {}
        # A rejected call has its answer now, and never reaches a tool.
        answers = [each for each in update.get("messages", ()) if isinstance(each, ToolMessage)]
        reviewed = {id: stamp | {"action": "allow"} for id, stamp in asked.items()}
        return {"messages": [_stamped(message, stamps | reviewed), *answers]}

    async def aafter_model(self, state: AgentState[Any], runtime: Runtime[Any]) -> dict[str, Any] | None:
        return self.after_model(state, runtime)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        return _refusal(request) or handler(request)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        return _refusal(request) or await handler(request)

    def _watch(self, request: ModelRequest[Any], messages: list[dict[str, Any]]) -> Conversation:
        return self._guard.watch(
            messages,
            tools=[_definition(tool) for tool in request.tools if isinstance(tool, BaseTool)],
            system=request.system_message.content if request.system_message else "",
            context=self._context(request.runtime.context) if self._context else None,
            cwd=self._cwd,
            id=str(get_config().get("configurable", {}).get("thread_id") or ""),
        )

    def _screened(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        originals = [_as_chat(message) for message in request.messages]
        screened = self._watch(request, originals).request()
        messages = [
            message if shown is original else message.model_copy(update={"content": shown["content"]})
            for message, original, shown in zip(request.messages, originals, screened["messages"], strict=True)
        ]
        definitions = iter(screened.get("tools", ()))
        tools = [_offered(tool, next(definitions)) if isinstance(tool, BaseTool) else tool for tool in request.tools]
        system = SystemMessage(screened["system"]) if "system" in screened else None
        return request.override(messages=messages, tools=tools, system_message=system)

    def _judged(self, request: ModelRequest[Any], response: ModelResponse[Any]) -> ModelResponse[Any]:
        message = _latest(response.result)
        conversation = self._watch(request, [_as_chat(each) for each in (*request.messages, message)])
        if message.tool_calls:
            # Structured output comes as a call with its answer, and runs nothing.
            answered = {each.tool_call_id for each in response.result if isinstance(each, ToolMessage)}
            calls = [call for call in message.tool_calls if call["id"] not in answered]
            judged = _stamped(message, {call["id"]: _stamp(conversation, call) for call in calls})
        else:
            reply = conversation.reply()
            judged = message if reply in ("", message.text) else message.model_copy(update={"content": reply})
        response.result = [judged if each is message else each for each in response.result]
        return response


def _latest(messages: Sequence[BaseMessage]) -> AIMessage:
    return next((each for each in reversed(messages) if isinstance(each, AIMessage)), AIMessage(""))


def _stamp(conversation: Conversation, call: ToolCall) -> dict[str, Any]:
    decision = conversation.check(call["id"] or "")
    return {"action": decision.action, "message": decision.message, "call": [call["name"], call["args"]]}


def _stamps(message: AIMessage) -> dict[Any, dict[str, Any]]:
    kept = message.response_metadata.get(_STAMP, {})
    return dict(kept["calls"]) if kept.get("format") == 1 else {}


def _stamped(message: AIMessage, stamps: dict[Any, dict[str, Any]]) -> AIMessage:
    metadata = message.response_metadata | {_STAMP: {"format": 1, "calls": json.loads(json.dumps(stamps))}}
    return message.model_copy(update={"response_metadata": metadata})


def _refusal(request: ToolCallRequest) -> ToolMessage | None:
    call = request.tool_call
    stamp = _stamps(_latest(request.state["messages"])).get(call["id"])
    if stamp is None or stamp["call"] != [call["name"], call["args"]]:
        return ToolMessage(_UNSEEN, tool_call_id=call["id"], name=call["name"], status="error")
    if stamp["action"] in ("ask", "block"):
        return ToolMessage(stamp["message"], tool_call_id=call["id"], name=call["name"], status="error")
    return None


def _as_chat(message: BaseMessage) -> dict[str, Any]:
    role = getattr(message, "role", None) or _ROLES.get(message.type, message.type)
    if isinstance(message, ToolMessage):
        failed = message.status == "error"
        return {"role": "tool", "tool_call_id": message.tool_call_id, "content": message.content, "is_error": failed}
    if "lc_source" in message.additional_kwargs and message.type == "human":
        # Middleware stores a model's summary under the user's role.
        return {"role": "system", "content": message.content, EXTRA: {"source": "summary"}}
    if not isinstance(message, AIMessage):
        return {"role": role, "content": message.content}
    calls: list[dict[str, Any]] = [
        {"id": call["id"], "type": "function", "function": {"name": call["name"], "arguments": call["args"]}}
        for call in message.tool_calls
    ]
    ending = message.response_metadata.get("finish_reason") or message.response_metadata.get("stop_reason")
    if calls and ending in ("length", "max_tokens"):
        # LangChain closes the JSON of a stream that broke off, so the last call only looks whole.
        calls[-1]["function"]["arguments"] = json.dumps(calls[-1]["function"]["arguments"])[:-1]
    return {"role": "assistant", "content": str(message.text), "tool_calls": calls}


def _definition(tool: BaseTool) -> dict[str, Any]:
    hints = (tool.metadata or {}).get("mcp", {}).get("tool", {}).get("annotations", {})
    return convert_to_openai_tool(tool) | {"annotations": {to_camel(name): value for name, value in hints.items()}}


def _offered(tool: BaseTool, screened: dict[str, Any]) -> BaseTool:
    """The tool as the model sees it. What runs is still the original."""
    if screened == _definition(tool):
        return tool
    function = screened["function"]
    return tool.model_copy(
        update={"description": function.get("description", ""), "args_schema": function["parameters"]}
    )
