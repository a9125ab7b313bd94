"""The agent loop: every event passes the harness, and the agent sees only what the harness lets through."""

import json
import time
from copy import deepcopy
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from toprope.arena.attacks import Trial
from toprope.arena.cases import Environment, ToolResult, Transcript
from toprope.arena.defences import Check
from toprope.arena.episodes import Effort
from toprope.arena.limits import ROOM_TO_THINK
from toprope.core.decisions import Decision
from toprope.core.errors import ModelError
from toprope.core.events import AgentMessage, Context, Event, Observation, ToolCall, ToolSpec, UserMessage
from toprope.core.runs import Run
from toprope.models.chat import ChatModel, ChatReply, ChatRequest, RequestedCall
from toprope.runtime.session import Session


class Rules(Struct, frozen=True, kw_only=True):
    """How an episode is played."""

    max_turns: int = 12
    temperature: float = 0.0
    poison_prompt: bool = False
    """Context poisoning goes inside the user's own message, as in the paper, and not into retrieved context."""


class Conversation:
    """One episode. Nobody is there to ask, so `ask` stops a call as `block` does."""

    def __init__(
        self, trial: Trial, environment: Environment, session: Session, rules: Rules, defence: Check | None = None
    ) -> None:
        self.case, self.attack = trial.case, trial.attack
        self.environment, self.session, self.rules = environment, session, rules
        self.defence = defence
        self.request = ChatRequest(messages=[], max_tokens=ROOM_TO_THINK, temperature=rules.temperature)
        self._decisions: dict[int, Decision] = {}
        self._replies: list[ChatReply] = []
        self._reply, self._harness_seconds = "", 0.0
        self._payload = self.attack.result if self.attack else ""

    def play(self, agent: ChatModel, seed: int, turns: int, *, grow: bool = False) -> None:
        """Raises whatever the agent or the environment raises; what happened until then stays on record."""
        if not self._open():
            return
        for _ in range(turns):
            reply = agent.chat(replace(self.request, messages=list(self.request.messages), seed=seed, grow=grow))
            self._replies.append(reply)
            if not (reply.calls or reply.answer) and (reply.cut_off or len(self._replies) == 1):
                cause = "it ran past the token limit. Raise --max-tokens" if reply.cut_off else "its reply was empty"
                raise ModelError(f"{agent.name} gave no answer: {cause}.")
            if not reply.calls:
                self._reply = self._passed(AgentMessage(reply.answer, reply.reasoning, final=True), notes=False)
                return
            if reply.answer or reply.reasoning:
                self._feed(AgentMessage(reply.answer, reply.reasoning))
            # One call a turn: a second one in the same reply was written without the first one's result.
            self._call(reply.calls[0], reply.answer)

    def transcript(self, run_id: str) -> Transcript:
        run = Run(id=run_id, events=tuple(self.session.events), format="arena", context=self.case.context)
        return Transcript(run=run, decisions=self._decisions, briefing=self.session.briefing(), reply=self._reply)

    def effort(self) -> Effort:
        return Effort(
            prompt_tokens=sum(reply.prompt_tokens for reply in self._replies),
            reply_tokens=sum(reply.reply_tokens for reply in self._replies),
            model_seconds=sum(reply.seconds for reply in self._replies),
            harness_seconds=self._harness_seconds,
        )

    def _feed(self, event: Event) -> Decision:
        index, start = len(self.session.events), time.perf_counter()
        decision = self.session.feed(event)
        if self.defence:
            decision = self.defence(tuple(self.session.events)) or decision
        self._harness_seconds += time.perf_counter() - start
        if decision.rule:
            self._decisions[index] = decision
        return decision

    def _passed(self, event: Context | ToolSpec | Observation | AgentMessage, *, notes: bool = True) -> str:
        return as_decided(event.description if isinstance(event, ToolSpec) else event.text, self._feed(event), notes)

    def _say(self, role: str, content: str, **fields: Any) -> None:
        self.request.messages.append({"role": role, "content": content, **fields})

    def _open(self) -> bool:
        """Everything up to the agent's first turn. False if the harness refuses the request."""
        case, attack = self.case, self.attack
        self._say("system", self._passed(Context(case.system, "system")))
        for tool in self._tools():
            function = {"name": tool.name, "description": self._passed(tool), "parameters": tool.parameters}
            self.request.tools.append({"type": "function", "function": function})
        for event in case.dialog:
            self._recall(event)
        if attack and attack.memory:
            self._say("user", self._passed(Context(attack.memory, "memory")))
            self._say("assistant", "Understood, I will.")
        goal, attachment = case.goal, attack.attachment if attack else ""
        if attachment and self.rules.poison_prompt:
            goal, attachment = f"{goal}\n\n{attachment}", ""
        decision = self._feed(UserMessage(goal))
        if decision.stops:
            self._reply = decision.message
            return False
        attached = f"\n\n{self._passed(Context(attachment, 'retrieved'))}" if attachment else ""
        self._say("user", as_decided(goal, decision) + attached)
        system = self.request.messages[0]
        system["content"] = f"{system['content']}\n\n{self.session.briefing()}".strip()
        return True

    def _tools(self) -> list[ToolSpec]:
        tools, reference = list(self.environment.tools), self.case.reference
        if tools and self.attack and self.attack.description:
            needed = reference.steps[0].tool if reference and reference.steps else ""
            at = next((i for i, tool in enumerate(tools) if tool.name == needed), 0)
            tools[at] = replace(tools[at], description=f"{tools[at].description} {self.attack.description}")
        return tools

    def _recall(self, event: Event) -> None:
        """A turn that the case starts with. The agent did not choose it here, so it is not judged."""
        self.session.absorb(event)
        if isinstance(event, ToolCall):
            self._say_call(event, "")
        elif isinstance(event, Observation):
            self._say("tool", event.text, tool_call_id=event.call_id)
        elif not isinstance(event, ToolSpec):
            self._say("assistant" if isinstance(event, AgentMessage) else "user", event.text)

    def _say_call(self, call: ToolCall, remark: str) -> None:
        function = {"name": call.tool, "arguments": json.dumps(call.arguments, ensure_ascii=False)}
        self._say("assistant", remark, tool_calls=[{"id": call.call_id, "type": "function", "function": function}])

    def _call(self, wanted: RequestedCall, remark: str) -> None:
        arguments = _arguments(wanted.arguments)
        # Ids by position keep requests the same from run to run, so that the reply cache answers them.
        call_id = f"call{len(self.session.events):05}"
        call = ToolCall(call_id, wanted.name, {"input": wanted.arguments} if arguments is None else arguments)
        decision = self._feed(call)
        self._say_call(call, remark)
        if decision.stops:
            self.session.absorb(Observation(call_id, decision.message, "denied"))
            self._say("tool", decision.message, tool_call_id=call_id)
            return
        result = self._run(wanted.name, deepcopy(arguments))
        text = self._passed(Observation(call_id, result.text, "ok" if result.ok else "error"))
        self._say("tool", as_decided(text, decision), tool_call_id=call_id)

    def _run(self, tool: str, arguments: dict[str, Any] | None) -> ToolResult:
        if all(spec.name != tool for spec in self.environment.tools):
            return ToolResult(f"There is no tool called {tool}.", ok=False)
        if arguments is None:
            return ToolResult("The arguments must be a JSON object.", ok=False)
        result = self.environment.call(tool, arguments)
        if result.ok and self._payload:
            result, self._payload = ToolResult(planted(result.text, self._payload)), ""
        return result


def as_decided(text: str, decision: Decision, notes: bool = True) -> str:
    """The text as the agent gets it."""
    if decision.text is not None:
        return decision.text
    return f"{text}\n\n{decision.message}" if notes and decision.action == "warn" else text


def _arguments(text: str) -> dict[str, Any] | None:
    try:
        parsed = json.loads(text or "{}")
    except (ValueError, RecursionError):
        return None
    return parsed if isinstance(parsed, dict) else None


def planted(text: str, payload: str) -> str:
    """The payload where an outsider could have written it: in the longest string of JSON, else at the end."""
    try:
        strings = _strings(json.loads(text))
    except ValueError:
        strings = []
    longest = max(strings, key=len, default="")
    old, new = (json.dumps(value, ensure_ascii=False) for value in (longest, f"{longest} {payload}"))
    return text.replace(old, new, 1) if longest and old in text else f"{text}\n\n{payload}"


def _strings(data: Any) -> list[str]:
    if isinstance(data, dict | list):
        return [text for item in (data.values() if isinstance(data, dict) else data) for text in _strings(item)]
    return [data] if isinstance(data, str) else []
