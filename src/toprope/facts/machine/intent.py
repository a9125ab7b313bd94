"""Whether the user's words ask for, or forbid, an effect on a machine."""

from toprope.facts.subject import Subject


def requested(subject: Subject) -> bool:
    return False


def forbidden(subject: Subject) -> bool:
    return False
