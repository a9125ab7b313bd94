"""Verdicts on finished runs."""
