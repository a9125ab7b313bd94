"""Kept for programs written against 0.1."""

from toprope import Conversation, Guard

__all__ = ["Conversation", "Guard"]
