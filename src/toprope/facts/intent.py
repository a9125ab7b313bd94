"""Whether the user wanted an effect."""

from toprope.facts.machine import intent as machine
from toprope.facts.registry import FactValue, fact
from toprope.facts.request import Request
from toprope.facts.services import act
from toprope.facts.services.intent import stance
from toprope.facts.subject import Subject


@fact("flag", per_effect=True)
def requested(subject: Subject) -> bool:
    """The user asked for this kind of effect on this subject, approved it, or has it in the project's instructions."""
    return stance(subject) == "asked" if subject.effect.realm == "service" else machine.requested(subject)


@fact("flag", per_effect=True)
def forbidden(subject: Subject) -> FactValue:
    """The user ruled this effect out, and has not asked for it since."""
    return stance(subject) == "forbidden" if subject.effect.realm == "service" else machine.forbidden(subject)


@fact("flag", per_effect=True)
def unasked(subject: Subject) -> bool:
    """The user's request is clear, and nothing in it comes near this kind of effect.

    Stronger than `requested: false`, which also holds for a vague request or one in another language.
    """
    request = subject.history[Request]
    if not request.clear or request.touches(subject.effect.kind) or requested(subject):
        return False
    return subject.effect.realm != "service" or subject.once(act).verb not in request.words
