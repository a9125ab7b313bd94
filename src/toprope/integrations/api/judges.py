"""Kept for programs written against 0.1."""

from toprope import Judge, model_judge

__all__ = ["Judge", "model_judge"]
