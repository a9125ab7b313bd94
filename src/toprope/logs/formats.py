"""Every format that can be read. The first one that recognises a record reads it."""

from toprope.logs import (
    agentdojo,
    chat,
    claude_code,
    codex,
    copilot,
    gemini,
    hermes,
    mini_swe_agent,
    openclaw,
    opencode,
    openhands,
    rjudge,
)
from toprope.logs.traces import langfuse, langsmith, otel
from toprope.logs.units import RunFormat, SessionFormat

SESSION_FORMATS: tuple[SessionFormat, ...] = (
    otel,
    langfuse,
    langsmith,
    gemini,
    copilot,
    opencode,
    claude_code,
    codex,
    openclaw,
    hermes,
)
RUN_FORMATS: tuple[RunFormat, ...] = (agentdojo, mini_swe_agent, openhands, rjudge, chat)
