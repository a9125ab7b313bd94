"""Hooks and installers of the agent clients, and framework adapters."""
