"""Whether the user wanted an effect."""

from toprope.facts.intent import facts

__all__ = ["facts"]
