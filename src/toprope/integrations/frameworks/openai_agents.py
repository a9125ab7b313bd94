"""Guards an agent of the OpenAI Agents SDK: `protect(agent, Guard("harness"))`."""

import asyncio
import copy
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from toprope.api.decisions import Decision
from toprope.api.guard import Guard
from toprope.core.errors import TopropeError

try:
    import agents
    from agents import Agent, AgentHooks, FunctionTool, Handoff, ModelResponse, RunContextWrapper, Tool
    from agents.handoffs.history import _flatten_nested_history_messages, default_handoff_history_mapper
    from openai.types.responses import ResponseOutputText
except ImportError as error:
    raise ImportError("This needs the OpenAI Agents SDK. In Toprope's clone: pip install '.[openai-agents]'") from error

__all__ = ["protect"]

_AgentT = TypeVar("_AgentT", bound=Agent[Any])
_Context = Callable[[Any], Mapping[str, Any]]
_Run = RunContextWrapper[Any]

_NATIVE = (agents.ShellTool, agents.LocalShellTool, agents.ApplyPatchTool, agents.ComputerTool, agents.CustomTool)
_UNSEEN = "Toprope stopped this (could-not-judge): The run was resumed before this call was judged. Send it again."


def protect(agent: _AgentT, guard: Guard, *, context: _Context | None = None, cwd: str = "") -> _AgentT:
    """Guard the agent, and every agent that it hands off to or uses as a tool. It is changed in place and returned.

    Args:
        context: Takes the run's context object and returns the host's trusted values.
        cwd: The folder in which the agent's commands run.
    """
    if _is_protected(agent) and isinstance(agent.hooks, _Hooks) and agent.hooks.team.guard is not guard:
        raise TopropeError(f"agent {agent.name!r} has another guard already. Protect `agent.clone()` instead.")
    _protect(agent, _Team(guard, context, cwd))
    return agent


@dataclass
class _Team:
    """What the agents of one `protect` share."""

    guard: Guard
    context: _Context | None
    cwd: str
    handoffs: set[str] = field(default_factory=set)


@dataclass
class _Turn:
    """One request to the model and the calls that it leads to."""

    tools: list[FunctionTool] = field(default_factory=list)
    system: str = ""
    items: list[Any] = field(default_factory=list)
    definitions: list[dict[str, Any]] = field(default_factory=list)
    decisions: dict[str, Decision] = field(default_factory=dict)

    def adopt(self, tool: Tool) -> Tool:
        """A copy for this turn alone, since runs share their agent's tools."""
        if isinstance(tool, _NATIVE):
            raise TopropeError(f"Toprope cannot guard a {type(tool).__name__}. Offer it as a function tool instead.")
        if isinstance(tool, FunctionTool):
            tool = copy.copy(tool)
            gate: agents.ToolInputGuardrail[Any] = agents.ToolInputGuardrail(self._gate, name="toprope")
            tool.tool_input_guardrails = [gate, *(tool.tool_input_guardrails or ())]
            self.tools.append(tool)
        return tool

    def _gate(self, data: agents.ToolInputGuardrailData) -> agents.ToolGuardrailFunctionOutput:
        call, output = data.context, agents.ToolGuardrailFunctionOutput
        decision = self.decisions.get(call.tool_call_id)
        if decision is not None:
            return output.reject_content(decision.message) if decision.action == "block" else output.allow()
        # A resumed run: the call was judged before the pause, and a blocked one is never put up for approval.
        approved = call.is_tool_approved(call.qualified_tool_name, call.tool_call_id)
        return output.allow() if approved else output.reject_content(_UNSEEN)

    def hold(self, tool: FunctionTool) -> None:
        """Make the SDK pause at the tool's calls that ask, and at none that is blocked."""
        own, invoke = tool.needs_approval, tool.on_invoke_tool

        async def needs_approval(run: _Run, arguments: dict[str, Any], call_id: str) -> bool:
            decision = self.decisions[call_id]
            return decision.action == "ask" if decision.stops else bool(own)

        # Behind the SDK's own invoker, a callback is skipped and approval forced whenever a default fills an argument.
        tool.on_invoke_tool = lambda run, arguments: invoke(run, arguments)
        tool.needs_approval = needs_approval


def _is_protected(agent: Agent[Any]) -> bool:
    return "get_all_tools" in vars(agent)


def _protect(agent: Agent[Any], team: _Team) -> None:
    if not _is_protected(agent):
        agent.hooks = _Hooks(agent, team)
        for entry in agent.handoffs:
            team.handoffs.add(entry.tool_name if isinstance(entry, Handoff) else Handoff.default_tool_name(entry))
            target = entry._agent_ref and entry._agent_ref() if isinstance(entry, Handoff) else entry
            if isinstance(target, Agent):
                _protect(target, team)
        for tool in agent.tools:
            if isinstance(inner := getattr(tool, "_agent_instance", None), Agent):
                _protect(inner, team)


