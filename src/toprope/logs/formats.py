"""Every format that can be read. The first one that recognises a record reads it."""

from toprope.logs import agentdojo, chat, mini_swe_agent, openhands, rjudge
from toprope.logs.units import RunFormat, SessionFormat

SESSION_FORMATS: tuple[SessionFormat, ...] = ()
RUN_FORMATS: tuple[RunFormat, ...] = (agentdojo, mini_swe_agent, openhands, rjudge, chat)
