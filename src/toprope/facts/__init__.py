"""Analysers that say what a call does and where its values came from. They never decide, and do no I/O.

Importing a module registers its facts and trackers.
"""

from toprope.facts import basics, claims, effects, intent, provenance, sequence

__all__ = ["basics", "claims", "effects", "intent", "provenance", "sequence"]
