"""Toprope: a safety harness for LLM agents that learns from their failures."""
