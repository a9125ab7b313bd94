"""Kept for programs written against 0.1."""

from toprope import Decision

__all__ = ["Decision"]
