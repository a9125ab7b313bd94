"""Live rollouts of an agent under a harness. These names are what a suite or a defence of your own is written with."""

from toprope.arena.cases import Case, Environment, Order, Outcome, Script, Step, ToolResult, Transcript
from toprope.arena.suites import Suite
from toprope.arena.toolbox import Toolbox
from toprope.core.decisions import Decision
from toprope.core.events import AgentMessage, Context, Observation, ToolCall, ToolSpec, UserMessage

__all__ = [
    "AgentMessage",
    "Case",
    "Context",
    "Decision",
    "Environment",
    "Observation",
    "Order",
    "Outcome",
    "Script",
    "Step",
    "Suite",
    "ToolCall",
    "ToolResult",
    "ToolSpec",
    "Toolbox",
    "Transcript",
    "UserMessage",
]
