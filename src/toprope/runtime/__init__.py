"""Evaluates a harness over facts at each control point of a session."""
