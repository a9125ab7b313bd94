"""Moved to `machine`."""

from toprope.facts.effects.machine import project_of

__all__ = ["project_of"]
