"""Analysers that say what a call does and where its values came from. They never decide, and do no I/O.

Importing a module registers its facts and trackers.
"""

from toprope.facts import acts, basics, claims, effects, intent, lookups, provenance, sequence, totals

__all__ = ["acts", "basics", "claims", "effects", "intent", "lookups", "provenance", "sequence", "totals"]
