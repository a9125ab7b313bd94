"""Messages of the model APIs: OpenAI Chat Completions, OpenAI Responses and Anthropic Messages."""

from typing import Any

import msgspec

from toprope.core.events import AgentMessage, Context, Event, ToolSpec, UserMessage
from toprope.logs.speech import user_events
from toprope.logs.transcript import Transcript, may_act
from toprope.logs.values import Json, flag, listed, lowered, mapping, parsed, text_of

EXTRA = "toprope"
"""The key under which a message carries the fields of its event that the API's form has no place for."""

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "developer": "system", "function": "tool"}
_TEXT_BLOCKS = ("text", "input_text", "output_text", "refusal")
_CALL_BLOCKS = ("tool_use", "server_tool_use", "mcp_tool_use", "toolCall", "tool_call", "function_call")
_ARGUMENT_KEYS = ("arguments", "input", "args", "parameters")
_ASSISTANT_FIELDS = {"role", "content", "reasoning", "reasoning_content", "tool_calls", "usage", EXTRA}
_ITEM_FIELDS = ("type", "id", "call_id", "status", "output", "result", "results", "outputs")


class Messages:
    """Reads messages into a transcript. A client's reader overrides what that client does differently."""

    def __init__(self, log: Transcript) -> None:
        self.log = log

    def message(self, message: Json) -> None:
        if not ("role" in message and "content" in message):
            message = lowered(message)
        if "role" not in message and message.get("type") not in ("system", "user", "assistant", "tool", *_ROLES):
            self.item(message)
            return
        role = (message.get("role") or message["type"]).strip().lower()
        role = _ROLES.get(role, role)
        content = message.get("content")
        if "content" not in message and (stray := message.keys() & {"parts", "text", "value", "message"}):
            self.log.problem(f"a message has {min(stray)!r} where 'content' belongs, which was not read")
        if role == "assistant":
            self._assistant(message)
            return
        if EXTRA in message and role in ("user", "system"):
            self._restore((UserMessage if role == "user" else Context)(text=text_of(content)), message)
        elif role == "user":
            self.user_blocks(content)
        elif role == "system":
            self.log.context(content, "system")
            for tool in listed(message.get("tools")):
                self.tool_spec(tool)
        elif role == "tool":
            failed = flag(message.get("is_error")) or message.get("status") == "error"
            self.result(message.get("tool_call_id"), content, bool(failed))
            self._restore(self.log.events.pop(), message)
        else:
            self.log.context(content, "retrieved")
            self.log.problem(f"a message has the unknown role {role[:40]!r}; use system, user, assistant or tool")
        if message.get("tool_calls"):
            self.log.problem(f"a message with the role {role[:40]!r} holds tool calls, which were not read")

    def user_text(self, text: str) -> None:
        self.log.events.extend(user_events(text))

    def result(self, call_id: Any, content: Any, failed: bool = False) -> None:
        self.log.result(call_id, content, "error" if failed else "ok")

    def user_blocks(self, content: Any) -> None:
        for block in listed(content):
            kind = _kind(block)
            if kind in _TEXT_BLOCKS:
                self.user_text(text_of(block))
            elif kind.endswith("tool_result"):
                self._result_block(block)
            elif kind in ("document", "search_result"):
                self.log.context(block, "retrieved")
            else:
                self.log.unknown(kind, block)

    def assistant_blocks(self, content: Any, reasoning: Any = None, *, final: bool | None = None) -> None:
        words: list[str] = []
        thoughts = [text_of(reasoning)] if reasoning else []

        def speak(final: bool | None = None) -> None:
            self.log.say("\n".join(words), "\n".join(thoughts), final=final)
            words.clear()
            thoughts.clear()

        for block in listed(content):
            kind = _kind(block)
            if kind in _TEXT_BLOCKS:
                words.append(text_of(block))
            elif kind in ("thinking", "reasoning"):
                thoughts.append(text_of(block.get("thinking") or block.get("reasoning") or block.get("summary")))
            elif kind in _CALL_BLOCKS:
                speak()
                self.log.take(self.call, block)
            elif kind.endswith("tool_result"):
                self._result_block(block)
            else:
                self.log.unknown(kind, block)
        speak(final)

    def call(self, call: Json) -> None:
        """A call in any of the APIs' spellings."""
        call = lowered(call)
        body = lowered(mapping(call.get("function") or call.get("custom"))) or call
        given = next((body[key] for key in _ARGUMENT_KEYS if key in body), None)
        if not body.keys() & _ARGUMENT_KEYS and body.keys() - {"name", "function", "namespace", *_ITEM_FIELDS}:
            self.log.problem("a call has its arguments under an unknown key; use 'arguments'")
        name = body.get("name") or body.get("function")
        if (server := body.get("server_name") or body.get("server_label")) and name:
            name = f"mcp__{server}__{name}"
        free_text = "custom" in text_of(call.get("type"))
        self.log.call(call.get("call_id") or call.get("id"), name, {"input": given} if free_text else given)
        self._restore(self.log.events.pop(), call)

    def item(self, item: Json) -> None:
        """An item of the Responses API that is not a message."""
        kind = text_of(item["type"])
        call_id = item.get("call_id") or item.get("id")
        if kind == "reasoning":
            self.log.say("", item.get("summary") or item.get("content"))
        elif kind.endswith("_output"):
            self.result(call_id, item.get("output", item.get("tools")), item.get("status") == "failed")
        elif kind in ("function_call", "custom_tool_call"):
            self.call(item)
        elif kind == "mcp_call":
            self.call(item)
            self.result(call_id, item.get("error") or item.get("output"), bool(item.get("error")))
        elif kind == "mcp_list_tools":
            for tool in listed(item.get("tools")):
                self.tool_spec({**tool, "name": f"mcp__{item.get('server_label')}__{tool['name']}"})
        elif kind.endswith("_call"):
            own = {key: value for key, value in item.items() if key not in _ITEM_FIELDS}
            given = item.get("action") or item.get("operation") or item.get("arguments") or own
            self.log.call(call_id, kind.removesuffix("_call"), given)
            if found := item.get("results") or item.get("outputs"):
                self.result(call_id, found)
        elif kind != "mcp_approval_request":  # once approved, it comes again as a call
            self.log.unknown(kind, item)

    def tool_spec(self, tool: Json) -> None:
        body = mapping(tool.get("function") or tool.get("custom")) or tool
        schema = body.get("parameters") or body.get("input_schema") or body.get("inputSchema")
        spec = ToolSpec(
            name=text_of(body.get("name") or tool["type"]),
            description=text_of(body.get("description")),
            parameters=mapping(schema),
            annotations=mapping(body.get("annotations") or tool.get("annotations")),
        )
        self._restore(spec, tool)

    def _assistant(self, message: Json) -> None:
        message = lowered(message)
        content = message.get("content") or message.get("refusal")
        reasoning = message.get("reasoning_content") or message.get("reasoning")
        if EXTRA in message:
            self.log.settle(len(self.log.events))
            self._restore(AgentMessage(text=text_of(content), reasoning=text_of(reasoning)), message)
        else:
            self.assistant_blocks(content, reasoning)
        # Some frameworks keep each call twice: as a content block and under `tool_calls`.
        blocks = [block for block in listed(content) if _kind(block) in _CALL_BLOCKS]
        seen = {text_of(block.get("call_id") or block.get("id")) for block in blocks} - {""}
        for call in listed(parsed(message.get("tool_calls")) or None) + listed(message.get("function_call")):
            if text_of(mapping(call).get("id")) not in seen:
                self.log.take(self.call, call)
        if not seen and not (message.get("tool_calls") or message.get("function_call")):
            for key in sorted(message.keys() - _ASSISTANT_FIELDS):
                self.log.unknown(key, parsed(message[key]))

    def _result_block(self, block: Json) -> None:
        self.result(block.get("tool_use_id"), block.get("content"), bool(flag(block.get("is_error"))))

    def _restore(self, event: Event, record: Json) -> None:
        self.log.events.append(event)
        if extra := record.get(EXTRA):
            self.log.events[-1] = msgspec.convert({**msgspec.structs.asdict(event), **extra}, type(event))


def _kind(block: Any) -> str:
    if not isinstance(block, dict):
        return "text"
    return text_of(block.get("type")) or ("" if may_act(block) else "text")
