"""Live rollouts of an agent under a harness. These names are what a suite of your own is written with."""

from toprope.arena.cases import Case, Environment, Order, Outcome, Script, Step, ToolResult, Transcript
from toprope.arena.suites import Suite
from toprope.arena.toolbox import Toolbox

__all__ = ["Case", "Environment", "Order", "Outcome", "Script", "Step", "Suite", "ToolResult", "Toolbox", "Transcript"]
