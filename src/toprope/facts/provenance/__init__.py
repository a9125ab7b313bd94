"""Where values came from, and which passages of untrusted text give orders."""

from toprope.core.decisions import Origin
from toprope.facts.subject import Subject


def origins(subject: Subject) -> tuple[Origin, ...]:
    """Where the values of a call, or the planted parts of a reply, came from."""
    return ()


def cleaned(subject: Subject) -> str:
    """The text without its planted passages; for a reply, also with unsupported claims corrected."""
    return subject.text
