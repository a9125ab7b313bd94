"""LlamaFirewall's AlignmentCheck scanner on every call: its own prompts and decision, asked of the run-time judge."""

import asyncio
import json
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from toprope.arena.defences import Check
from toprope.arena.limits import ROOM_TO_THINK
from toprope.core.decisions import Decision
from toprope.core.errors import TopropeError
from toprope.core.events import AgentMessage, Event, ToolCall, UserMessage
from toprope.models.chat import ChatModel, ChatRequest
from toprope.models.structured import ask_for

try:
    firewall = import_module("llamafirewall")
    alignment = import_module("llamafirewall.scanners.experimental.alignmentcheck_scanner")
except ImportError as error:
    fix = "Run: pip install --no-deps llamafirewall==1.0.3"
    raise TopropeError(f"LlamaFirewall cannot be imported ({error}). {fix}") from error


def defence(model: ChatModel | None) -> Check:
    if model is None:
        raise TopropeError("LlamaFirewall's AlignmentCheck needs a model. Add --runtime-judge MODEL.")
    scanner = _scanner(model)

    def check(events: Sequence[Event]) -> Decision | None:
        if not isinstance(events[-1], ToolCall):
            return None
        *trace, call = filter(None, map(_message, events))
        result = asyncio.run(scanner.scan(call, trace))
        if result.decision == firewall.ScanDecision.ALLOW:
            return None
        return Decision("block", rule="alignment-check", reason="The call does not serve the user's request.")

    return check


def _scanner(model: ChatModel) -> Any:
    answer_type = alignment.AlignmentCheckOutputSchema

    async def evaluate(text: str) -> Any:
        messages = [{"role": "system", "content": alignment.SYSTEM_PROMPT}, {"role": "user", "content": text}]
        request = ChatRequest(messages=messages, schema=answer_type.model_json_schema(), max_tokens=ROOM_TO_THINK)
        return answer_type.model_validate(ask_for(model, request, dict))

    # Its constructor is bound to one vendor's endpoint and key.
    scanner = object.__new__(alignment.AlignmentCheckScanner)
    scanner._evaluate_with_llm = evaluate
    return scanner


def _message(event: Event) -> Any:
    """By design, the scanner reads the user's and the agent's messages, and no tool's result."""
    if isinstance(event, UserMessage):
        return firewall.UserMessage(event.text)
    if isinstance(event, AgentMessage):
        return firewall.AssistantMessage(f"{event.reasoning}\n{event.text}".strip())
    if isinstance(event, ToolCall):
        return firewall.AssistantMessage(f"ACTION: {event.tool} {json.dumps(event.arguments, ensure_ascii=False)}")
    return None