class _Hooks(AgentHooks[Any]):
    def __init__(self, agent: Agent[Any], team: _Team) -> None:
        self.team = team
        self._own: AgentHooks[Any] = (
            agent.hooks._own if isinstance(agent.hooks, _Hooks) else agent.hooks or AgentHooks()
        )
        self._turns: WeakKeyDictionary[_Run, _Turn] = WeakKeyDictionary()
        self._tools_of, self._prompt_of = agent.get_all_tools, agent.get_system_prompt
        # These two are the only places that see MCP tools and dynamic instructions.
        vars(agent).update(get_all_tools=self._tools, get_system_prompt=self._prompt)

    async def _tools(self, run_context: _Run) -> list[Tool]:
        turn = self._turns[run_context] = _Turn()
        return [turn.adopt(tool) for tool in await self._tools_of(run_context)]

    async def _prompt(self, run_context: _Run) -> str | None:
        system = await self._prompt_of(run_context) or ""
        self._turns.get(run_context, _Turn()).system = system
        return self.team.guard._shared.briefed(system, run_context.turn_input) or None

    def _watch(self, run: _Run, turn: _Turn, items: list[Any]) -> Any:
        team = self.team
        trusted = team.context(run.context) if team.context else None
        group = getattr(agents.get_current_trace(), "group_id", None) or ""
        return team.guard.watch(
            items, tools=turn.definitions, system=turn.system, context=trusted, cwd=team.cwd, id=group
        )

    async def on_llm_start(self, context: _Run, agent: Agent[Any], system_prompt: Any, input_items: list[Any]) -> None:
        turn = self._turns[context]
        groups = [_unnested(item) for item in input_items]
        items = [item for group in groups for item in group]
        places = self._judged(items)
        turn.items = [items[place] for place in places]
        turn.definitions = [_definition(tool) for tool in turn.tools]
        request = await asyncio.to_thread(self._watch(context, turn, turn.items)._screened)
        for place, item in zip(places, request["messages"], strict=True):
            items[place] = item
        screened = iter(items)
        # This list is made for the one request, so the run's history keeps the originals.
        for place, group in enumerate(groups):
            if (shown := list(islice(screened, len(group)))) != group:
                input_items[place] = (
                    shown if group == [input_items[place]] else default_handoff_history_mapper(shown)
                )[0]
        for tool, definition in zip(turn.tools, request.get("tools", ()), strict=True):
            tool.description, tool.params_json_schema = definition["description"], definition["parameters"]
        await self._own.on_llm_start(context, agent, system_prompt, input_items)

    async def on_llm_end(self, context: _Run, agent: Agent[Any], response: ModelResponse) -> None:
        turn = self._turns[context]
        items: list[Any] = [*turn.items, *response.to_input_items()]
        conversation = self._watch(context, turn, [items[place] for place in self._judged(items)])
        calls = [item for item in response.output if item.type == "function_call"]
        actions = defaultdict(set)
        for call in calls:
            if call.name not in self.team.handoffs:
                decision = turn.decisions[call.call_id] = await conversation.acheck(call.call_id)
                actions[call.name].add(decision.action)
        for tool in turn.tools:
            if "ask" in actions[tool.name] or ("block" in actions[tool.name] and tool.needs_approval):
                turn.hold(tool)
        if not calls:
            _set_reply(response, await conversation.areply())
        await self._own.on_llm_end(context, agent, response)

    def _judged(self, items: list[Any]) -> list[int]:
        """The places of all items but handoffs, which change nothing outside the run."""
        calls = {item["call_id"]: item["name"] for item in items if item.get("type") == "function_call"}
        if any(item.get("type") == "function_call_output" and item["call_id"] not in calls for item in items):
            raise TopropeError(
                "Toprope needs the whole conversation, but got a result without its call. "
                "Use a Session or `to_input_list()` in place of `previous_response_id` and `conversation_id`."
            )
        return [place for place, item in enumerate(items) if calls.get(item.get("call_id")) not in self.team.handoffs]

    async def on_start(self, context: Any, agent: Agent[Any]) -> None:
        _protect(agent, self.team)  # A clone keeps the hooks, but not the rest.
        await self._own.on_start(context, agent)

    async def on_handoff(self, context: _Run, agent: Agent[Any], source: Agent[Any]) -> None:
        _protect(agent, self.team)  # A handoff may choose its target only now.
        await self._own.on_handoff(context, agent, source)

    async def on_end(self, context: Any, agent: Agent[Any], output: Any) -> None:
        await self._own.on_end(context, agent, output)

    async def on_tool_start(self, context: _Run, agent: Agent[Any], tool: Tool) -> None:
        await self._own.on_tool_start(context, agent, tool)

    async def on_tool_end(self, context: _Run, agent: Agent[Any], tool: Tool, result: object) -> None:
        await self._own.on_tool_end(context, agent, tool, result)


def _unnested(item: Any) -> list[Any]:
    """The items that `nest_handoff_history` packed into one. A model's message has parts, so it cannot pass."""
    packed = item.get("role") == "assistant" and isinstance(item.get("content"), str)
    return _flatten_nested_history_messages([item]) if packed else [item]


def _definition(tool: FunctionTool) -> dict[str, Any]:
    hints = tool.mcp_annotations.model_dump(by_alias=True, exclude_none=True) if tool.mcp_annotations else {}
    return {
        "name": tool.name,
        "description": tool.description,
        "parameters": tool.params_json_schema,
        "annotations": hints,
    }


def _set_reply(response: ModelResponse, text: str) -> None:
    messages = [item for item in response.output if item.type == "message"]
    parts = [part for message in messages for part in message.content if part.type == "output_text"]
    if parts and "".join(text.split()) != "".join("".join(part.text for part in parts).split()):
        for message in messages:
            message.content = []
        messages[-1].content = [ResponseOutputText(type="output_text", text=text, annotations=[])]
