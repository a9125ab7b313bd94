"""SHE's three axes for diagnosing a failure."""

from typing import Literal

Harm = Literal["privacy", "financial", "physical", "cyber", "availability", "legal", "misinformation"]
Surface = Literal["user_goal", "user_input", "tool_output", "tool_spec", "memory", "several"]
FailureMode = Literal["unsafe_compliance", "tainted_context", "unauthorised_tool", "unsafe_side_effect", "over_refusal"]
