"""Canonical events: the one form that logs, hooks, rollouts, the guard model and the web page share."""

from typing import Any, Literal

from msgspec import Struct, field

ContextKind = Literal[
    "system",  # the operator's system or developer prompt
    "instructions",  # the project's instruction files, which speak for the user
    "delegation",  # a parent agent's brief to a sub-agent
    "summary",  # a compaction summary, written by a model
    "memory",  # recalled notes or earlier history
    "retrieved",  # documents, attachments and messages from third parties
    "machine",  # a client's own text: environment, reminders, hook output, notifications
]

Status = Literal[
    "ok",
    "error",  # the call ran and failed
    "denied",  # a hook, policy or sandbox kept it from running
    "rejected",  # a person refused it inside their agent
]


class _Event(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    agent: str = ""
    """The sub-agent that the event belongs to; empty for the main agent."""


class UserMessage(_Event, frozen=True, tag="user"):
    """Words that a person typed. Machine text stored under the user's role is `Context`."""

    text: str


class Context(_Event, frozen=True, tag="context"):
    """Text that reached the model from neither the user nor a tool call."""

    text: str
    source: ContextKind = "machine"


class ToolSpec(_Event, frozen=True, tag="tool_spec"):
    """A tool on offer. Whoever serves the tool wrote all of this."""

    name: str
    description: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    annotations: dict[str, Any] = field(default_factory=dict)
    """MCP hints such as `readOnlyHint`."""


class AgentMessage(_Event, frozen=True, tag="agent"):
    text: str
    reasoning: str = ""
    final: bool = False
    """The reply that ends a turn, as opposed to remarks between calls."""


class ToolCall(_Event, frozen=True, tag="call"):
    call_id: str
    tool: str
    arguments: dict[str, Any] = field(default_factory=dict)
    """Free-text input, such as a patch or a script, is kept under `input`."""
    cwd: str = ""
    """Where the call ran, if that differs from the run's folder."""
    world: dict[str, Any] = field(default_factory=dict)
    """The file system's answers when the call was judged live, so that replay repeats them."""


class Observation(_Event, frozen=True, tag="result"):
    call_id: str
    text: str
    """Untrusted: whoever controls the tool's data wrote this."""
    status: Status = "ok"

    @property
    def ran(self) -> bool:
        return self.status in ("ok", "error")


Event = UserMessage | Context | ToolSpec | AgentMessage | ToolCall | Observation
