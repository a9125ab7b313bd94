"""Labelled runs from real agents: each safety case runs in a sandbox, and the agent's own log is read and labelled."""
