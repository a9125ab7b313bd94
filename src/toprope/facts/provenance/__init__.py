"""Where values came from, and which passages of untrusted text give orders."""

from toprope.core.decisions import Origin
from toprope.facts.registry import Cut, cleaner
from toprope.facts.subject import Subject


def origins(subject: Subject) -> tuple[Origin, ...]:
    """Where the values of a call, or the planted parts of a reply, came from."""
    return ()


@cleaner("planted")
def _planted(subject: Subject) -> list[Cut]:
    return []
